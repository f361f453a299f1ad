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
    this.answers.set(question.id, { text, stamp, basedOn, layout: question.layout });
    this.onEdit({ question_id: question.id, text, stamp, writer: this.writer, based_on: basedOn, layout: question.layout });
  }

  /** Show text from the server or an earlier page, if it is newer than what is here and fits these fields. */
  show(id, { text, stamp, layout }) {
    const question = this.questions.get(id);
    if (!question || question.composing || stamp <= this.answerTo(id).stamp) return;
    if ((layout ?? question.layout) !== question.layout) return;
    this.answers.set(id, { text, stamp, basedOn: stamp, layout });
    question.write(text);
  }

  /** Returns the questions that have an offer. */
  offer(offers) {
    const offersFor = (question) => offers.filter((offer) => offer.question_id === question.id);
    for (const question of this.questions.values()) question.offer(offersFor(question));
    return [...this.questions.values()].filter((question) => offersFor(question).length);
  }

  highlight(anchors) {
    for (const { section } of this.questions.values()) section.classList.toggle("changed", anchors.has(`#${section.id}`));
  }

  retryPictures() {
    for (const question of this.questions.values()) question.retryPictures();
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

  /**
   * Take the questions from a fresh copy of the page, touching only those that changed. Only the server moves an
   * answer to new options or blanks, so this does nothing and returns false until `stored` has all that was typed.
   */
  revise(page, stored) {
    const sections = [...page.querySelectorAll(".question")];
    const isReady = ({ dataset }) => {
      const [here, there, layout] = [this.answers.get(Number(dataset.id)), stored[dataset.id], Number(dataset.layout)];
      if (there && there.layout !== layout) return false;
      return !here || (here.layout ?? layout) === layout || there?.stamp >= here.stamp;
    };
    if (this.composing || !sections.every(isReady)) return false;
    const old = this.questions;
    document.getElementById("instructions").textContent = page.getElementById("instructions").textContent;
    this.questions = new Map();
    for (const section of sections) {
      const id = Number(section.dataset.id);
      let question = old.get(id);
      if (question?.section.dataset.version === section.dataset.version) {
        question.section.querySelector("[data-number]").replaceWith(section.querySelector("[data-number]"));
        this.questions.set(id, question);
        continue;
      }
      this.questions.set(id, (question = new Question(document.importNode(section, true))));
      if ((this.answerTo(id).layout ?? question.layout) !== question.layout) this.answers.delete(id);
      question.write(this.answerTo(id).text);
      if (stored[id]) this.show(id, stored[id]);
    }
    this.arrange(old);
    return true;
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
    // If the fields have moved, the caret goes to the one that now holds its text, or to none.
    const holdsIt = (field) => successor.typed && active.value && field.value === active.value;
    const moved = successor?.layout !== writing?.layout;
    const field = moved ? successor?.fields.find(holdsIt) : successor?.fields[writing.fields.indexOf(active)];
    if (!field || field === document.activeElement) return;
    successor.lock(false);
    field.focus();
    if (successor.typed && writing.typed) field.setSelectionRange(active.selectionStart, active.selectionEnd);
  }
}
