// The question editor: show the fields of the chosen type, add options, and do not lose what was typed.

const editor = document.querySelector("form.editor");
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

function showFieldsOfType() {
  const type = editor.querySelector("[name=type]:checked")?.value ?? editor.dataset.type;
  for (const part of editor.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.split(" ").includes(type);
  for (const box of editor.querySelectorAll("[name=right]")) box.type = type === "single" ? "radio" : "checkbox";
}

function letterOptions() {
  const list = editor.querySelector("[data-options]");
  [...list.children].forEach((row, place) => {
    const box = row.querySelector("input");
    box.value = row.querySelector("span").textContent = LETTERS[place];
    box.setAttribute("aria-label", list.dataset.rightLabel.replace("#", box.value));
    row.querySelector("textarea").setAttribute("aria-label", list.dataset.textLabel.replace("#", box.value));
  });
  editor.querySelector("[data-add-option]").hidden = list.children.length === LETTERS.length;
}

function addOption() {
  const list = editor.querySelector("[data-options]");
  const row = list.lastElementChild.cloneNode(true);
  row.querySelector("input").checked = false;
  row.querySelector("textarea").value = "";
  list.append(row);
  letterOptions();
  row.querySelector("textarea").focus();
}

if (editor) {
  let unsaved = Boolean(editor.dataset.unsaved);
  showFieldsOfType();
  letterOptions();
  editor.addEventListener("change", showFieldsOfType);
  editor.addEventListener("input", () => (unsaved = true));
  editor.addEventListener("submit", () => (unsaved = false));
  editor.querySelector("[data-discard]").addEventListener("click", () => (unsaved = false));
  editor.querySelector("[data-add-option]").addEventListener("click", addOption);
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}
