// Changes to the page that leave alone what is already right.

export const byId = (id) => document.getElementById(id);

// A screen reader would read the same words again. And Chromium starts a new undo step whenever a node is removed.
export function setText(element, text) {
  const node = element.firstChild ?? element.appendChild(new Text());
  if (node.data !== text) node.data = text;
}

export const linkTo = ({ id }, textContent) => Object.assign(document.createElement("a"), { href: `#${id}`, textContent });

/** List the items' links in a note, or hide it if there are none. The same links stay, as one may have the focus. */
export function showLinks(note, items) {
  const [holder, links] = [note.querySelector("span"), items.map((item) => item.link())];
  const targets = (anchors) => [...anchors].map((link) => link.hash + link.textContent).join();
  if (targets(links) !== targets(holder.children)) holder.replaceChildren(...links);
  note.hidden = links.length === 0;
}
