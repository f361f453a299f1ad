// A question's palette of symbols. They go in at the caret as plain text, as if typed.

const paper = document.getElementById("paper");
const FIELDS = "textarea, input:not([type])";
// Android's keyboards compose every Latin word, such as the H of H₂O, so there a symbol cannot wait for the end.
const WAITS_FOR_COMPOSITION = !navigator.userAgent.includes("Android");
const lastFields = new WeakMap();
let composing = null;
let waiting = "";

function fieldOf(question) {
  const last = lastFields.get(question);
  return last?.isConnected ? last : question.querySelector(FIELDS);
}

function insert(field, text) {
  field.focus({ preventScroll: true });
  // A locked field takes no focus.
  if (document.activeElement !== field) return;
  if (composing === field && WAITS_FOR_COMPOSITION) waiting += text;
  // Deprecated, but the only way that keeps the undo history.
  else document.execCommand("insertText", false, text);
}

function show(question, open) {
  const tools = question.querySelector(".tools");
  tools.querySelector("[data-symbols]").setAttribute("aria-expanded", open);
  if (!open) tools.querySelector(".palette")?.remove();
  else if (!tools.querySelector(".palette")) tools.append(document.getElementById("palette").content.cloneNode(true));
}

function moveFocus(button, key) {
  const row = button.parentElement;
  const place = [...row.children].indexOf(button);
  const inRow = (other) => other && (other.children[place] ?? other.lastElementChild);
  const targets = {
    ArrowLeft: button.previousElementSibling,
    ArrowRight: button.nextElementSibling,
    ArrowUp: inRow(row.previousElementSibling),
    ArrowDown: inRow(row.nextElementSibling),
  };
  targets[key]?.focus();
}

paper.addEventListener("focusin", ({ target }) => {
  if (target.matches(FIELDS)) lastFields.set(target.closest(".question"), target);
});

paper.addEventListener("compositionstart", ({ target }) => (composing = target));
paper.addEventListener("compositionend", ({ target }) => {
  const text = waiting;
  [composing, waiting] = [null, ""];
  // Some browsers put the composed text in only after this event.
  if (text) setTimeout(() => document.activeElement === target && insert(target, text));
});

// The field keeps the focus, and so a phone keeps its keyboard up.
paper.addEventListener("mousedown", (event) => event.target.closest(".tools") && event.preventDefault());

paper.addEventListener("click", ({ target }) => {
  const [button, question] = [target.closest("button"), target.closest(".question")];
  if (button?.matches(".palette button")) insert(fieldOf(question), button.value);
  if (button?.matches("[data-symbols]")) show(question, !question.querySelector(".palette"));
});

paper.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const question = target.closest(".question");
  if (event.isComposing || !question?.querySelector("[data-symbols]")) return;
  const inPalette = target.matches(".palette button");
  if (key === "F2" && !inPalette) {
    show(question, true);
    question.querySelector(".palette button").focus({ preventScroll: true });
  } else if (["Escape", "F2"].includes(key)) {
    if (inPalette) fieldOf(question).focus({ preventScroll: true });
    show(question, false);
  } else if (inPalette && key.startsWith("Arrow")) moveFocus(target, key);
  else return;
  event.preventDefault();
});
