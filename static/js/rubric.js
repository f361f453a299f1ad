// The rubric editor. The server draws the form and every result; this only keeps them honest about what is typed.

const byId = (id) => document.getElementById(id);
let leaving = false;

function rubricChanged() {
  // A preview of an earlier draft must not be there to save, nor arrive later.
  htmx.trigger("#save", "htmx:abort");
  byId("outcome").replaceChildren();
  for (const trials of document.querySelectorAll(".trials")) trials.classList.add("stale");
}

byId("rubric").addEventListener("input", rubricChanged);

// The answer to these requests replaces the fields or leaves the page, so nothing can be typed until it comes.
document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
  if (!elt.matches("[data-locks-rubric], [name=command]")) return;
  byId("fields").inert = true;
  xhr.addEventListener("loadend", () => (byId("fields").inert = leaving));
});

document.addEventListener("htmx:afterSwap", ({ detail: { target } }) => {
  if (target.id === "fields") rubricChanged();
  target.classList.remove("stale");
});

document.addEventListener("click", (event) => {
  const version = event.target.dataset.overrule;
  if (!version) return;
  byId("version").value = version;
  byId("save").click();
});

byId("answer").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) event.target.form.requestSubmit();
});

// A save answers with a redirect.
document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
  leaving = xhr.status === 200 && xhr.getResponseHeader("HX-Redirect") !== null;
});

addEventListener("beforeunload", (event) => {
  if (!leaving && document.querySelector("[data-unsaved]")) event.preventDefault();
});
