// The server's time. The device's own clock is never read: it may be wrong, or be set back on purpose.

const PROMPT_MS = 2_000;

export class Clock {
  constructor(serverNow) {
    this.offset = serverNow - (performance.getEntriesByType("navigation")[0]?.responseStart ?? performance.now());
  }

  now() {
    return performance.now() + this.offset;
  }

  /** A slow answer tells only that it is at least that late. */
  set(serverNow, askedAt) {
    const offset = serverNow - performance.now();
    this.offset = performance.now() - askedAt < PROMPT_MS ? offset : Math.max(offset, this.offset);
  }
}

export function asCountdown(milliseconds) {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000));
  const parts = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) => String(part).padStart(2, "0"));
  return (seconds >= 3600 ? [Math.floor(seconds / 3600), ...parts] : parts).join(":");
}
