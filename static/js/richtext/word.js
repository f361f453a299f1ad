// HTML from the clipboard, and Word's and WPS's above all, rewritten in the editor's own tags.

// Adobe's Symbol font has Greek letters where other fonts have a to z and A to Z.
const GREEK = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ";
const LATIN = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const NOT_IN_THE_TEXT = /^\{(\\\*)?\\(nonshppict|mmathPict|shprslt|listpicture|header|footer)/;

function nodesOf(root, kind) {
  const [walker, nodes] = [root.ownerDocument.createTreeWalker(root, kind), []];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

function wrapContent(element, tag, className) {
  const wrapper = element.ownerDocument.createElement(tag);
  if (className) wrapper.className = className;
  wrapper.append(...element.childNodes);
  element.append(wrapper);
}

// Each equation is a comment that holds its OMML, followed by a picture of it, which is removed.
export function takeEquations(body) {
  const comments = nodesOf(body, NodeFilter.SHOW_COMMENT);
  comments.forEach((comment, index) => {
    if (!comment.data.startsWith("[if !msEquation]")) return;
    let depth = 1;
    const end = comments.slice(index + 1).find(({ data }) => !(depth += data.startsWith("[if") - data.endsWith("[endif]")));
    if (!end) return;
    const range = body.ownerDocument.createRange();
    range.setStartAfter(comment);
    range.setEndBefore(end);
    range.deleteContents();
  });
  return comments.flatMap((comment) => {
    const omml = comment.data.match(/^\[if gte msEquation \d+\]>([^]*)<!\[endif\]$/)?.[1];
    // Fonts and languages make up most of the markup.
    return omml ? [{ comment, omml: omml.replace(/<\/?span\b[^>]*>/g, "") }] : [];
  });
}

export function rewriteFormatting(body) {
  for (const element of body.querySelectorAll("style, script, title, xml")) element.remove();
  for (const text of nodesOf(body, NodeFilter.SHOW_TEXT)) {
    const within = (selector) => text.parentElement.closest(selector);
    if (!within('pre, [style*="white-space: pre"], [style*="white-space:pre"]')) text.data = text.data.replace(/[ \t\r\n]+/g, " ");
    if (within('[style*="mso-spacerun:yes"], [style*="mso-spacerun: yes"]')) text.data = text.data.replaceAll("\xa0", " ");
  }
  // Browsers drop Office's own properties, so the attribute is read as it was written.
  for (const element of body.querySelectorAll("[style]")) {
    const style = element.getAttribute("style").replace(/[\s"']/g, "").toLowerCase();
    const symbolic = /(^|;)font-family:(symbol|wingdings)/.test(style);
    if (/(^|;)(display:none|mso-element:comment-list|mso-special-character:comment)/.test(style)) element.remove();
    else if (style.includes("mso-list:ignore")) {
      const label = element.textContent.trim();
      element.textContent = `${element.closest('[style*="Wingdings"], [style*="Symbol"]') ? "•" : label} `;
    } else if (style.includes("mso-tab-count")) element.textContent = "\t";
    else if (symbolic && style.includes("family:symbol") && !element.children.length) {
      element.textContent = element.textContent.replace(/[a-z]/gi, (letter) => GREEK[LATIN.indexOf(letter)]);
    }
    if (/(font-emphasize|text-emphasis(-style)?):(?!none)/.test(style)) wrapContent(element, "span", "rt-dots");
    if (/text-(underline|decoration)[^;]*wav/.test(style)) {
      wrapContent(element, "u", "rt-wavy");
      element.style.removeProperty("text-decoration");
    }
  }
  // A plain underline would replace a wavy one that it lies inside.
  for (const plain of body.querySelectorAll("u.rt-wavy u")) plain.className = "rt-wavy";
  for (const block of body.querySelectorAll("div, h1, h2, h3, h4, h5, h6")) {
    if (block.textContent.trim() && !block.querySelector("div, p, pre, table, ul, ol")) wrapContent(block, "p");
  }
  for (const paragraph of body.querySelectorAll("p")) {
    if (paragraph.textContent === "\xa0" && !paragraph.querySelector("img, math, u")) paragraph.replaceChildren();
  }
}

// The text's pictures in order: a Blob, or null for a format that browsers cannot show.
export function rtfPictures(rtf) {
  const [pictures, open] = [[], []];
  for (const { 0: token, index } of rtf.matchAll(/\\[\\{}]|[{}]/g)) {
    if (token === "{") open.push({ index, skipped: open.at(-1)?.skipped || NOT_IN_THE_TEXT.test(rtf.slice(index, index + 20)) });
    const group = token === "}" && open.pop();
    if (!group || group.skipped || !rtf.startsWith("{\\pict", group.index)) continue;
    const source = rtf.slice(group.index, index);
    const type = source.match(/\\(png|jpeg)blip/)?.[1];
    const hex = source.slice(source.lastIndexOf("}") + 1).replace(/\{?\\[a-z]+-?\d*|\s/gi, "");
    const bytes = Uint8Array.from({ length: type ? hex.length / 2 : 0 }, (_, at) => parseInt(hex.substr(2 * at, 2), 16));
    pictures.push(type ? new Blob([bytes], { type: `image/${type}` }) : null);
  }
  return pictures;
}
