// The question editor. The server draws every result; this keeps them true to what is typed, and that from being lost.

const byId = (id) => document.getElementById(id);
let unsaved = false;
let leaving = false;

byId("fields").addEventListener("input", ({ detail: editor, currentTarget: fields }) => {
  unsaved = true;
  // A formula that is drawn after the teacher has pressed Save is no edit, and must not cancel the save.
  if (fields.inert || (editor && !fields.contains(document.activeElement))) return;
  // A preview of an earlier draft must not be there to save, nor arrive later.
  htmx.trigger("#editor", "htmx:abort");
  byId("outcome").replaceChildren();
  for (const trials of document.querySelectorAll(".trials")) trials.classList.add("stale");
});

// The answer to these requests leaves the page, so nothing can be typed until it comes.
document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  if (!elt.matches("[data-locks-fields]")) return;
  byId("fields").inert = true;
  xhr.addEventListener("loadend", () => (byId("fields").inert = leaving));
});

document.addEventListener("htmx:afterSwap", ({ detail: { target } }) => target.classList.remove("stale"));

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-discard]")) unsaved = false;
  if (!target.dataset.overrule) return;
  byId("id_version").value = target.dataset.overrule;
  byId("save").click();
});

byId("answer").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) event.target.form.requestSubmit();
});

// A save answers with a redirect, and no other request may start while the next page loads.
document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
  leaving ||= xhr.status === 200 && xhr.getResponseHeader("HX-Redirect") !== null;
});
document.addEventListener("htmx:beforeRequest", (event) => leaving && event.preventDefault());

addEventListener("beforeunload", (event) => unsaved && !leaving && event.preventDefault());
// Back would show a question that is already saved, locked and ready to be added again.
addEventListener("pageshow", ({ persisted }) => persisted && leaving && location.reload());
