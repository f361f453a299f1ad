// Whatever is pasted, dropped or chosen, as HTML whose pictures are stored and whose equations are drawn.

import { drawFormulas, messages, uploadPicture } from "./page.js";
import { STORED_PICTURE } from "./schema.js";
import { rewriteFormatting, rtfPictures, takeEquations } from "./word.js";

function dataPicture(src) {
  const [, type, data] = src.match(/^data:(image\/[\w+.-]+);base64,([\w+/=\s]*)$/) ?? [];
  return type && new Blob([Uint8Array.from(atob(data), (char) => char.charCodeAt(0))], { type });
}

// Resolves to the HTML and to what the teacher must be told.
export async function prepare(editor, { html = "", text = "", rtf = "", files = [] }) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const { body } = page;
  const equations = takeEquations(body);
  rewriteFormatting(body);

  let sources;
  let pictures = [...body.querySelectorAll("img")];
  // Word also offers a picture of the whole selection, which is not what was meant.
  if (files.length && !body.textContent.trim() && !equations.length && pictures.length <= 1) {
    if (!pictures.length) body.replaceChildren(...(pictures = files.map(() => page.createElement("img"))));
    sources = files;
  } else {
    if (!html) body.append(...text.split(/\r\n?|\n/).map((line) => Object.assign(page.createElement("p"), { textContent: line })));
    // Only their order ties the two lists together, and a wrong picture is worse than a missing one.
    const embedded = rtfPictures(rtf);
    sources = embedded.length === pictures.length ? embedded : [];
  }

  if (equations.length) {
    const drawn = await drawFormulas({ omml: equations.map(({ omml }) => omml) });
    equations.forEach(({ comment }, index) => {
      comment.replaceWith(Object.assign(page.createElement("span"), { innerHTML: drawn.omml[index] }));
    });
  }

  const problems = new Set();
  let lost = 0;
  for (const [index, picture] of pictures.entries()) {
    const src = (picture.getAttribute("src") ?? "").replace(location.origin, "");
    try {
      const file = !STORED_PICTURE.test(src) && (dataPicture(src) || sources[index]);
      picture.setAttribute("src", file ? await uploadPicture(editor, file) : src);
    } catch (error) {
      problems.add(error.message);
    }
    if (STORED_PICTURE.test(picture.getAttribute("src"))) continue;
    if (sources === files) picture.remove();
    else {
      picture.replaceWith(messages.lostMark);
      lost += 1;
    }
  }
  if (lost) problems.add(messages.lost.replace("COUNT", lost));
  return { html: body.innerHTML, notice: [...problems].join(" ") };
}
