// On a student's other pages: send what an earlier page could not, before or after the deadline.

import { Outbox, SignedOut } from "./outbox.js";

const RETRY_MS = 5_000;
const outbox = new Outbox();

async function resend() {
  const results = await Promise.allSettled([...outbox.attempts()].map((attempt) => outbox.send(attempt)));
  const failed = results.some(({ reason }) => reason && !(reason instanceof SignedOut));
  document.getElementById("unsent").hidden = !failed;
  if (failed) setTimeout(resend, RETRY_MS);
  // A receipt says which text came late.
  else if (results.some(({ value }) => value?.outcomes.includes("late")) && !outbox.fragile) location.reload();
}

resend();
