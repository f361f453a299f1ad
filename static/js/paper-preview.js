// A paper's preview: storing what is typed, selecting lines of the original, and sending repairs.

const TYPING_MS = 200;
const POLL_MS = 150;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [form, reading, lines, pieces, tools, keyOf] = ["paper", "reading", "lines", "pieces", "line-tools", "key-of"].map(
  (id) => document.getElementById(id),
);

// Requests go one at a time, each with the form as the one before left it.
let queue = Promise.resolve();
let waiting = 0;
let typing;
let status;

reading.addEventListener("htmx:afterRequest", ({ detail }) => (status = detail.xhr.status));

// site.js reports a request that fails.
const request = (method, values) =>
  htmx.ajax(method, form.getAttribute("action"), { source: reading, swap: "none settle:0", values }).catch(() => {});

async function isBeingRead() {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  const response = await fetch(form.dataset.progress, { redirect: "manual" }).catch(() => null);
  return response?.ok && !response.headers.has("HX-Refresh");
}

// The new reading replaces the fields, so nothing may be typed in them meanwhile.
async function showNewReading() {
  const fields = all("input, textarea", reading);
  for (const field of fields) field.readOnly = true;
  while (await isBeingRead());
  await request("GET");
  for (const field of fields) field.readOnly = false;
}

function send(command) {
  clearTimeout(typing);
  waiting += 1;
  form.ariaBusy = true;
  queue = queue.then(async () => {
    await request("POST", command ? { command } : {});
    if (status === 202) await showNewReading();
    if (command) for (const outdated of all(".import > .alert")) outdated.remove();
    if (command && lines) {
      [isFresh, keyOf.value] = [true, ""];
      showSelection();
      if (document.activeElement === document.body) lines.focus({ preventScroll: true });
    }
    form.ariaBusy = --waiting > 0;
  });
  return queue;
}

form.addEventListener("input", ({ target }) => {
  if (target.form !== form || !target.name) return;
  // Points set by type go to the questions that have none of their own.
  delete target.dataset.suggested;
  for (const points of all(`[data-type="${target.dataset.pointsFor}"] [data-suggested]`)) points.value = target.value;
  clearTimeout(typing);
  typing = setTimeout(send, TYPING_MS);
});

form.addEventListener("submit", () => clearTimeout(typing));

form.addEventListener("click", ({ target, detail }) => {
  const { command, confirm: question } = target.closest("[data-command]")?.dataset ?? {};
  // The second half of a double click could land on another button, once the page is drawn again.
  if (command && (detail < 2 || command === "undo") && (!question || confirm(question))) send(command);
});

// The selection is some lines or, with `piece`, one piece of the `active` line. A range grows from `anchor`.

let selected = new Set();
let anchor = 0;
let active = null;
let piece = null;
let isFresh = true;
let isDragging = false;
let lastDoubt = -1;

const lineAt = (number) => lines.querySelector(`[data-line="${number}"]`);
const numberOf = (target) => Number(target.closest("[data-line]")?.dataset.line ?? NaN);
const linesOf = (position) => all(`[data-questions~="${position}"]`, lines);
const range = (from, to) => Array.from({ length: Math.abs(to - from) + 1 }, (_, at) => Math.min(from, to) + at);

function select(number, { extend = false, toggle = false } = {}) {
  if (!lineAt(number)) return;
  if (!extend || active === null) anchor = number;
  if (!toggle) selected = new Set(range(anchor, number));
  else if (!selected.delete(number)) selected.add(number);
  [active, piece, isFresh] = [number, null, false];
  showSelection();
}

function showSelection() {
  for (const element of all(".linked", form)) element.classList.remove("linked");
  for (const line of all("[data-line]", lines)) line.ariaSelected = selected.has(Number(line.dataset.line));
  tools.disabled = !selected.size;
  const only = selected.size === 1 && lineAt([...selected][0]);
  pieces.replaceChildren((only && only.querySelector("template")?.content.cloneNode(true)) || "");
  for (const [at, button] of [...pieces.children].entries()) button.ariaPressed = at === piece;
  if (active === null) return;
  lines.setAttribute("aria-activedescendant", (lineAt(active).id = `line-${active}`));
  for (const line of linesOf(linkedPosition())) line.classList.add("linked");
  linkedCard()?.classList.add("linked");
}

const linkedPosition = () => pieces.children[piece]?.dataset.question ?? lineAt(active).dataset.questions.split(" ")[0];

function linkedCard() {
  if (active === null) return null;
  const material = lineAt(active).matches(".is-material") && reading.querySelector(`#material-${linkedPosition()} > .material`);
  return material || document.getElementById(`question-${linkedPosition()}`);
}

function reveal(element, block = "nearest") {
  const isTall = element?.offsetHeight > innerHeight * 0.7;
  element?.scrollIntoView({ block: isTall ? "start" : block, inline: "nearest" });
}

function selectPiece(at) {
  piece = pieces.children[at] ? at : null;
  showSelection();
  reveal(pieces.children[piece]);
  reveal(linkedCard());
}

function showPane(name) {
  form.dataset.pane = name;
  reveal(name === "original" ? lineAt(active) : linkedCard(), "center");
  if (name === "original") reveal(form, "start");
}

// From the reading to the original: a question's first line, or with `part` the first of its key or its material.
function selectQuestion(position, part = "") {
  const [start, at] = document.getElementById(`question-${position}`).dataset.start.split(".");
  const line = (part && linesOf(position).find((each) => each.matches(part))) || lineAt(start);
  if (!line) return;
  select(numberOf(line));
  if (line.dataset.questions.includes(" ")) {
    piece = part ? [...pieces.children].findLastIndex((each) => each.dataset.question === position) : Number(at);
    showSelection();
  }
  reveal(line, "center");
  lines.focus({ preventScroll: true });
}

