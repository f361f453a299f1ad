// Formulas in the editor. The server draws them, so they look as they will on the paper.

import { Node } from "../../django_prose_editor/editor.js";
import { drawFormulas, messages, openDialog } from "./page.js";

const MATHML = "http://www.w3.org/1998/Math/MathML";
const DRAWING = /^(display(style)?|encoding|style|accent(under)?|[lr]space|(min|max)size|stretchy|symmetric|largeop|movablelimits|form|linethickness|mathvariant|scriptlevel|width|height|depth|voffset|notation|open|close)$/;

// Pasted MathML has not been cleaned yet, so only what draws is kept.
function mathElement(mathml) {
  const math = new DOMParser().parseFromString(mathml, "text/html").querySelector("math");
  for (const element of [math, ...math.querySelectorAll("*")]) {
    if (element.namespaceURI !== MATHML) element.remove();
    for (const name of element.getAttributeNames()) if (!DRAWING.test(name)) element.removeAttribute(name);
  }
  return document.importNode(math, true);
}

function editFormula(editor) {
  const { node, from, to } = editor.state.selection;
  const old = node?.type.name === "formula" ? mathElement(node.attrs.mathml) : null;
  let mathml;
  let drawing;
  const form = openDialog("formula", editor, () => editor.commands.insertContent({ type: "formula", attrs: { mathml } }));
  const { latex, block } = form.elements;
  const [preview, ok] = [form.querySelector("output"), form.querySelector("[value=ok]")];
  latex.value = old?.querySelector("annotation")?.textContent ?? editor.state.doc.textBetween(from, to);
  block.checked = old?.getAttribute("display") === "block";

  function draw() {
    const source = latex.value.trim().replace(/^\$+([^]*[^\\$])\$+$/, "$1");
    ok.disabled = true;
    const request = drawFormulas({ latex: source, block: block.checked })
      .then((drawn) => [drawn.latex[0], source && messages.badFormula], (error) => [null, error.message])
      .then(([result, problem]) => {
        if (request !== drawing) return;
        mathml = result;
        ok.disabled = !mathml;
        preview.replaceChildren(mathml ? mathElement(mathml) : problem);
      });
    drawing = request;
  }

  form.addEventListener("input", draw);
  form.querySelector(".rich-tools").addEventListener("click", ({ target: { value } }) => {
    if (!value) return;
    const [start, gap] = [latex.selectionStart, value.indexOf("{}") + 1];
    const chosen = gap ? latex.value.slice(start, latex.selectionEnd) : "";
    latex.setRangeText(value.slice(0, gap) + chosen + value.slice(gap));
    latex.selectionStart = latex.selectionEnd = start + (gap ? gap + chosen.length : value.length);
    latex.focus();
    draw();
  });
  latex.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    await drawing;
    ok.click();
  });
  draw();
  return true;
}

// Draw what was typed between dollar signs, once the cursor has moved past it.
async function drawTyped(editor) {
  if (editor.isDestroyed) return;
  const { doc } = editor.state;
  const runs = [];
  doc.descendants((node, position) => {
    const literal = node.marks.some(({ type }) => ["code", "dollar"].includes(type.name));
    if (node.isText && !literal && /\$.+\$/.test(node.text)) runs.push({ node, position });
    return !node.type.spec.code;
  });
  if (!runs.length) return;
  // Nothing is lost if this fails: saving draws them too.
  const drawn = await drawFormulas({ text: runs.map(({ node }) => node.text) }).catch(() => null);
  if (!drawn || editor.isDestroyed || editor.state.doc !== doc || editor.view.composing) return;
  const { tr, selection, schema } = editor.state;
  runs.forEach(({ node, position }, index) => {
    for (const [source, mathml] of drawn.text[index]) {
      const [from, to] = [position, (position += source.length)];
      if (!mathml || (editor.isFocused && from < selection.head && selection.head <= to)) continue;
      tr.replaceWith(tr.mapping.map(from), tr.mapping.map(to), schema.nodes.formula.create({ mathml }, null, node.marks));
    }
  });
  if (tr.docChanged) editor.view.dispatch(tr);
}

export const Formula = Node.create({
  name: "formula",
  priority: 200,
  group: "inline",
  inline: true,
  atom: true,
  addAttributes: () => ({ mathml: { rendered: false, parseHTML: (element) => element.outerHTML } }),
  parseHTML: () => [{ tag: "math" }],
  renderHTML: ({ node }) => mathElement(node.attrs.mathml),
  renderText: ({ node }) => `$${mathElement(node.attrs.mathml).querySelector("annotation")?.textContent ?? ""}$`,
  addNodeView: () => ({ node, editor, getPos }) => {
    const dom = document.createElement("span");
    dom.append(mathElement(node.attrs.mathml));
    dom.addEventListener("click", () => editor.isEditable && editor.commands.setNodeSelection(getPos()) && editFormula(editor));
    return { dom };
  },
  addCommands: () => ({ editFormula: () => ({ editor }) => editFormula(editor) }),
  addKeyboardShortcuts: () => ({
    "Alt-=": ({ editor }) => editFormula(editor),
    Enter: ({ editor }) => editor.state.selection.node?.type.name === "formula" && editFormula(editor),
  }),
  onTransaction({ transaction }) {
    clearTimeout(this.storage.timer);
    // What Undo has just turned back into text is not drawn again at once.
    if (!transaction.getMeta("history$")) this.storage.timer = setTimeout(drawTyped, 400, this.editor);
  },
  addStorage: () => ({ timer: null }),
});
