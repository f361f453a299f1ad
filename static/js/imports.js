// Choosing a file, and correcting its preview.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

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
    const field = shown.get(id);
    if (!field) continue;
    field[field.type === "checkbox" ? "checked" : "value"] = value;
    field.closest("details")?.toggleAttribute("open", true);
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  }

  form.addEventListener("input", () => {
    const values = [...fields()].map(([id, field]) => [id, read(field)]);
    sessionStorage.setItem(key, JSON.stringify(values.filter(([id, value]) => value !== served.get(id))));
  });
  // They may hold students' names, which must not stay behind in a shared browser.
  document.addEventListener("submit", () => sessionStorage.removeItem(key));
}

for (const form of all("form[data-draft]")) keepDraft(form);
