// The gradebook's grid. An input's `defaultValue` is what the server last said that it holds, so one that differs is
// unsaved. The server refuses an edit if the cell no longer holds that.

const RETRY_MS = 3000;
const REFRESH_MS = 500;
const grid = document.getElementById("grid");
const status = document.getElementById("grid-status");
const columns = [...document.querySelectorAll("[data-column]")].map((heading) => Number(heading.dataset.column));
const waiting = new Set();
let saving;
let saves = 0;

const cellsOf = (row) => [...(row?.querySelectorAll(".score") ?? [])];
const placeOf = (input) => cellsOf(input.closest("tr")).indexOf(input.parentElement);
const isUnsaved = (input) => input.value !== input.defaultValue;

function say(message, isBad = false) {
  status.textContent = message;
  status.classList.toggle("bad", isBad);
}

function report() {
  const refused = document.activeElement.matches("[aria-invalid]") ? document.activeElement : grid.querySelector("[aria-invalid]");
  say(refused ? `${status.dataset.refused} ${refused.getAttribute("aria-label")}: ${refused.title}` : status.dataset.saved, !!refused);
}

function markRefused(input, reason) {
  input.title = reason;
  if (reason) input.setAttribute("aria-invalid", "true");
  else input.removeAttribute("aria-invalid");
}

function commit(input) {
  // One that is changed back while it is on its way must be sent again too.
  if (!isUnsaved(input) && !saving) {
    markRefused(input, "");
    return saves && report();
  }
  waiting.add(input);
  saving ??= Promise.resolve().then(saveAll);
}

async function saveAll() {
  say(status.dataset.saving);
  while (waiting.size) {
    const inputs = [...waiting];
    waiting.clear();
    saves += 1;
    try {
      await save(inputs.filter(isUnsaved));
    } catch {
      for (const input of inputs) waiting.add(input);
      say(status.dataset.failed, true);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
  saving = undefined;
  report();
  if (grid.querySelector(".total")) setTimeout(refresh, REFRESH_MS, saves);
}

async function save(inputs) {
  if (!inputs.length) return;
  const edits = inputs.map((input) => ({
    column_id: columns[placeOf(input)],
    student_id: Number(input.closest("tr").id.replace("student-", "")),
    text: input.value,
    seen: input.defaultValue,
  }));
  const headers = {
    "Content-Type": "application/json",
    "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1],
    // With these the server answers 401 if this page's user is no longer the one who is signed in.
    "HX-Request": "true",
    "X-Page": document.body.dataset.user,
  };
  const response = await fetch(grid.dataset.url, { method: "POST", headers, body: JSON.stringify(edits) });
  document.getElementById("signed-out").hidden = response.status !== 401;
  if (!response.ok) throw new Error(response.statusText);
  (await response.json()).forEach(({ held, refusal, conflict }, at) => {
    const input = inputs[at];
    const now = input.value;
    input.defaultValue = held;
    input.value = refusal || now !== edits[at].text ? now : held;
    if (input === document.activeElement && !isUnsaved(input)) input.select();
    markRefused(input, conflict ? `${refusal} ${status.dataset.theirs.replace("{}", held)}` : refusal);
    // Only a teacher who has been told of the other score may replace it.
    if (conflict) waiting.delete(input);
  });
}

// Totals, and whatever other teachers have entered. A reply that a save has overtaken is dropped.
async function refresh(after) {
  if (after !== saves) return;
  const html = await fetch(location.href).then((response) => response.text(), () => "");
  if (after !== saves) return;
  for (const fresh of new DOMParser().parseFromString(html, "text/html").querySelectorAll("#grid tbody tr")) {
    const row = document.getElementById(fresh.id);
    if (row?.cells.length !== fresh.cells.length) continue;
    [...fresh.cells].forEach((cell, at) => {
      const [input, news] = [row.cells[at], cell].map((each) => each.querySelector("input"));
      if (input && (isUnsaved(input) || input === document.activeElement)) return;
      if (!input || !news) return row.cells[at].replaceWith(cell);
      row.cells[at].className = cell.className;
      Object.assign(input, { defaultValue: news.value, value: news.value, placeholder: news.placeholder });
    });
  }
}

function move(input, direction) {
  const place = placeOf(input);
  for (let row = input.closest("tr")[direction]; row; row = row[direction]) {
    const next = cellsOf(row)[place].querySelector("input");
    if (next) return next.focus();
  }
}

function onKey(event) {
  const input = event.target;
  if (!input.matches("input") || event.isComposing) return;
  if (event.key === "Escape") {
    input.value = input.defaultValue;
    input.select();
    markRefused(input, "");
    commit(input);
  } else if (["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) {
    event.preventDefault();
    if (event.key === "Enter" && isUnsaved(input)) commit(input);
    move(input, event.key === "ArrowUp" || event.shiftKey ? "previousElementSibling" : "nextElementSibling");
  }
}

// Excel copies rows as lines and cells between tabs. An empty line keeps its place, and erases nothing.
function onPaste(event) {
  const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
  if (!event.target.matches("input") || !/[\t\n]/.test(text)) return;
  event.preventDefault();
  const [top, left] = [event.target.closest("tr").sectionRowIndex, placeOf(event.target)];
  const pasted = text.split(/\r?\n/).flatMap((line, down) => {
    const cells = cellsOf(grid.tBodies[0].rows[top + down]);
    return line.split("\t").map((value, across) => [cells[left + across]?.querySelector("input"), value.trim()]);
  }).filter(([, value]) => value);
  if (pasted.some(([input]) => !input)) return say(status.dataset.noRoom, true);
  for (const [input, value] of pasted) {
    input.value = value;
    commit(input);
  }
}

// A link, such as the export, waits for the last score to be saved.
async function onClick(event) {
  const link = event.target.closest("a[href]:not([target])");
  if (!link || !saving) return;
  event.preventDefault();
  await saving;
  link.click();
}

if (grid) {
  grid.addEventListener("keydown", onKey);
  grid.addEventListener("paste", onPaste);
  grid.addEventListener("change", ({ target }) => commit(target));
  grid.addEventListener("focusin", ({ target }) => {
    target.select?.();
    if (target.matches("[aria-invalid]")) report();
  });
  document.addEventListener("click", onClick);
  addEventListener("beforeunload", (event) => {
    if ([...grid.querySelectorAll("input")].some(isUnsaved)) event.preventDefault();
  });
  grid.dataset.ready = "";
}
