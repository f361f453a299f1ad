// One question's fields, read and written as the text that the server stores.

import { linkTo, setText } from "./dom.js";

export class Question {
  constructor(section) {
    this.section = section;
    this.id = Number(section.dataset.id);
    this.layout = Number(section.dataset.layout);
    this.fieldset = section.querySelector("fieldset");
    this.fields = [...section.querySelectorAll("input, textarea")];
    // Only an answer that is picked has a button to clear it.
    this.typed = !section.querySelector("[data-clear]");
    this.composing = false;
  }

  /** Whether the server takes it for answered, as it does with one blank of several. */
  get begun() {
    return this.hasPhotos || this.fields.some((field) => (this.typed ? field.value.trim() : field.checked));
  }

  get answered() {
    return this.typed && !this.hasPhotos ? this.fields.every((field) => field.value.trim()) : this.begun;
  }

  get hasPhotos() {
    return Boolean(this.section.querySelector("[data-photo]"));
  }

  read() {
    if (!this.typed) return this.fields.map((field) => (field.checked ? field.value : "")).sort().join("");
    // The round trip mends half of a surrogate pair, which JSON can carry but the server cannot read.
    const text = this.fields.map((field) => field.value).join("\n");
    return new TextDecoder().decode(new TextEncoder().encode(text)).trimEnd();
  }

  write(text) {
    if (text === this.read()) return;
    const { type } = this.section.dataset;
    const parts = type === "blank" ? text.split("\n") : type === "multiple" ? [...text] : [text];
    this.fields.forEach((field, index) => {
      if (this.typed) field.value = parts[index] ?? "";
      else field.checked = parts.includes(field.value);
    });
  }

  lock(locked) {
    this.fieldset.disabled = locked;
  }

  /** `status` says whether it counts; see `Progress`. */
  draw(status) {
    if (this.section.dataset.status !== status) this.section.dataset.status = status;
    const [counter, clear] = ["[data-count]", "[data-clear]"].map((selector) => this.section.querySelector(selector));
    if (clear) clear.hidden = status === "required" || !this.begun;
    if (counter) setText(counter, String([...this.read().replace(/\s/g, "")].length));
  }

  /** Show the student's texts that lost to another tab or device. */
  offer(offers) {
    const holder = this.section.querySelector("[data-offers]");
    const shown = JSON.stringify(offers);
    if (shown === (holder.dataset.offers || "[]")) return;
    holder.dataset.offers = shown;
    const cards = offers.map(({ id, text }) => {
      const card = document.getElementById("offer").content.firstElementChild.cloneNode(true);
      card.dataset.keptId = id;
      card.querySelector(".written").textContent = this.asShown(text);
      return card;
    });
    holder.replaceChildren(...cards);
  }

  /** A choice is stored in the paper's own letters, which a shuffled paper does not show. */
  asShown(text) {
    if (!["single", "multiple"].includes(this.section.dataset.type)) return text;
    const chosen = this.fields.filter((field) => text.includes(field.value));
    return chosen.map((field) => field.nextElementSibling.textContent).join("") || text;
  }

  link() {
    return linkTo(this.section, this.section.dataset.label);
  }
}
