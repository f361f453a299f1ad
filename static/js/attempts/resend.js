// On a student's other pages: send what an earlier page could not, before or after the deadline.

import { Outbox, SignedOut } from "./outbox.js";
import { PhotoOutbox } from "./photos.js";

const RETRY_MS = 5_000;
const outbox = new Outbox();
let sentPhoto = false;
const photos = new PhotoOutbox(outbox, () => (sentPhoto = true));

async function resend() {
  const results = await Promise.allSettled([...outbox.attempts()].map((attempt) => outbox.send(attempt)));
  await photos.loaded;
  if (photos.unsent.size) document.getElementById("unsent").hidden = false;
  const failed = !(await photos.send()) || results.some(({ reason }) => reason && !(reason instanceof SignedOut));
  document.getElementById("unsent").hidden = !failed;
  if (failed) setTimeout(resend, RETRY_MS);
  // A receipt says what came late.
  else if ((sentPhoto && !photos.fragile) || (results.some(({ value }) => value?.outcomes.includes("late")) && !outbox.fragile)) location.reload();
}

resend();
