// The tags page: a section's field fills its questions', Enter goes down, and suggestions follow the last separator.
const form = document.getElementById("tags");
const SEPARATORS = /[;；,，、]/;
const known = new Map([...form.querySelectorAll("datalist")].map((list) => [list, new Set([...list.options].map((option) => option.value))]));
const column = (field, within) => [...within.querySelectorAll(`input[list="${field.list.id}"]`)];

function suggest(field) {
  const typed = field.value.split(SEPARATORS);
  const before = field.value.slice(0, field.value.length - typed.pop().length);
  const tags = [...known.get(field.list)].filter((tag) => !typed.includes(tag));
  field.list.replaceChildren(...tags.map((tag) => new Option("", before + tag)));
}

form.addEventListener("focusin", ({ target }) => target.list && suggest(target));
form.addEventListener("input", ({ target, isComposing }) => {
  if (!isComposing) suggest(target);
  if ("fills" in target.dataset) for (const field of column(target, target.closest("tbody"))) field.value = target.value;
});
form.addEventListener("change", ({ target }) => {
  for (const tag of target.value.split(SEPARATORS)) if (tag.trim()) known.get(target.list).add(tag.trim());
});
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.list) return;
  event.preventDefault();
  const fields = column(event.target, form);
  (fields[fields.indexOf(event.target) + 1] ?? form.querySelector("button")).focus();
});
