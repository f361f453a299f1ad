// The page on which a student writes: when to save, what to tell them, and how the paper is submitted.

import { Clock, asCountdown } from "./clock.js";
import { byId, setText, showLinks } from "./dom.js";
import { Outbox, SignedOut } from "./outbox.js";
import { Paper } from "./paper.js";
import { Photos } from "./photos.js";
import { Progress } from "./progress.js";
import { refreshReader } from "./reader.js";
import "./palette.js";

const SOON_MS = 700;
const RETRY_MS = 3_000;
const IDLE_MS = 15_000;
const NEWS_MS = 15_000;
const PICTURE_RETRY_MS = 3_000;
const MINUTE = 60_000;

const { attempt, pace, grace, state: first } = JSON.parse(byId("sitting").textContent);
const writer = crypto.getRandomValues(new Uint32Array(2)).join("-");
const clock = new Clock(first.now);
// A rehearsal has no attempt, and so nothing to send.
const outbox = attempt && new Outbox();
const paper = new Paper({ writer, now: () => clock.now(), onEdit });
const photos = outbox && new Photos(outbox, attempt, drawProgress);

let { deadline, offers, paper: version } = first;
let connection = "online";
let progress;
let news = { name: "", until: 0 };
let [calling, submitting, leaving, wasOver] = [false, false, false, false];
let [lastCall, nextCall, timer] = [-Infinity, Infinity, undefined];

const unsent = () => (outbox ? outbox.edits(attempt) : []);
const hasUnsent = () => unsent().length > 0 || Boolean(photos?.waiting);
const couldBeLost = () => (outbox.fragile && unsent().length) || ((outbox.fragile || photos.fragile) && photos.waiting);
const timeLeft = () => (deadline === null ? Infinity : deadline - clock.now());
const untilClosed = () => Math.max(SOON_MS, timeLeft() + grace * 1000);

// Saving

function onEdit(edit) {
  outbox?.put(attempt, edit);
  callWithin(untilSaveIsDue());
  const hadExtra = progress.withStatus("extra").length;
  drawProgress();
  if (progress.withStatus("extra").length > hadExtra) announce("extra");
  else if (news.name === "extra" && !progress.extra.length) announce("");
  draw();
}

function untilSaveIsDue() {
  return Math.max(SOON_MS, lastCall + pace * 1000 - performance.now());
}

function callWithin(delay) {
  if (!outbox || performance.now() + delay >= nextCall) return;
  nextCall = performance.now() + delay;
  clearTimeout(timer);
  timer = setTimeout(callAndPlanNext, delay);
}

async function callAndPlanNext() {
  nextCall = Infinity;
  if (leaving) return;
  // The call under way may hang, and at the deadline there is no time to wait for it.
  if (calling && timeLeft() > 0) return callWithin(SOON_MS);
  calling = true;
  await call();
  calling = false;
  // The spread keeps a class from calling in step after an outage or at the deadline.
  if (connection !== "online") callWithin(RETRY_MS * (0.5 + Math.random()));
  else if (timeLeft() <= 0 && !unsent().length) callWithin(untilClosed() + Math.random() * pace * 1000);
  else callWithin(unsent().length ? untilSaveIsDue() : Math.max(IDLE_MS, pace * 1000));
}

async function call(options) {
  const askedAt = (lastCall = performance.now());
  try {
    const state = await outbox.send(attempt, { writer, timeIsUp: timeLeft() <= 0, ...options });
    clock.set(state.now, askedAt);
    connection = "online";
    if (state.receipt) showReceipt(state.receipt);
    else if (state.submitted) reload();
    else follow(state);
  } catch (error) {
    connection = error instanceof SignedOut ? "signedOut" : "offline";
    // Reloading takes the paper off the screen. The age test keeps a lasting refusal from spinning the page.
    if (connection === "signedOut" && !outbox.fragile && askedAt > RETRY_MS) reload();
  }
  draw();
}

function follow(state) {
  if (state.deadline !== deadline) announce("extended");
  deadline = state.deadline;
  // Text that is still unsent stays on the screen. The server settles it first, and keeps whichever loses.
  const busy = new Set(unsent().map((edit) => String(edit.question_id)));
  for (const [id, answer] of Object.entries(state.answers)) if (!busy.has(id)) paper.show(Number(id), answer);
  offers = state.offers;
  drawOffers();
  drawProgress();
  photos.follow();
  if (state.paper !== version) fetchPaper().catch(() => "The next call tries again.");
}

async function fetchPaper() {
  const response = await fetch(location.href);
  if (response.status >= 500) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.getElementById("sitting")) return response.ok || response.status === 404 ? reload() : undefined;
  const { state } = JSON.parse(page.getElementById("sitting").textContent);
  if (!paper.revise(page, state.answers)) return callWithin(RETRY_MS);
  version = state.paper;
  refreshReader();
  photos.follow();
  byId("changes").querySelector("[data-list]").replaceWith(page.querySelector("#changes [data-list]"));
  drawChanges();
  drawOffers();
  draw();
}

