// What both widgets need: elements, requests to the kernel, keys and swipes.

const PATIENCE_MS = 2000;
const STILL_DELAY_MS = 400;
const LEAST_SWIPE_PX = 24;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const div = (className, ...children) => element("div", { className }, ...children);

function button(text, title, action) {
  const made = element("button", { type: "button", title, ariaLabel: /\w/.test(text) ? null : title }, text);
  made.onclick = () => made.ariaDisabled === "true" || action();
  return made;
}

// A button that is really disabled drops the focus, and the next keys would be Jupyter's.
function enable(control, enabled) {
  control.ariaDisabled = String(!enabled);
}

function icon(path) {
  const made = element("span", { className: "tk-icon" });
  made.innerHTML = `<svg viewBox="0 0 16 16"><path d="${path}"/></svg>`;
  return made;
}

function iconButton(path, title, action) {
  const made = button("", title, action);
  made.append(icon(path));
  return made;
}

// One view of a widget. `keys` maps the lower-case name of a key to its action.
class View {
  constructor(model, el, name, keyHelp) {
    this.model = model;
    this.keys = {};
    this.waiting = new Map();
    this.closing = new AbortController();
    this.root = element("div", { className: "tk-widget", tabIndex: 0, role: "application", ariaLabel: name });
    this.note = element("div", { className: "tk-note", role: "status" });
    this.help = div("tk-help", div("tk-unfocused", "Click the board to use the keys."), div("tk-focused", keyHelp));
    const still = `[data-still="${model.get("still")}"]`;
    const hideStill = `${still} { display: none } .jp-OutputArea-child:has(> * > ${still}) { display: none }`;
    el.append(element("style", {}, hideStill), this.root);

    // On the window and on the way down, so that this comes before any listener of Jupyter's.
    window.addEventListener("keydown", (event) => this.pressed(event), { capture: true, signal: this.closing.signal });
    // After a click the space bar should not press the same button again.
    this.root.addEventListener("click", (event) => event.detail && event.target.closest("button") && this.focus());
    model.on("change:note", () => this.showNote());
    model.on("change:answered", () => this.settle(model.get("answered")));
    this.showNote();
  }

  // Calls `draw` now and after each change, and returns the function that closes the view.
  start(draw) {
    draw(this.model.get("shown"), false);
    this.model.on("change:shown", () => {
      draw(this.model.get("shown"), true);
      clearTimeout(this.stillTimer);
      this.stillTimer = setTimeout(() => this.ask("renew_still"), STILL_DELAY_MS);
    });
    return () => {
      clearTimeout(this.stillTimer);
      this.closing.abort();
    };
  }

  focus() {
    this.root.focus({ preventScroll: true });
  }

  // Resolves when the kernel has answered, and its changes are in the model.
  ask(action, ...values) {
    const id = Math.random().toString(36);
    const timer = setTimeout(() => {
      this.note.textContent = "Waiting for the kernel. If it was restarted, run this cell again.";
    }, PATIENCE_MS);
    this.model.send({ id, action, arguments: values });
    return new Promise((resolve) => this.waiting.set(id, { timer, resolve }));
  }

  // Answers come in order, so this one settles all earlier requests too.
  settle(answered) {
    if (!this.waiting.has(answered)) return;
    for (const [id, { timer, resolve }] of this.waiting) {
      clearTimeout(timer);
      resolve();
      this.waiting.delete(id);
      if (id === answered) break;
    }
    this.showNote();
  }

  showNote() {
    const { text = "", error = false } = this.model.get("note");
    this.note.textContent = text;
    this.note.classList.toggle("tk-error", error);
  }

  // Jupyter keeps only Tab, Shift+Enter and the keys with Ctrl, Alt or Cmd, such as the one that saves.
  pressed(event) {
    const path = event.composedPath();
    const key = event.key?.toLowerCase();
    const jupyters = event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && key === "enter");
    if (!path.includes(this.root) || jupyters || key === "tab" || /^f\d+$/.test(key)) return;
    event.stopPropagation();
    const [target] = path;
    if (key === "escape") {
      this.root.blur();
      this.root.parentElement.closest("[tabindex]")?.focus({ preventScroll: true });
    } else if (target.type === "text") {
      if (key === "enter" && !event.isComposing) target.dispatchEvent(new Event("enter"));
    } else if (!(target.matches("select") || (target.matches("button, [type=checkbox]") && [" ", "enter"].includes(key)))) {
      event.preventDefault();
      this.keys[key]?.();
    }
  }

  // A finger or a mouse. `swiped` gets the way that it went, as a vector of length 1.
  onSwipe(area, swiped) {
    let start = null;
    area.ondragstart = () => false;
    area.onpointerdown = (event) => {
      if (event.button || !event.isPrimary) return;
      start = event;
      area.setPointerCapture(event.pointerId);
      this.focus();
    };
    area.onpointerup = (event) => {
      if (event.pointerId !== start?.pointerId) return;
      const [x, y] = [event.clientX - start.clientX, event.clientY - start.clientY];
      const length = Math.hypot(x, y);
      start = null;
      if (length >= LEAST_SWIPE_PX) swiped(x / length, y / length);
    };
  }
}
