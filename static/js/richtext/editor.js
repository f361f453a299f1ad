// Puts an editor after every textarea[data-rich], now or later, and keeps the textarea's value current.

import { Editor, Extension } from "../../django_prose_editor/editor.js";
import { copyOf, messages } from "./page.js";
import { prepare } from "./paste.js";
import { extensions } from "./schema.js";

const editors = new Map();

// The selection is followed while pictures upload, so that the teacher can go on typing.
async function insert(editor, content) {
  const status = editor.view.dom.closest(".rich-editor").querySelector("[role=status]");
  let place = editor.state.selection.getBookmark();
  const follow = ({ transaction }) => (place = place.map(transaction.mapping));
  editor.on("transaction", follow);
  status.textContent = messages.waiting;
  status.ariaBusy = "true";
  try {
    const { html, notice } = await prepare(editor, content);
    if (editor.isDestroyed) return;
    editor.view.dispatch(editor.state.tr.setSelection(place.resolve(editor.state.doc)));
    if (html) editor.view.pasteHTML(html);
    status.textContent = notice;
  } catch (error) {
    status.textContent = error.message;
  } finally {
    editor.off("transaction", follow);
    status.ariaBusy = null;
  }
}

function receive(editor, data) {
  const [html, text, rtf] = ["html", "plain", "rtf"].map((type) => data?.getData(`text/${type}`) ?? "");
  const files = [...(data?.files ?? [])];
  const fromAnEditor = html.includes("data-pm-slice");
  if (!(html || text || files.length) || fromAnEditor || (text && editor.isActive("codeBlock"))) return false;
  insert(editor, { html, text, rtf, files });
  return true;
}

const ChoosePicture = Extension.create({
  name: "choosePicture",
  addCommands: () => ({
    choosePicture: () => ({ editor }) => {
      const input = Object.assign(document.createElement("input"), { type: "file", accept: "image/*", multiple: true });
      input.addEventListener("change", () => insert(editor, { files: [...input.files] }));
      input.click();
      return true;
    },
  }),
});

function connectTools(box, editor) {
  const buttons = [...box.querySelectorAll("button")];
  for (const button of buttons) {
    const { mark, command, icon } = button.dataset;
    Object.assign(button, { type: "button", tabIndex: -1, ariaLabel: button.title || null });
    if (icon) button.append(Object.assign(document.createElement("span"), { className: "material-icons", textContent: icon }));
    button.addEventListener("mousedown", (event) => event.preventDefault());
    button.addEventListener("click", () => {
      editor.view.focus();
      if (mark) editor.commands.toggleMark(mark);
      else editor.commands[command](...(command === "insertTable" ? [{ withHeaderRow: false }] : []));
    });
    button.addEventListener("keydown", ({ key }) => {
      const shown = buttons.filter((each) => each.offsetParent);
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) shown.at((shown.indexOf(button) + step) % shown.length).focus();
      if (key === "Escape") editor.view.focus();
    });
  }
  // Tab goes from text to text. Shift+Tab or Alt+F10 reaches the tools, and the arrow keys move among them.
  box.addEventListener("focusin", () => (buttons[0].tabIndex = 0));
  box.addEventListener("focusout", () => (buttons[0].tabIndex = -1));
  box.addEventListener("keydown", (event) => event.altKey && event.key === "F10" && buttons[0].focus());
  editor.on("transaction", () => {
    for (const button of buttons) {
      const name = button.dataset.mark ?? button.dataset.node;
      if (name) button.ariaPressed = editor.isActive(name);
    }
    box.querySelector("[data-table]").hidden = !editor.isActive("table");
  });
}

function enhance(textarea) {
  // A cloned row brings a dead copy of its editor.
  if (textarea.nextElementSibling?.matches(".rich-editor")) textarea.nextElementSibling.remove();
  const box = copyOf(".rich-editor");
  box.style.setProperty("--rows", textarea.rows);
  if (box.classList.toggle("compact", textarea.dataset.rich === "compact")) {
    for (const button of box.querySelectorAll("[data-full]")) button.remove();
  }
  textarea.after(box);
  Object.assign(textarea, { tabIndex: -1, ariaHidden: "true" });

  const label = textarea.ariaLabel ?? textarea.labels[0]?.textContent.trim() ?? textarea.placeholder;
  const described = ["aria-describedby", "aria-invalid"].filter((name) => textarea.hasAttribute(name));
  const editor = new Editor({
    element: box.querySelector("[data-content]"),
    extensions: [...extensions, ChoosePicture],
    content: textarea.value,
    editable: !textarea.disabled && !textarea.readOnly,
    // Asterisks and underscores are common in papers, and are not Markdown there.
    enableInputRules: false,
    enablePasteRules: false,
    editorProps: {
      attributes: {
        class: "rich",
        role: "textbox",
        "aria-multiline": "true",
        "aria-label": label,
        ...Object.fromEntries(described.map((name) => [name, textarea.getAttribute(name)])),
      },
      handlePaste: (view, event) => receive(editor, event.clipboardData),
      handleDrop(view, event) {
        if (view.dragging) return false;
        editor.commands.setTextSelection(view.posAtCoords({ left: event.clientX, top: event.clientY }).pos);
        return receive(editor, event.dataTransfer);
      },
    },
  });
  editors.set(textarea, editor);
  connectTools(box, editor);

  const html = () => editor.getHTML().replace(/(<p><\/p>)+$/, "");
  let written = html();
  editor.on("update", () => {
    if (written === (written = html())) return;
    textarea.value = written;
    textarea.dispatchEvent(new CustomEvent("input", { bubbles: true, detail: editor }));
  });
  textarea.addEventListener("input", ({ detail }) => {
    if (detail === editor || editor.isDestroyed) return;
    editor.commands.setContent(textarea.value, { emitUpdate: false });
    written = html();
  });
  textarea.addEventListener("focus", () => editor.isDestroyed || editor.view.focus());
  if (document.activeElement === textarea) editor.view.focus();
}

function enhanceAll() {
  for (const [textarea, editor] of editors) {
    if (textarea.isConnected) continue;
    editor.destroy();
    editors.delete(textarea);
  }
  for (const textarea of document.querySelectorAll("textarea[data-rich]")) if (!editors.has(textarea)) enhance(textarea);
}

// A form waits for its pictures.
document.addEventListener(
  "submit",
  (event) => {
    const busy = event.target.querySelector(".rich-editor [aria-busy]");
    if (!busy) return;
    event.preventDefault();
    event.stopPropagation();
    busy.scrollIntoView({ block: "nearest" });
  },
  true,
);
new MutationObserver(enhanceAll).observe(document.body, { childList: true, subtree: true });
enhanceAll();
