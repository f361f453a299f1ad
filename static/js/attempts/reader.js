// On a narrow screen, a question's material is laid over the page, which stays as it is underneath.

const reader = document.getElementById("reader");
const text = reader.querySelector("div");
let material, copied, opener;

/** Copy the material again only if it is another or has been edited, so that the student keeps their place in it. */
export function refreshReader() {
  if (!material?.isConnected) return close();
  if (material.firstElementChild === copied) return;
  copied = material.firstElementChild;
  text.replaceChildren(copied.cloneNode(true));
  text.scrollTop = 0;
}

function open(button) {
  material = button.closest(".with-material").querySelector(".material");
  opener = button;
  refreshReader();
  measure();
  reader.classList.add("open");
  if (document.activeElement === button) text.focus({ preventScroll: true });
}

function close() {
  if (reader.contains(document.activeElement)) opener.focus({ preventScroll: true });
  reader.classList.remove("open");
}

reader.addEventListener("mousedown", (event) => event.preventDefault());
document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-read]")) open(target.closest("[data-read]"));
  if (target.closest("[data-close-reader], .exam-bar a, [data-ask-to-submit]")) close();
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && close());
document.addEventListener("focusin", ({ target }) => reader.contains(target) || close());
document.addEventListener("input", close);

// A phone's keyboard covers part of the page without resizing it. The style sheet keeps to the part that can be seen.
function measure() {
  const bar = document.querySelector(".exam-bar");
  const sizes = {
    "--bar-height": bar?.offsetHeight ?? 0,
    "--bar-bottom": bar?.getBoundingClientRect().bottom ?? 0,
    "--visible-top": visualViewport.offsetTop,
    "--visible-height": visualViewport.height,
  };
  for (const [name, size] of Object.entries(sizes)) document.documentElement.style.setProperty(name, `${size}px`);
}

new ResizeObserver(measure).observe(document.querySelector(".exam-bar"));
for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, measure);
document.addEventListener("scroll", () => reader.matches(".open") && measure());
