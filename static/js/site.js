// Behaviour that any page can ask for with a data attribute. The content security policy allows no inline script.

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-print]")) print();
  if (event.target.closest("[data-back]")) history.back();
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit-on-change]")) event.target.form.requestSubmit();
});

// htmx shows nothing when a request fails. A refusal arrives as plain text; anything else gets a general message.
const trouble = document.getElementById("trouble");
let hideTrouble;

function showTrouble(message) {
  trouble.textContent = message || trouble.dataset.failed;
  trouble.hidden = false;
  clearTimeout(hideTrouble);
  hideTrouble = setTimeout(() => (trouble.hidden = true), 8000);
}

document.addEventListener("htmx:sendError", () => showTrouble());
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  showTrouble(xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") && xhr.responseText);
});
