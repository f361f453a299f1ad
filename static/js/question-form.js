// Any question form on the page: show the fields of the chosen type, and add options.

document.addEventListener("change", ({ target }) => {
  if (!target.matches(".question-form [data-type] input")) return;
  const form = target.closest(".question-form");
  for (const part of form.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.split(" ").includes(target.value);
  // Only the single choice has radio buttons, so a look at another type drops no tick.
  for (const box of form.querySelectorAll(".option-row input")) box.type = target.value === "single" ? "radio" : "checkbox";
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".question-form [data-add-option]")) return;
  const last = target.previousElementSibling.lastElementChild;
  const row = last.cloneNode(true);
  const [box, text] = [row.querySelector("input"), row.querySelector("textarea")];
  const letter = String.fromCharCode(box.value.charCodeAt(0) + 1);
  for (const field of [box, text]) field.ariaLabel = field.ariaLabel.replace(new RegExp(`\\b${box.value}\\b`), letter);
  box.value = row.querySelector("span").textContent = letter;
  box.checked = false;
  text.value = "";
  last.after(row);
  target.hidden = letter === "Z";
  text.focus();
});

// The answer to a button replaces the rows, so nothing can be typed in them until it comes.
document.addEventListener("htmx:beforeSend", ({ detail: { elt, target, xhr } }) => {
  const rows = elt.matches("[name=command]") && target.closest("[data-rubric-rows]");
  if (!rows) return;
  rows.inert = true;
  rows.addEventListener("htmx:beforeSwap", () => (rows.inert = false), { once: true });
  xhr.addEventListener("loadend", () => {
    rows.inert = false;
    rows.dispatchEvent(new Event("input", { bubbles: true }));
  });
});
