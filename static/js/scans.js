// Uploads scans a part at a time. The server says how much of each file it has, so any part can be sent again.

const RETRY_MS = 3_000;
const TIMEOUT_MS = 60_000;
const input = document.getElementById("files");
const status = document.getElementById("uploading");
const failed = document.getElementById("upload-failed");
let uploading = false;

class Refused extends Error {}

async function post(url, type, body) {
  for (;;) {
    try {
      const headers = { "Content-Type": type, "X-CSRFToken": document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] };
      const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) });
      if (response.type === "opaqueredirect" || [403, 404].includes(response.status)) throw new Refused(failed.dataset.signedOut);
      if ([400, 409, 413].includes(response.status)) throw new Refused(await response.text());
      const reply = await response.json();
      status.lastChild.textContent = status.dataset.sending;
      return reply;
    } catch (error) {
      if (error instanceof Refused) throw error;
      status.lastChild.textContent = status.dataset.offline;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

async function upload(files) {
  const bar = status.querySelector("progress");
  const chosen = files.map(({ name, size, lastModified }) => ({ name, size, modified: String(lastModified) }));
  const begun = await post(input.dataset.begin, "application/json", JSON.stringify(chosen));
  bar.max = files.reduce((sum, file) => sum + file.size, 0);
  let sent = 0;
  for (const [index, file] of files.entries()) {
    let { id, received } = begun.files[index];
    while (received < file.size) {
      bar.value = sent + received;
      // Read first, so that a file which has gone is not taken for a lost connection.
      const part = await file.slice(received, received + begun.part_bytes).arrayBuffer();
      ({ received } = await post(input.dataset.part.replace("/0/0/", `/${id}/${received}/`), "application/octet-stream", part));
    }
    sent += file.size;
  }
}

input?.addEventListener("change", async () => {
  // A back is known by following its front, and scanners number their files.
  const files = [...input.files].sort((one, other) => one.name.localeCompare(other.name, undefined, { numeric: true }));
  if (!files.length) return;
  uploading = input.disabled = failed.hidden = true;
  status.hidden = false;
  document.getElementById("interrupted")?.remove();
  try {
    await upload(files);
    uploading = false;
    location.reload();
  } catch (error) {
    failed.textContent = error.message;
    uploading = input.disabled = failed.hidden = false;
    status.hidden = true;
    input.value = "";
  }
});

addEventListener("beforeunload", (event) => uploading && event.preventDefault());
document.addEventListener("sorted", () => uploading || location.reload());
if (input) input.disabled = false;
