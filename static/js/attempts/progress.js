// Which questions are answered and which will count: on each question, in the navigator and before submitting.
// The rule for "answer any k" is the server's `counted_questions`. It is repeated here to work with no connection.

import { byId, linkTo, setText, showLinks } from "./dom.js";

const nav = byId("navigator");
const toggle = byId("show-navigator");

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

export class Progress {
  constructor(questions) {
    /** Each question is "required", or in a section with a choice "optional", "chosen", "unneeded" or "extra". */
    this.statuses = new Map();
    /** The questions that count. As on the server, the first optional ones stand in for those still to be chosen. */
    this.counted = [];
    /** The questions still to answer, and the sections in which too few are chosen. Each has a `link()`. */
    this.todo = [];
    for (const [section, members] of groupBy(questions, (question) => question.section.closest("[data-choose]"))) {
      this.addSection(section, [...groupBy(members, (question) => question.section.dataset.main).values()]);
    }
  }

  addSection(section, mains) {
    const choose = Number(section.dataset.choose);
    const begun = mains.filter((parts) => !choose || parts.some((part) => part.begun));
    const chosen = choose ? begun.slice(0, choose) : begun;
    const standIns = mains.filter((parts) => !begun.includes(parts)).slice(0, Math.max(0, choose - begun.length));
    for (const parts of mains) {
      let status = standIns.length ? "optional" : "unneeded";
      if (begun.includes(parts)) status = chosen.includes(parts) ? "chosen" : "extra";
      for (const part of parts) this.statuses.set(part, choose ? status : "required");
    }
    this.counted.push(...chosen.flat(), ...standIns.flat());
    this.todo.push(...chosen.flat().filter((question) => !question.answered));
    if (!standIns.length) return;
    const values = { heading: section.dataset.heading, number: standIns.length };
    const text = byId("unanswered").dataset.tooFew.replace(/\{(\w+)\}/g, (_, name) => values[name]);
    this.todo.push({ link: () => linkTo(section, text) });
  }

  withStatus(wanted) {
    return [...this.statuses].filter(([, status]) => status === wanted).map(([question]) => question);
  }

  get extra() {
    return this.withStatus("extra").filter((question) => question.begun);
  }

  draw() {
    const links = new Map([...nav.querySelectorAll("a")].map((link) => [Number(link.dataset.id), link]));
    const legend = new Map([...nav.querySelectorAll(".legend > *")].map((key) => [key.dataset.state, key.textContent]));
    for (const [question, status] of this.statuses) {
      question.draw(status);
      let state = question.answered ? "answered" : "unanswered";
      if (!["required", "chosen"].includes(status)) state = question.begun ? "extra" : "optional";
      const link = links.get(question.id);
      const changed = question.section.classList.contains("changed");
      const title = changed ? `${legend.get(state)}, ${legend.get("changed")}` : legend.get(state);
      if (link.title === title) continue;
      link.title = title;
      link.dataset.state = state;
      link.classList.toggle("changed", changed);
    }
    const tally = `${this.counted.filter((question) => question.answered).length}/${this.counted.length}`;
    for (const holder of document.querySelectorAll("[data-tally]")) setText(holder, tally);
  }

  /** Fill in the dialog that asks whether to submit. */
  summarize() {
    const lists = { unanswered: this.todo, chosen: this.withStatus("chosen"), extra: this.extra };
    for (const [id, items] of Object.entries(lists)) showLinks(byId(id), items);
  }
}

// On a narrow screen the navigator drops down from the bar.

const isOpen = () => toggle.getAttribute("aria-expanded") === "true";

document.addEventListener("click", ({ target }) => {
  if (toggle.contains(target)) toggle.setAttribute("aria-expanded", !isOpen());
  else if (!nav.contains(target) || target.closest("a")) toggle.setAttribute("aria-expanded", false);
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !isOpen()) return;
  toggle.setAttribute("aria-expanded", false);
  toggle.focus();
});
