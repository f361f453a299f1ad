// What a text can hold. This mirrors the server's allow-list, in grading_site/richtext/cleaning.py.

import * as tiptap from "../../django_prose_editor/editor.js";
import { Formula } from "./formulas.js";
import { openDialog } from "./page.js";

export const STORED_PICTURE = /^\/pictures\/[0-9a-f]{64}\/$/;

const classMark = (name, tag, options) =>
  tiptap.Mark.create({
    name,
    parseHTML: () => [{ tag: `${tag}.rt-${name}`, priority: 60 }],
    renderHTML: () => [tag, { class: `rt-${name}` }, 0],
    ...options,
  });

function editPicture(editor) {
  const { node } = editor.state.selection;
  if (node?.type.name !== "picture" || !editor.isEditable) return false;
  const { width, alt } = openDialog("picture", editor, () =>
    editor.commands.updateAttributes("picture", { width: width.value || null, alt: alt.value || null }),
  ).elements;
  width.value = node.attrs.width ?? "";
  alt.value = node.attrs.alt ?? "";
  return true;
}

const Picture = tiptap.Node.create({
  name: "picture",
  priority: 200,
  group: "inline",
  inline: true,
  draggable: true,
  addAttributes: () => ({ src: {}, alt: { default: null }, width: { default: null } }),
  parseHTML: () => [{ tag: "img", getAttrs: (element) => STORED_PICTURE.test(element.getAttribute("src")) && null }],
  renderHTML: ({ HTMLAttributes }) => ["img", HTMLAttributes],
  addKeyboardShortcuts: () => ({ Enter: ({ editor }) => editPicture(editor) }),
  addProseMirrorPlugins() {
    return [new tiptap.Plugin({ props: { handleDoubleClickOn: () => editPicture(this.editor) } })];
  },
});

const CodeBlock = tiptap.CodeBlock.extend({
  addCommands() {
    // Several chosen lines become one block, not a block each.
    const toggleListing = () => ({ editor, state, commands }) => {
      const { $from, $to } = state.selection;
      const range = { from: $from.depth ? $from.before() : $from.pos, to: $to.depth ? $to.after() : $to.pos };
      const text = state.doc.textBetween(range.from, range.to, "\n");
      if (editor.isActive("codeBlock") || !text.includes("\n")) return commands.toggleCodeBlock();
      return commands.insertContentAt(range, { type: "codeBlock", content: [{ type: "text", text }] });
    };
    return { ...this.parent(), toggleListing };
  },
});

export const extensions = [
  tiptap.Document,
  tiptap.Text,
  tiptap.Paragraph.extend({ parseHTML: () => [{ tag: "p", preserveWhitespace: true }] }),
  tiptap.HardBreak,
  tiptap.Bold,
  tiptap.Italic,
  tiptap.Strike,
  tiptap.Underline.extend({ excludes: "underline wavy" }),
  classMark("wavy", "u", { excludes: "underline wavy" }),
  classMark("dots", "span"),
  classMark("dollar", "span", { inclusive: false }),
  tiptap.Subscript.extend({ excludes: "subscript superscript" }),
  tiptap.Superscript.extend({ excludes: "subscript superscript" }),
  tiptap.Code.extend({ excludes: "code" }),
  CodeBlock,
  tiptap.BulletList,
  tiptap.OrderedList.extend({
    addAttributes: () => ({ start: { default: 1 }, type: { default: null } }),
    addNodeView: () => null,
    renderHTML: ({ HTMLAttributes }) => ["ol", HTMLAttributes, 0],
  }),
  tiptap.ListItem,
  tiptap.Table.extend({
    addNodeView: () => null,
    addKeyboardShortcuts() {
      // From the last cell, Tab leaves the editor instead of adding rows without end.
      return { ...this.parent(), Tab: ({ editor }) => editor.commands.goToNextCell() };
    },
  }).configure({ View: null }),
  tiptap.TableRow,
  tiptap.TableHeader,
  tiptap.TableCell,
  Formula,
  Picture,
  tiptap.UndoRedo,
  tiptap.Dropcursor,
  tiptap.Gapcursor,
  tiptap.TrailingNode,
];
