// One question's fields, read and written as the text that the server stores.

export class Question {
  constructor(section) {
    this.section = section;
    this.id = Number(section.dataset.id);
    this.layout = Number(section.dataset.layout);
    this.fields = [...section.querySelectorAll("input, textarea")];
    this.typed = ["open", "blank"].includes(section.dataset.type);
    this.composing = false;
  }

  get number() {
    return this.section.querySelector("[data-number]").dataset.number;
  }

  get answered() {
    return this.typed ? this.fields.every((field) => field.value.trim()) : this.read() !== "";
  }

  read() {
    if (!this.typed) return this.fields.map((field) => (field.checked ? field.value : "")).join("");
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
    this.section.querySelector("fieldset").disabled = locked;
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
      card.querySelector(".written").textContent = text;
      return card;
    });
    holder.replaceChildren(...cards);
  }

  link() {
    return Object.assign(document.createElement("a"), { href: `#${this.section.id}`, textContent: this.number });
  }

  retryPictures() {
    for (const picture of this.section.querySelectorAll("img")) {
      if (!picture.complete || picture.naturalWidth) continue;
      // Firefox remembers a broken picture by its address.
      picture.src = `${new URL(picture.src).pathname}?retry=${Math.floor(performance.now())}`;
    }
  }
}
