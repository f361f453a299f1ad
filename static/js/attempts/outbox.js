// Text that the server has not yet acknowledged. It outlives the page and the sign-in, so it is stored encrypted,
// with a key that the server puts only in its owner's pages.

import { seal, unseal } from "./cipher.js";

const TIMEOUT_MS = 10_000;
// A year group that submits, or runs out of time, together has to queue.
const SUBMIT_TIMEOUT_MS = 60_000;
// Within the server's MAX_RIVAL_EDITS.
const MAX_RIVALS = 10;

/** The server answered, but not to this student: they have signed out, or someone else has signed in. */
export class SignedOut extends Error {}

export class Outbox {
  constructor() {
    const { owner, key, url } = JSON.parse(document.getElementById("outbox").textContent);
    this.prefix = `caifen:${owner}:`;
    this.key = key.match(/../g).map((pair) => parseInt(pair, 16));
    this.url = url;
    this.entries = new Map();
    /** True once the browser has refused to store something, which then lives only as long as the page. */
    this.fragile = false;
    for (const name of this.withStorage(Object.keys) ?? []) {
      const entry = name.startsWith(this.prefix) && this.read(name);
      if (entry) this.entries.set(name, entry);
    }
  }

  attempts() {
    return new Set([...this.entries.values()].map((entry) => entry.attempt));
  }

  /** Oldest first. */
  edits(attempt) {
    const entries = [...this.entries.values()].filter((entry) => entry.attempt === attempt);
    return entries.map((entry) => entry.edit).sort((one, other) => one.stamp - other.stamp);
  }

  put(attempt, edit) {
    const name = this.nameOf(attempt, edit);
    this.entries.set(name, { attempt, edit });
    this.withStorage((storage) => storage.setItem(name, seal(this.key, JSON.stringify({ attempt, edit }))));
  }

  /** Send all of the attempt's unsent text, and return the server's view of the attempt. */
  async send(attempt, call = {}) {
    let edits = this.edits(attempt);
    while (edits.length - new Set(edits.map((edit) => edit.question_id)).size > MAX_RIVALS) {
      await this.post(attempt, edits.slice(0, MAX_RIVALS), {});
      edits = this.edits(attempt);
    }
    return this.post(attempt, edits, call);
  }

  async post(attempt, edits, { leaving = false, timeIsUp = false, ...call }) {
    const timeout = new AbortController();
    const isLast = call.submit || timeIsUp;
    setTimeout(() => timeout.abort(), isLast ? SUBMIT_TIMEOUT_MS : TIMEOUT_MS);
    const response = await fetch(this.url.replace("/0/", `/${attempt}/`), {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        // Read each time, because signing in again in another tab changes the token.
        "X-CSRFToken": document.cookie.match(/\bcsrftoken=(\w+)/)?.[1],
        // The server queues these apart from saves, and never turns them away.
        ...(isLast && { "X-Submit": "1" }),
      },
      body: JSON.stringify({ edits, ...call }),
      redirect: "manual",
      keepalive: leaving,
      signal: timeout.signal,
    });
    if (response.type === "opaqueredirect" || [403, 404].includes(response.status)) throw new SignedOut();
    const state = response.ok && (await response.json());
    // A school's captive portal also answers 200.
    if (state.outcomes?.length !== edits.length) throw new Error(`The server answered ${response.status}.`);
    for (const edit of edits) this.forget(this.nameOf(attempt, edit), edit.stamp);
    return state;
  }

  // Whatever was typed while the request was under way stays, here or in another tab.
  forget(name, acknowledged) {
    if (this.entries.get(name)?.edit.stamp <= acknowledged) this.entries.delete(name);
    if (this.read(name)?.edit.stamp <= acknowledged) this.withStorage((storage) => storage.removeItem(name));
  }

  nameOf(attempt, edit) {
    return `${this.prefix}${attempt}:${edit.question_id}:${edit.writer}`;
  }

  read(name) {
    return this.withStorage((storage) => storage[name] && JSON.parse(unseal(this.key, storage[name])));
  }

  // Storage can be switched off or full.
  withStorage(action) {
    try {
      return action(localStorage);
    } catch {
      this.fragile = true;
    }
  }
}
