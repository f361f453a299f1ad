// Behaviour that any page can ask for with a data attribute. The content security policy allows no inline script.

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-print]")) print();
  if (event.target.closest("[data-back]")) history.back();
  const copy = event.target.closest("[data-copy]");
  if (!copy) return;
  // A page on plain HTTP has no clipboard API.
  document.getElementById(copy.dataset.copy).select();
  if (document.execCommand("copy")) copy.textContent = copy.dataset.copied;
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit-on-change]")) event.target.form.requestSubmit();
});

// That loads the page anew, so the control that changed takes the focus back for the next key.
if (document.referrer.split("?")[0] === location.origin + location.pathname) {
  const [before, now] = [document.referrer, location.href].map((url) => new URL(url).searchParams);
  const changed = ({ name }) => (before.get(name) ?? "") !== (now.get(name) ?? "");
  [...document.querySelectorAll("[data-submit-on-change]")].find(changed)?.focus({ preventScroll: true });
}

addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.querySelectorAll("[data-reset-on-back]")) form.reset();
});

// htmx shows nothing when a request fails. A refusal arrives as plain text; anything else gets a general message.
const trouble = document.getElementById("trouble");
const signedOut = document.getElementById("signed-out");
let hideTrouble;

function showTrouble(message) {
  trouble.textContent = message || trouble.dataset.failed;
  trouble.hidden = false;
  clearTimeout(hideTrouble);
  hideTrouble = setTimeout(() => (trouble.hidden = true), 8000);
}

document.addEventListener("htmx:sendError", () => showTrouble());
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  if (xhr.status === 401) signedOut.hidden = false;
  else showTrouble(xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") && xhr.responseText);
});

// Each request says whose page it comes from, and which use of that page it is. The server acts once on each use, and
// only while that user is signed in.

const DOUBLE_CLICK_MS = 1000;
const cookie = (name) => document.cookie.match(`(?:^|; )${name}=([^;]+)`)?.[1];
const page = () => `${document.body.dataset.user}:${use}`;
let use = 0;
let answeredAt = Infinity;
let submittedAt = -Infinity;
let watchForRefusal;

// Signing in again replaces the token that the page was drawn with. Django reads the last one.
function addCurrentToken(fields) {
  if (cookie("csrftoken")) fields.append("csrfmiddlewaretoken", cookie("csrftoken"));
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.verb === "post") {
    if (performance.now() - answeredAt > DOUBLE_CLICK_MS) use += 1;
    answeredAt = Infinity;
    addCurrentToken(detail.formData);
  }
  detail.headers["X-Page"] = page();
});

// After a lost response the use stays the same, so trying again cannot act twice.
document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
  if (requestConfig.verb === "post" && xhr.status < 500) answeredAt = performance.now();
  if (requestConfig.verb === "post" && xhr.status < 400) signedOut.hidden = true;
});

// On the window, so that every other listener has had its say.
addEventListener("submit", ({ target: form, defaultPrevented }) => {
  if (defaultPrevented || form.getAttribute("method") !== "post") return;
  const addFields = ({ formData }) => {
    formData.set("_page", page());
    addCurrentToken(formData);
  };
  form.addEventListener("formdata", addFields, { once: true });
  submittedAt = performance.now();
  signedOut.hidden = true;
  watchForRefusal ??= setInterval(() => {
    if (!cookie("caifen-form-refused")) return;
    document.cookie = "caifen-form-refused=; path=/; max-age=0";
    signedOut.hidden = false;
    watchForRefusal = clearInterval(watchForRefusal);
  }, 100);
});

// The server takes a newly drawn form for a new one, so the second half of a double click must not reach it: neither
// on the page that the first half loaded, nor in a part of this page that refreshes itself.
function ignoreSecondClick(event) {
  if (event.detail < 2 || event.target.closest("button")?.type !== "submit") return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", ignoreSecondClick, { capture: true });
document.addEventListener("htmx:beforeSwap", (event) => {
  if (performance.now() - submittedAt < DOUBLE_CLICK_MS) event.preventDefault();
});

// Back can bring a page out of the browser's memory, with the token that it has already used.
addEventListener("pageshow", ({ persisted }) => persisted && (use += 1));

// A script cannot delete the session cookie. This one makes the server end the session, whenever it is next reached.
function noteSignOut({ target }) {
  if (!target.matches("[data-sign-out]")) return;
  document.cookie = `${document.body.dataset.signOutCookie}=1; path=/; max-age=${365 * 24 * 60 * 60}; samesite=lax`;
}

addEventListener("submit", noteSignOut, { capture: true });
