// The questions on the page and their answers, kept in step with the student's other pages and the teacher's edits.

import { Question } from "./question.js";

const list = document.getElementById("questions");

export class Paper {
  /** `onEdit` is given each change as the server's `Edit`. */
  constructor({ writer, now, onEdit }) {
    Object.assign(this, { writer, now, onEdit });
    this.questions = new Map([...list.children].map((section) => [Number(section.dataset.id), new Question(section)]));
    this.answers = new Map();

    const questionOf = (event) => this.questions.get(Number(event.target.closest(".question").dataset.id));
    // Until a composition ends, the field holds pinyin, which is no part of the answer.
    list.addEventListener("compositionstart", (event) => (questionOf(event).composing = true));
    for (const type of ["input", "compositionend", "focusout"]) {
      list.addEventListener(type, (event) => {
        const question = questionOf(event);
        if (!question || event.isComposing || (type === "focusout" && !question.composing)) return;
        this.record(question);
      });
    }
  }

  answerTo(id) {
    return this.answers.get(id) ?? { text: "", stamp: 0, basedOn: 0 };
  }

  record(question) {
    question.composing = false;
    const { text: before, stamp: last, basedOn } = this.answerTo(question.id);
    const text = question.read();
    if (text === before) return;
    const stamp = Math.max(Math.floor(this.now()), last + 1);
    this.answers.set(question.id, { text, stamp, basedOn });
    this.onEdit({ question_id: question.id, text, stamp, writer: this.writer, based_on: basedOn });
  }

  /** Show text from the server or an earlier page, if it is newer than what is here. */
  show(id, { text, stamp }) {
    const question = this.questions.get(id);
    if (stamp <= this.answerTo(id).stamp || question?.composing) return;
    this.answers.set(id, { text, stamp, basedOn: stamp });
    question?.write(text);
  }

  lock(locked) {
    for (const question of this.questions.values()) {
      // A phone's keyboard composes every word, so the last one would otherwise be lost when time runs out.
      if (locked && question.composing) this.record(question);
      question.lock(locked);
    }
  }

  get composing() {
    return [...this.questions.values()].some((question) => question.composing);
  }

  unanswered() {
    return [...this.questions.values()].filter((question) => !question.answered);
  }

  /** Take the questions from a fresh copy of the page, touching only those that changed. True if any did. */
  revise(page) {
    const old = this.questions;
    const instructions = document.getElementById("instructions");
    const revised = page.getElementById("instructions").textContent;
    let changed = instructions.textContent !== revised;
    instructions.textContent = revised;
    this.questions = new Map();
    for (const section of page.querySelectorAll(".question")) {
      let question = old.get(Number(section.dataset.id));
      if (question?.section.dataset.version === section.dataset.version) {
        question.section.querySelector("[data-number]").replaceWith(section.querySelector("[data-number]"));
      } else {
        question = new Question(document.importNode(section, true));
        question.write(this.answerTo(question.id).text);
        question.showChanged();
        changed = true;
      }
      this.questions.set(question.id, question);
    }
    this.arrange(old);
    return changed || old.size !== this.questions.size;
  }

  // Moving a field takes the caret out of it, so sections that are in place are left alone.
  arrange(old) {
    const active = document.activeElement;
    const writing = [...old.values()].find((question) => question.fields.includes(active));
    for (const [id, question] of old) if (this.questions.get(id) !== question) question.section.remove();
    [...this.questions.values()].forEach(({ section }, index) => {
      if (list.children[index] !== section) list.insertBefore(section, list.children[index] ?? null);
    });
    const successor = this.questions.get(writing?.id);
    const field = successor?.fields[writing.fields.indexOf(active)];
    if (!field || field === document.activeElement) return;
    successor.lock(false);
    field.focus();
    if (successor.typed && writing.typed) field.setSelectionRange(active.selectionStart, active.selectionEnd);
  }
}
