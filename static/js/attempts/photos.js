// Photos attached to answers. Like unsent text, each stays on the device, encrypted, until the server has it.

import { chacha20 } from "./cipher.js";
import { byId } from "./dom.js";

const LONGEST_SIDE = 2000;
const RETRY_MS = 4_000;
const TIMEOUT_MS = 60_000;

const done = (request) => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request.onerror = request.onabort = () => reject(request.error);
});

/** The server will never take it. */
class Refused extends Error {}

/** `outbox` lends its owner's name and key. `onChange` is called with the message of any refusal. */
export class PhotoOutbox {
  constructor(outbox, onChange) {
    Object.assign(this, { outbox, onChange, unsent: new Map(), stored: [], fragile: false, sending: Promise.resolve() });
    // Most students have no photo waiting, and their pages need not open the database.
    this.flag = `${outbox.prefix.slice(0, -1)}-photos`;
    this.loaded = outbox.withStorage((storage) => storage[this.flag]) ? this.load() : Promise.resolve();
  }

  async load() {
    const mine = IDBKeyRange.bound(this.outbox.prefix, `${this.outbox.prefix}\uffff`);
    const found = (await this.withStore((store) => store.getAll(mine))) ?? [];
    for (const { nonce, sealed, ...photo } of found) this.unsent.set(photo.key, { ...photo, bytes: chacha20(this.outbox.key, nonce, sealed) });
    if (!found.length) this.outbox.withStorage((storage) => storage.removeItem(this.flag));
  }

  async put(attempt, question, bytes) {
    const nonce = crypto.getRandomValues(new Uint8Array(12));
    // Keys sort by time, so photos that waited are sent in the order in which they were taken.
    const photo = { attempt, question, key: `${Date.now()}-${crypto.getRandomValues(new Uint32Array(1))[0]}` };
    const sealed = chacha20(this.outbox.key, nonce, bytes);
    await this.withStore((store) => store.put({ ...photo, nonce, sealed }, this.outbox.prefix + photo.key));
    this.outbox.withStorage((storage) => storage.setItem(this.flag, "1"));
    this.unsent.set(photo.key, { ...photo, bytes });
  }

  /** Send all that is waiting, and keep trying if that fails. Resolves to whether nothing is left. */
  send() {
    return (this.sending = this.sending.then(async () => {
      await this.loaded;
      clearTimeout(this.retry);
      for (const photo of [...this.unsent.values()]) {
        let refusal;
        try {
          await this.call(photo.attempt, `?question=${photo.question}&key=${photo.key}`, { method: "POST", body: photo.bytes });
        } catch (error) {
          if (!(error instanceof Refused)) continue;
          refusal = error.message;
        }
        await this.withStore((store) => store.delete(this.outbox.prefix + photo.key));
        this.unsent.delete(photo.key);
        this.onChange(refusal, photo);
      }
      if (this.unsent.size) this.retry = setTimeout(() => this.send(), RETRY_MS * (0.5 + Math.random()));
      return this.unsent.size === 0;
    }));
  }

  async call(attempt, query = "", options = {}) {
    const timeout = new AbortController();
    setTimeout(() => timeout.abort(), TIMEOUT_MS);
    const response = await fetch(byId("unsent").dataset.photosUrl.replace("/0/", `/${attempt}/`) + query, {
      ...options,
      headers: { "Content-Type": "image/jpeg", "X-CSRFToken": document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] },
      redirect: "manual",
      signal: timeout.signal,
    });
    // A captive portal's reply is neither a refusal nor a receipt.
    if ([400, 409].includes(response.status) && response.headers.get("Content-Type")?.startsWith("text/plain")) throw new Refused(await response.text());
    if (response.status === 413) throw new Refused(byId("trouble").dataset.failed);
    const { photos } = await response.json();
    if (!Array.isArray(photos)) throw new Error(`The server answered ${response.status}.`);
    if (attempt === this.attempt) this.stored = photos;
  }

  // Storage can be switched off or full.
  async withStore(action) {
    try {
      const opening = indexedDB.open("caifen");
      opening.onupgradeneeded = () => opening.result.createObjectStore("photos");
      const transaction = (await done(opening)).transaction("photos", "readwrite");
      const request = action(transaction.objectStore("photos"));
      await done(transaction);
      return request.result;
    } catch {
      this.fragile = true;
    }
  }
}

