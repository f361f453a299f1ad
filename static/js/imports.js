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
  return field;
}

document.querySelector("[data-paper]")?.addEventListener("input", correctPaper);

document.addEventListener("click", ({ target }) => {
  if (target.dataset.addOption) addOption(target)?.focus();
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

// Corrections that are not sent yet survive a reload. `data-draft` tells one state of an upload's preview from another.
function keepDraft(form) {
  const key = `draft ${location.pathname} ${form.dataset.draft}`;
  const read = (field) => (field.type === "checkbox" ? field.checked : field.value);
  const fields = () => {
    const seen = {};
    const named = all("[name]:is(input, select, textarea):not([type=hidden])", form);
    return new Map(named.map((field) => [`${field.name} ${(seen[field.name] = (seen[field.name] ?? 0) + 1)}`, field]));
  };
  const shown = fields();
  const served = new Map([...shown].map(([id, field]) => [id, read(field)]));

  for (const [id, value] of JSON.parse(sessionStorage.getItem(key)) ?? []) {
    const adder = !shown.has(id) && form.querySelector(`[data-add-option="${id.split(" ")[0]}"]`);
    const field = adder ? addOption(adder) : shown.get(id);
    if (!field) continue;
    field[field.type === "checkbox" ? "checked" : "value"] = value;
    field.closest("details")?.toggleAttribute("open", true);
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  }

  form.addEventListener("input", () => {
    const values = [...fields()].map(([id, field]) => [id, read(field)]);
    sessionStorage.setItem(key, JSON.stringify(values.filter(([id, value]) => value !== served.get(id))));
  });
  // They may hold a paper's keys, which must not stay behind in a shared browser.
  document.addEventListener("submit", () => sessionStorage.removeItem(key));
}

for (const form of all("form[data-draft]")) keepDraft(form);