function reload() {
  if (leaving || couldBeLost() || photos.preparing) return;
  leaving = true;
  location.reload();
}

// Telling the student

function announce(name) {
  news = { name, until: performance.now() + NEWS_MS };
}

function drawChanges() {
  const list = byId("changes").querySelector("[data-list]");
  byId("changes").hidden = list.children.length === 0;
  paper.highlight(new Set([...list.querySelectorAll("a")].map((link) => link.getAttribute("href"))));
  drawProgress();
}

function drawProgress() {
  if (leaving) return;
  progress = new Progress(paper.questions.values());
  progress.draw();
  if (byId("confirm").open) progress.summarize();
}

function acknowledgeChanges() {
  byId("changes").querySelector("[data-list]").replaceChildren();
  drawChanges();
  call({ acknowledged: version });
}

function drawOffers() {
  showLinks(byId("displaced"), paper.offer(offers));
}

function decide(button) {
  call({ decision: { kept_id: Number(button.closest(".offer").dataset.keptId), choice: button.dataset.choice } });
}

function currentNotice() {
  const left = timeLeft();
  if (connection === "signedOut") return "signedOut";
  if (connection === "offline") {
    if (left <= 0) return "stranded";
    if (left < 2 * MINUTE) return "hurry";
    return outbox.fragile ? "fragile" : "offline";
  }
  if (left <= 0) return "over";
  if (news.name && performance.now() < news.until) return news.name;
  if (left < MINUTE) return "one";
  return left < 5 * MINUTE && left > 5 * MINUTE - NEWS_MS ? "five" : "";
}

function draw() {
  if (leaving) return;
  const left = timeLeft();
  const over = left <= 0;
  if (over && !wasOver) callWithin((Math.random() * grace * 1000) / 3);
  wasOver = over;
  paper.lock(over || submitting);
  byId("unread").hidden = byId("changes").hidden && byId("displaced").hidden;
  byId("paper").hidden = byId("navigator").hidden = connection === "signedOut";
  byId("countdown").hidden = deadline === null;
  byId("countdown").classList.toggle("short", left < 5 * MINUTE);
  if (deadline !== null) setText(byId("countdown").querySelector("strong"), asCountdown(left));
  const saving = connection !== "online" ? "offline" : hasUnsent() ? "saving" : "saved";
  byId("save-state").className = saving;
  setText(byId("save-state"), byId("save-state").dataset[saving]);
  setText(byId("notice"), byId("notice").dataset[currentNotice()] ?? "");
}

// Submitting

function askToSubmit() {
  // The paper may have changed since the last call.
  callWithin(0);
  progress.summarize();
  byId("not-submitted").hidden = true;
  byId("confirm").showModal();
}

async function submit() {
  if (!outbox) return byId("leave").click();
  byId("submit").disabled = submitting = true;
  if (await photos.flush()) await call({ submit: true });
  if (leaving) return;
  byId("submit").disabled = submitting = byId("not-submitted").hidden = false;
}

function showReceipt(html) {
  if (leaving) return;
  leaving = true;
  const receipt = byId("receipt").content.firstElementChild;
  receipt.insertAdjacentHTML("afterbegin", html);
  const sheet = document.querySelector(".sheet");
  sheet.replaceChildren(sheet.querySelector(".page-heading"), receipt);
  byId("sitting").remove();
  receipt.focus();
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-ask-to-submit]")) askToSubmit();
  if (target.closest("#submit")) submit();
  if (target.closest("#acknowledge")) acknowledgeChanges();
  if (target.matches("[data-choice]")) decide(target);
  if (target.closest("#keep-writing, #confirm a")) byId("confirm").close();
});

// Leaving

document.querySelector("[data-sign-out]").addEventListener("submit", async (event) => {
  if (!hasUnsent()) return;
  event.preventDefault();
  await Promise.all([call(), photos.flush()]);
  leaving = true;
  event.target.submit();
});

function saveBeforeLeaving() {
  if (unsent().length && !leaving) call({ leaving: true });
}

document.addEventListener("visibilitychange", () => (document.hidden ? saveBeforeLeaving() : callWithin(0)));
addEventListener("pagehide", saveBeforeLeaving);
addEventListener("beforeunload", (event) => {
  if (!leaving && (photos?.waiting || (unsent().length && (connection !== "online" || outbox.fragile)))) event.preventDefault();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("online", () => callWithin(0));
addEventListener("offline", () => callWithin(0));
byId("paper").addEventListener("focusout", () => unsent().length && callWithin(SOON_MS));
byId("paper").addEventListener("input", ({ target }) => target.value.length === target.maxLength && announce("full"));

for (const [id, answer] of Object.entries(first.answers)) paper.show(Number(id), answer);
for (const edit of unsent()) paper.show(edit.question_id, edit);
callWithin(unsent().length ? 0 : pace * 1000);
setInterval(draw, 250);
setInterval(() => paper.retryPictures(), PICTURE_RETRY_MS);
if (photos) photos.follow();
else for (const button of document.querySelectorAll("[data-add-photo]")) button.disabled = true;
drawChanges();
drawOffers();
draw();