// A phone's photo is many megabytes, too much for a classroom's network at the deadline. Redrawing drops its location too.
async function shrink(file) {
  const picture = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
  const canvas = Object.assign(document.createElement("canvas"), { width: picture.width * scale, height: picture.height * scale });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "#fff", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(picture, 0, 0, canvas.width, canvas.height);
  const blob = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
  return new Uint8Array(await blob.arrayBuffer());
}

function showUnsent(image, bytes) {
  const reader = Object.assign(new FileReader(), { onload: () => (image.src = reader.result) });
  reader.readAsDataURL(new Blob([bytes], { type: "image/jpeg" }));
}

/** The photos on an open paper. `onDraw` is called whenever they have changed. */
export class Photos extends PhotoOutbox {
  constructor(outbox, attempt, onDraw) {
    super(outbox, (refusal, photo) => (refusal ? this.say(photo.question, refusal) : this.draw()));
    Object.assign(this, { attempt, onDraw, adding: Promise.resolve(), preparing: 0, listed: false });
    const picker = byId("photo-picker");
    let asking;
    byId("paper").addEventListener("click", ({ target }) => {
      const question = Number(target.closest("[data-photos]")?.dataset.photos);
      if (target.matches("[data-remove-photo]")) this.remove(question, target.closest("[data-photo]").dataset.photo);
      if (!target.matches("[data-add-photo]")) return;
      asking = question;
      picker.click();
    });
    picker.addEventListener("change", () => {
      for (const file of picker.files) this.add(asking, file);
      picker.value = "";
    });
    this.loaded.then(() => (this.draw(), this.send()));
    addEventListener("online", () => this.send());
  }

  get waiting() {
    return this.preparing > 0 || this.unsent.size > 0;
  }

  add(question, file) {
    this.preparing += 1;
    this.adding = this.adding.then(async () => {
      const bytes = await shrink(file).catch(() => null);
      if (bytes) await this.put(this.attempt, question, bytes);
      this.preparing -= 1;
      this.say(question, bytes ? "" : byId("photo-picker").dataset.unreadable);
      this.send();
    });
  }

  /** Resolves to whether the server has every photo. */
  async flush() {
    await this.adding;
    return this.send();
  }

  async remove(question, key) {
    try {
      await this.call(this.attempt, `?question=${question}&key=${key}`, { method: "DELETE" });
      this.say(question, "");
    } catch (error) {
      this.say(question, error instanceof Refused ? error.message : byId("trouble").dataset.failed);
    }
  }

  say(question, message) {
    const note = document.querySelector(`[data-photos="${question}"] [role=alert]`);
    if (note) note.textContent = message;
    this.draw();
  }

  /** Call it after each call to the server, as the teacher may have changed the paper. */
  async follow() {
    if (!document.querySelector("[data-photos]")) return;
    if (!this.listed) this.listed = await this.call(this.attempt).then(() => true, () => false);
    this.draw();
  }

  draw() {
    const unsent = [...this.unsent.values()].filter(({ attempt, key }) => attempt === this.attempt && !this.stored.some((photo) => photo.key === key));
    const photos = [...this.stored.filter(({ state }) => state === "shown"), ...unsent];
    for (const list of document.querySelectorAll("[data-photos] ul")) {
      const mine = photos.filter(({ question }) => question === Number(list.parentElement.dataset.photos));
      const shown = JSON.stringify(mine.map(({ key, url }) => [key, url]));
      if (shown === (list.dataset.shown ?? "[]")) continue;
      list.dataset.shown = shown;
      list.replaceChildren(...mine.map((photo) => this.item(photo)));
    }
    this.onDraw();
  }

  item({ key, url, bytes }) {
    const item = byId("photo").content.firstElementChild.cloneNode(true);
    item.dataset.photo = key;
    item.querySelector(url ? "[data-unsent]" : "[data-remove-photo]").remove();
    if (url) item.querySelector("a").href = item.querySelector("img").src = url;
    else showUnsent(item.querySelector("img"), bytes);
    return item;
  }
}