function goToLine(number) {
  select(number);
  showPane("original");
  reveal(linkedCard());
  lines.focus({ preventScroll: true });
}

// The first line of the next run of lines that the last repair changed.
function nextChange() {
  const starts = all(".is-changed:not(.is-changed + *)", lines).map(numberOf);
  goToLine(starts.find((number) => number > (active ?? -1)) ?? starts[0]);
}

function goToDoubt(link) {
  lastDoubt = all("[data-doubt]").indexOf(link);
  if (link.dataset.goToLine) goToLine(Number(link.dataset.goToLine));
  else {
    const card = document.querySelector(link.hash);
    selectQuestion(card.dataset.position);
    reveal(card, "start");
  }
}

// A question with several doubts is visited once, and one that was just repaired has left its place to the next.
function nextDoubt() {
  const place = (link) => link.hash ?? link.dataset.goToLine;
  const links = all("[data-doubt]").filter((link, at, every) => every.findIndex((one) => place(one) === place(link)) === at);
  const here = links.findIndex((link) => place(link) === (link.hash ? `#${linkedCard()?.id}` : String(active)));
  const next = here >= 0 ? links[here + 1] : links.find((link) => all("[data-doubt]").indexOf(link) >= lastDoubt);
  if (links.length) goToDoubt(next ?? links[0]);
}

// `name` stands beside the lines until the new reading comes.
async function repair(verb, name) {
  const places = piece === null ? [...selected].sort((a, b) => a - b) : [`${[...selected][0]}.${piece}`];
  lines.focus({ preventScroll: true });
  const labels = all('[aria-selected="true"] > small', lines);
  for (const label of labels) label.dataset.pending = name;
  await send(`${verb} ${places.join(" ")}`);
  for (const label of labels) delete label.dataset.pending;
  reveal(linkedCard());
}

function onClick(event) {
  const { target } = event;
  const button = target.closest("button, a");
  const card = target.closest("[data-position], [data-material-of]");
  if (button?.matches("[data-doubt]")) {
    event.preventDefault();
    goToDoubt(button);
  } else if (button?.matches("[data-for-lines]")) repair(button.dataset.forLines, button.lastChild.textContent);
  else if (button?.matches("[data-next-doubt]")) nextDoubt();
  else if (button?.matches("[data-next-change]")) nextChange();
  else if (button?.matches("[data-show]")) showPane(button.dataset.show);
  else if (button?.parentElement === pieces) {
    const at = [...pieces.children].indexOf(button);
    selectPiece(at === piece ? null : at);
    lines.focus({ preventScroll: true });
  } else if (card && !button && !target.closest("label") && getSelection().isCollapsed) {
    const part = card.dataset.materialOf ? ".is-material" : target.closest(".key, .standard") ? ".is-answer" : "";
    selectQuestion(card.dataset.position ?? card.dataset.materialOf, part);
  }
}

function onKey(event) {
  if (event.altKey || event.target.matches("input:not([type=checkbox]), textarea, select")) return;
  const key = event.key.toUpperCase();
  if ((event.ctrlKey || event.metaKey) && key !== "Z") return;
  const step = { ARROWUP: -1, ARROWDOWN: 1 }[key];
  const sideways = { ARROWLEFT: -1, ARROWRIGHT: 1 }[key];
  const control = all("[aria-keyshortcuts]:enabled", form).find((each) => each.ariaKeyShortcuts === key);
  if (event.target === lines && step) {
    select(active === null ? 0 : active + step, { extend: event.shiftKey });
    reveal(lineAt(active));
    reveal(linkedCard());
  } else if (event.target === lines && sideways) {
    selectPiece(piece === null ? (sideways > 0 ? 0 : pieces.children.length - 1) : piece + sideways);
  } else if (key === "ESCAPE") {
    [selected, active, piece] = [new Set(), null, null];
    showSelection();
  } else if (control === keyOf) {
    keyOf.focus();
    keyOf.showPicker?.();
  } else if (control && !event.repeat) control.click();
  else return;
  event.preventDefault();
}

if (lines) {
  form.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  keyOf.addEventListener("change", () => keyOf.value && repair(`key ${keyOf.value}`, "…"));

  // A mouse selects as in a list of files. A finger scrolls, so each tap adds a line, until a repair is made.
  let isMouse = false;
  lines.addEventListener("pointerdown", (event) => {
    isMouse = event.pointerType === "mouse";
    isDragging = isMouse && !event.button && numberOf(event.target) >= 0;
    if (!isDragging) return;
    select(numberOf(event.target), { extend: event.shiftKey, toggle: event.ctrlKey || event.metaKey });
    reveal(linkedCard());
  });
  lines.addEventListener("pointermove", ({ target, buttons, ctrlKey, metaKey }) => {
    isDragging &&= buttons === 1 && !ctrlKey && !metaKey;
    if (isDragging && numberOf(target) !== active) select(numberOf(target), { extend: true });
  });
  document.addEventListener("pointerup", () => (isDragging = false));
  lines.addEventListener("click", ({ target }) => isMouse || select(numberOf(target), { toggle: !isFresh }));

  // Back from editing a question.
  const edited = /^#question-(\d+)$/.exec(location.hash);
  if (edited && document.querySelector(location.hash)) selectQuestion(edited[1]);
}

form.ariaBusy = false;
