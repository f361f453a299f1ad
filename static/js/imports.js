// Choosing a file, and correcting its preview.

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function addUp() {
  const cards = all(".import-question");
  // A question that is left out needs no points, and must not stop the form.
  for (const card of cards) card.querySelector("[data-points]").readOnly = card.querySelector("[data-leave-out]").checked;
  const kept = all("[data-points]:not([readonly])");
  const total = Math.round(100 * kept.reduce((sum, points) => sum + Number(points.value), 0)) / 100;
  document.querySelector("[data-count]").textContent = kept.length;
  for (const place of all("[data-total]")) place.textContent = total;
  const declared = document.querySelector("[data-declared]");
  if (!declared) return;
  const agrees = Number(declared.dataset.declared) === total;
  declared.querySelector("[data-agrees]").hidden = !agrees;
  declared.querySelector("[data-differs]").hidden = agrees;
}

function correctPaper({ target }) {
  if (target.matches("select")) target.closest(".import-question").dataset.type = target.value;
  if (target.matches("[data-suggested]")) delete target.dataset.suggested;
  if (target.dataset.pointsFor) {
    for (const points of all(`[data-type="${target.dataset.pointsFor}"] [data-suggested]`)) points.value = target.value;
  }
  if (!target.matches("textarea")) addUp();
}

function addOption(button) {
  const letter = LETTERS[all("label", button.parentElement).length];
  if (!letter) return;
  const [label, name, field] = ["label", "span", "textarea"].map((tag) => document.createElement(tag));
  name.textContent = letter;
  Object.assign(field, { name: button.dataset.addOption, className: "quiet", rows: 1 });
  label.append(name, field);
  button.before(label);
  field.focus();
}

document.querySelector("[data-paper]")?.addEventListener("input", correctPaper);

document.addEventListener("click", ({ target }) => {
  if (target.dataset.addOption) addOption(target);
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.mostBytes) {
    const tooLarge = target.files[0]?.size > Number(target.dataset.mostBytes);
    target.setCustomValidity(tooLarge ? target.dataset.tooLarge : "");
    if (tooLarge) target.reportValidity();
  }
  if (target.matches("[data-previewed]")) {
    const button = document.querySelector("[data-confirming]");
    Object.assign(button, { name: "again", textContent: button.dataset.changed });
  }
});

// Enter while correcting a name or a number must not confirm the whole import.
document.addEventListener("keydown", (event) => {
  const correcting = event.target.matches("form:has(.import-bar) input");
  if (event.key === "Enter" && !event.isComposing && correcting) event.preventDefault();
});
