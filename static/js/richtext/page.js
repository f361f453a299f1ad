// What the editor takes from its page: markup, messages and the server's addresses.

const parts = document.getElementById("rich-parts");
export const messages = parts.dataset;

export const copyOf = (selector) => document.importNode(parts.content.querySelector(selector), true);

// Rejects with a message that can be shown.
async function post(url, fields) {
  const body = new FormData();
  for (const [name, values] of Object.entries(fields)) for (const value of [values].flat()) body.append(name, value);
  const headers = { "X-CSRFToken": parts.dataset.csrf };
  const response = await fetch(url, { method: "POST", body, headers }).catch(() => null);
  const type = response?.headers.get("Content-Type") ?? "";
  if (response?.ok && type.startsWith("application/json")) return response.json();
  throw new Error(type.startsWith("text/plain") ? await response.text() : messages.failed);
}

export const drawFormulas = (fields) => post(parts.dataset.formulasUrl, fields);

export async function uploadPicture(editor, file) {
  const url = editor.view.dom.closest("[data-picture-url]")?.dataset.pictureUrl;
  if (!url) throw new Error(messages.noPictures);
  return (await post(url, { file })).src;
}

// `accept` runs when the teacher confirms.
export function openDialog(name, editor, accept) {
  const dialog = document.body.appendChild(copyOf(`[data-dialog="${name}"]`));
  dialog.addEventListener("submit", (event) => {
    dialog.close();
    event.preventDefault();
    if (event.submitter.value) accept();
  });
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (!editor.isDestroyed) editor.view.focus();
  });
  dialog.showModal();
  return dialog.querySelector("form");
}
