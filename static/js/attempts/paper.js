// The questions on the page and their answers, kept in step with the student's other pages and the teacher's edits.

import { patch } from "./patch.js";
import { Question } from "./question.js";

const list = document.getElementById("paper");
const readQuestions = () => [...list.querySelectorAll(".question")].map((section) => new Question(section));

export class Paper {
  /** `onEdit` is given each change as the server's `Edit`. */
  constructor({ writer, now, onEdit }) {
    Object.assign(this, { writer, now, onEdit });
    this.questions = new Map(readQuestions().map((question) => [question.id, question]));
    this.answers = new Map();

    const questionOf = (event) => this.questions.get(Number(event.target.closest(".question")?.dataset.id));
    // Until a composition ends, the field holds pinyin, which is no part of the answer.
    list.addEventListener("compositionstart", (event) => (questionOf(event).composing = true));
    for (const type of ["input", "compositionend", "focusout"]) {
      list.addEventListener(type, (event) => {
        const question = questionOf(event);
        if (!question || event.isComposing || (type === "focusout" && !question.composing)) return;
        this.record(question);
      });
    }
    list.addEventListener("click", (event) => event.target.matches("[data-clear]") && this.clear(questionOf(event)));
  }

  clear(question) {
    question.write("");
    question.fields[0].focus();
    this.record(question);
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
    if (!question || question.composing || stamp <= (this.answers.get(id)?.stamp ?? -1)) return;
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

  /** Mark the questions that these links point to, and those whose material they point to. */
  highlight(anchors) {
    for (const { section } of this.questions.values()) {
      const ids = [section.id, section.closest(".with-material")?.id];
      section.classList.toggle("changed", ids.some((id) => anchors.has(`#${id}`)));
    }
  }

  retryPictures() {
    for (const picture of list.querySelectorAll("img")) {
      if (!picture.complete || picture.naturalWidth) continue;
      // Firefox remembers a broken picture by its address.
      picture.src = `${new URL(picture.src).pathname}?retry=${Math.floor(performance.now())}`;
    }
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

  /**
   * Take the paper from a fresh copy of the page, touching only what has changed. Only the server moves an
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
    const [old, active] = [this.questions, document.activeElement];
    const { selectionStart, selectionEnd } = active;
    for (const id of ["paper", "navigator"]) patch(page.getElementById(id));
    this.questions = new Map();
    for (const fresh of readQuestions()) {
      const { id, fieldset, layout } = fresh;
      this.questions.set(id, old.get(id)?.fieldset === fieldset ? old.get(id) : fresh);
      if (this.questions.get(id) !== fresh) continue;
      if ((this.answerTo(id).layout ?? layout) !== layout) this.answers.delete(id);
      fresh.write(this.answerTo(id).text);
      if (stored[id]) this.show(id, stored[id]);
    }
    const writing = [...old.values()].find((question) => question.fields.includes(active));
    if (writing && document.activeElement !== active) this.refocus(writing, active, [selectionStart, selectionEnd]);
    return true;
  }

  refocus(writing, active, selection) {
    const successor = this.questions.get(writing.id);
    // If the fields have moved, the caret goes to the one that now holds its text, or to none.
    const holdsIt = (field) => successor.typed && active.value && field.value === active.value;
    const moved = successor?.layout !== writing.layout;
    const field = moved ? successor?.fields.find(holdsIt) : successor.fields[writing.fields.indexOf(active)];
    if (!field) return;
    successor.lock(false);
    field.focus();
    if (successor.typed && writing.typed) field.setSelectionRange(...selection);
  }
}
