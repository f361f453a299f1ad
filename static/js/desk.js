// The keyboard and the scoring points of a mark form. Keys are read by position, while no text box has the focus,
// so they work with a Chinese input method switched on.
(() => {
  const POINT_KEYS = [..."QWERTYUIOP"];
  const PAUSE_MS = 1000;
  const DOUBLE_PRESS_MS = 400;
  const SUM_WAIT_MS = 5000;
  const currentForm = () => document.querySelector("form.marking");
  const ticksOf = (form) => [...form.querySelectorAll("[name=met]")];
  let typed = "";
  let typedAt = 0;
  let touched = false;
  let sentAt = -Infinity;
  let adding = null;

  function begin() {
    const form = currentForm();
    if (!form) return;
    typed = "";
    touched = false;
    ticksOf(form).slice(0, POINT_KEYS.length).forEach((tick, index) => {
      tick.dataset.key = `Key${POINT_KEYS[index]}`;
      Object.assign(tick.previousElementSibling, { textContent: POINT_KEYS[index], hidden: false });
    });
    recallMembers(form);
    form.focus({ preventScroll: true });
  }

  // Ticks are kept in the tab until the group is marked, so that they outlast Back, a reload and turning the page.
  const memberKey = (box) => `member:${box.value.split(" ")[0]}`;

  function recallMembers(form) {
    for (const box of form.querySelectorAll("[name=members]")) {
      box.checked = JSON.parse(sessionStorage.getItem(memberKey(box))) ?? box.checked;
    }
    countMembers(form);
  }

  function countMembers(form) {
    const count = form.querySelector("[data-ticked-count]");
    const ticked = [...form.querySelectorAll("[name=members]:checked")];
    if (count) count.textContent = ticked.reduce((n, box) => n + Number(box.dataset.copies), 0);
  }

  // The second half of a double click or a double Enter would land on the next answer, unread.
  const justSent = (event) => event.timeStamp - sentAt < DOUBLE_PRESS_MS;

  // As much of the answer and its mark as the window holds, from the top.
  function showSheet(form) {
    form.querySelector(".mark-bar")?.scrollIntoView({ block: "nearest", behavior: "instant" });
    if (form.getBoundingClientRect().top < 0) form.scrollIntoView({ behavior: "instant" });
  }

  function showMark(form, mark) {
    form.elements.points.value = mark;
    form.elements.points.classList.add("edited");
    form.elements.points.scrollIntoView({ block: "nearest", behavior: "instant" });
    sentAt = -Infinity;
    typedAt = Date.now();
    touched = true;
  }

  function typeDigit(form, digit) {
    // A mark that is too high is kept, to be refused. Only after a pause does such a digit start a new one.
    const longer = typed + digit;
    const fits = Number(longer) <= Number(form.dataset.maximum) && !/\.\d{3}|^0\d/.test(longer);
    typed = fits || Date.now() - typedAt < PAUSE_MS ? longer : digit;
    showMark(form, typed);
  }

  function addHalf(form) {
    const whole = Math.floor(Number(form.elements.points.value)) || 0;
    const half = whole + 0.5 <= Number(form.dataset.maximum);
    typed = `${whole}.`;
    showMark(form, half ? `${whole}.5` : whole);
  }

  function addUpTicks(form) {
    const ticks = ticksOf(form);
    const ticked = ticks.filter((tick) => tick.checked);
    form.elements.ticked.value = "1";
    typed = "";
    if (form.dataset.sumUrl) askForSum(form, ticked.map((tick) => `&met=${ticks.indexOf(tick)}`).join(""));
    else showMark(form, Number(ticked.reduce((sum, tick) => sum + Number(tick.dataset.weight), 0).toFixed(2)));
  }

  // Only the server knows what counts under a rubric's limits. If it cannot be asked, the mark is left to be typed.
  function askForSum(form, query) {
    showMark(form, "");
    const asked = (adding = fetch(form.dataset.sumUrl + query, { redirect: "error", signal: AbortSignal.timeout(SUM_WAIT_MS) })
      .then((response) => (response.ok ? response.text() : ""))
      .catch(() => "")
      .then((sum) => {
        if (adding !== asked) return;
        adding = null;
        form.elements.points.value ||= sum;
      }));
  }

  function useComment(form, text) {
    const box = form.elements.comment;
    if (!box.value.includes(text)) box.value = [box.value.trim(), text].filter(Boolean).join(" ");
    touched = true;
  }

  function save(form) {
    const button = form.querySelector("[data-save]");
    typed = "";
    if (button) form.requestSubmit(button);
  }

  // Each point offers the selected words or, once the teacher ticks a point that the machine missed, its suggestion.
  function offerWordings(form) {
    const selection = getSelection();
    const text = form.querySelector(".evidence-text");
    const within = text?.contains(selection.anchorNode) && text.contains(selection.focusNode);
    const selected = within ? selection.toString().trim() : "";
    for (const button of form.querySelectorAll("[data-accept]")) {
      const tick = button.closest("li").querySelector("[name=met]");
      const wording = selected || (tick.checked && !tick.defaultChecked ? button.dataset.suggestion : "");
      button.querySelector("q").textContent = wording;
      button.parentElement.hidden = !wording;
    }
    touched ||= Boolean(selected);
  }

  function acceptWording(form, button) {
    const tick = button.closest("li").querySelector("[name=met]");
    const values = { point: tick.value, wording: button.querySelector("q").textContent };
    htmx.ajax("POST", button.dataset.accept, { source: button, target: button.parentElement, swap: "outerHTML", values });
    getSelection().removeAllRanges();
    if (!tick.checked) tick.click();
  }

  function pressed(form, event) {
    const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    const control = event.code && form.querySelector(`[data-key="${event.code}"]`);
    if (control?.matches("textarea")) control.focus();
    else if (control) control.click();
    else if (!form.elements.points) return false;
    else if (digit && event.shiftKey) form.querySelector(`[data-comment-key="${digit}"]`)?.click();
    else if (digit) typeDigit(form, digit);
    else if (["Period", "NumpadDecimal"].includes(event.code)) addHalf(form);
    else if (event.code === "Backspace") showMark(form, (typed = ""));
    else if (event.code === "KeyF") (typed = ""), showMark(form, form.dataset.maximum);
    else return false;
    return true;
  }

  document.addEventListener("keydown", (event) => {
    const form = currentForm();
    // Safari ends a composition before the Enter that ended it, and tells only by the key code.
    const inBox = event.target.matches("textarea, input:not([type=checkbox])");
    if (!form || event.isComposing || (inBox && event.keyCode === 229)) return;
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("[data-own-keys] details[open]")) return;
    const enter = event.key === "Enter" && !event.shiftKey && !event.target.matches("a, button, summary");
    if (inBox && event.key === "Escape") form.focus({ preventScroll: true });
    if (inBox && !enter) return;
    // A key that is held down, or pressed before the next answer is there, must not mark an answer unread.
    if (event.repeat || form.classList.contains("htmx-request") || (event.key === "Enter" && justSent(event))) {
      if (event.key === "Enter") event.preventDefault();
    } else if (enter) {
      event.preventDefault();
      save(form);
    } else if (pressed(form, event)) {
      event.preventDefault();
    }
  });

  document.addEventListener("input", ({ target }) => {
    const form = currentForm();
    if (!form?.contains(target)) return;
    touched = true;
    sentAt = -Infinity;
    if (target.name === "points") {
      typed = "";
    } else if (target.name === "met") {
      addUpTicks(form);
      offerWordings(form);
    } else if (target.name === "members") {
      sessionStorage.setItem(memberKey(target), target.checked);
      countMembers(form);
    }
  });

  // These two capture, so that they come before htmx.
  document.addEventListener("click", (event) => {
    if (event.detail && justSent(event) && currentForm()?.contains(event.target)) stop(event);
  }, true);

  document.addEventListener("submit", (event) => {
    const form = currentForm();
    if (event.target !== form) return;
    if (adding) {
      stop(event);
      adding.then(() => form.elements.points.value && setTimeout(() => form.requestSubmit(event.submitter)));
      return;
    }
    const question = event.submitter?.dataset.ask;
    if (question && !confirm(question)) stop(event);
    else sentAt = performance.now();
  }, true);

  document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
    if (target === currentForm() && !detail.successful) sentAt = -Infinity;
  });

  function stop(event) {
    event.preventDefault();
    event.stopPropagation();
  }

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-comment], [data-accept], .asked summary");
    const form = currentForm();
    if (!button || !form) return;
    if (button.dataset.accept) acceptWording(form, button);
    else if (button.dataset.comment) useComment(form, button.dataset.comment);
    form.focus({ preventScroll: true });
  });

  // Pressing the button must not clear the selection that it is about.
  document.addEventListener("mousedown", (event) => event.target.closest("[data-accept]") && event.preventDefault());
  document.addEventListener("selectionchange", () => currentForm() && offerWordings(currentForm()));
  document.addEventListener("focusin", ({ target }) => target.name === "points" && target.select());

  document.addEventListener("mouseover", ({ target }) => {
    const point = target.closest(".evidence-points [data-point]")?.dataset.point;
    for (const words of document.querySelectorAll(".evidence mark, .handwriting mark")) {
      words.classList.toggle("lit", words.dataset.point === point);
    }
  });

  // A grade that arrives late is shown, unless the teacher has begun on the answer.
  for (const moment of ["htmx:beforeRequest", "htmx:beforeSwap"]) {
    document.addEventListener(moment, (event) => {
      const busy = touched || document.activeElement.matches("textarea, input");
      if (busy && event.detail.requestConfig.elt.matches("[data-unless-touched]")) event.preventDefault();
    });
  }

  document.addEventListener("htmx:afterSettle", ({ target }) => {
    if (!target.matches("#turn, form.marking")) return;
    begin();
    showSheet(currentForm());
    htmx.trigger(document.body, "turned");
  });

  // The material keeps its scroll position from one answer, tab or part to the next.
  const passage = document.querySelector(".passage");
  if (passage) {
    const key = `material:${passage.dataset.material}`;
    addEventListener("pageshow", () => (passage.scrollTop = Number(sessionStorage.getItem(key))));
    addEventListener("pagehide", () => sessionStorage.setItem(key, passage.scrollTop));
  }

  begin();
})();
