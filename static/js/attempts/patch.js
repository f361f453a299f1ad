// Brings part of the page into line with a fresh copy, leaving alone whatever is the same, so that a field keeps its
// caret and its undo history. A `data-container` is matched by id and kept; its other children are kept or replaced whole.

const CONTAINER = "[data-container]";
// Each such child's HTML as the server sent it, before scripts changed it.
const sources = new WeakMap();

for (const child of document.querySelectorAll(`${CONTAINER} > :not(${CONTAINER})`)) sources.set(child, child.outerHTML);

export function patch(freshRoot) {
  const containers = new Map([...document.querySelectorAll(CONTAINER)].map((element) => [element.id, element]));

  function merge(fresh) {
    const container = containers.get(fresh.id) ?? fresh.cloneNode();
    const unused = new Set(container.children);
    const children = [...fresh.children].map((child) => {
      if (child.matches(CONTAINER)) return merge(child);
      const source = child.outerHTML;
      const kept = [...unused].find((old) => sources.get(old) === source) ?? child;
      unused.delete(kept);
      sources.set(kept, source);
      return kept;
    });
    Object.assign(container.dataset, fresh.dataset);
    arrange(container, children);
    return container;
  }

  merge(document.importNode(freshRoot, true));
}

// Moving a field takes the caret out of it, so the others move around the child that has the focus.
function arrange(container, children) {
  for (const child of [...container.children]) if (!children.includes(child)) child.remove();
  let next = container.firstElementChild;
  for (const child of children) {
    const staysPut = child === next || (child.parentNode === container && child.contains(document.activeElement));
    if (staysPut) next = child.nextElementSibling;
    else container.insertBefore(child, next);
  }
}
