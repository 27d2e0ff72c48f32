// The player's controls. A place is an index into the moves at which it stops.

const ICONS = {
  first: "M1 2h2v12H1zM9 2v12L3 8zM15 2v12L9 8z",
  back: "M3 2h2v12H3zM13 2v12L5 8z",
  on: "M11 2h2v12h-2zM3 2v12l8-6z",
  last: "M13 2h2v12h-2zM7 2v12l6-6zM1 2v12l6-6z",
  play: "M3 1v14l12-7z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
};

function render({ model, el }) {
  const { board: empty, last, interval, counts, verdict, mistakes } = model.get("setup");
  const view = new View(model, el, "player", "← → step, ↑ ↓ ten steps, space plays, Esc leaves.");
  const board = empty && new Board(empty);
  const place = () => model.get("shown").place;

  let playing = null; // stands for the current run, so that an earlier one ends
  const setPlaying = (run) => {
    playing = run;
    play.title = play.ariaLabel = run ? "pause" : "play";
    play.replaceChildren(icon(run ? ICONS.pause : ICONS.play));
  };
  const pause = () => playing && setPlaying(null);
  const playOrPause = async () => {
    if (playing) return pause();
    const run = Symbol();
    setPlaying(run);
    // Each step waits for the last one's answer, so a slow kernel gathers no backlog.
    for (let steps = place() === last ? -last : 1; playing === run && !view.closing.signal.aborted; steps = 1) {
      const rest = new Promise((resolve) => setTimeout(resolve, interval));
      await view.ask("step", steps);
      if (place() === last && playing === run) pause();
      await rest;
    }
  };
  const play = iconButton(ICONS.play, "play", playOrPause);

  const stepper = (steps, ...keys) => {
    const step = () => {
      pause();
      view.ask("step", steps);
    };
    for (const key of keys) view.keys[key] = step;
    return step;
  };
  const [back, on] = [stepper(-1, "arrowleft", "a", "pageup"), stepper(1, "arrowright", "d", "pagedown")];
  stepper(-10, "arrowup", "w");
  stepper(10, "arrowdown", "s");
  view.keys[" "] = playOrPause;

  // While the slider is dragged, only its latest place is asked for.
  const slider = element("input", { type: "range", min: 0, max: last, ariaLabel: "the place in the game" });
  let seeking = false;
  slider.oninput = async () => {
    pause();
    if (seeking) return;
    seeking = true;
    for (let asked = null; asked !== slider.valueAsNumber; ) {
      asked = slider.valueAsNumber;
      await view.ask("seek_place", asked);
    }
    seeking = false;
  };

  const number = element("input", { type: "text", className: "tk-number", onfocus: pause });
  let typing = false;
  number.oninput = () => (typing = true);
  number.onblur = async () => {
    if (!typing) return;
    typing = false;
    await view.ask("seek_typed", number.value);
    if (!typing) number.value = model.get("shown").move;
  };
  number.addEventListener("enter", () => view.focus());

  const options = [["the worst mistakes", ""], ...mistakes].map(([text, move]) => new Option(text, move));
  const menu = element("select", { ariaLabel: "the worst mistakes", onfocus: pause }, ...options);
  menu.onchange = () => {
    if (menu.value) view.ask("seek_typed", menu.value);
    view.focus();
  };

  const [summary, below, panel] = [div("tk-status"), div("tk-status"), div("tk-panel")];
  summary.innerHTML = verdict;
  const picture = div("tk-column tk-picture", ...(board ? [div("tk-scroll", board.el)] : []), below);
  view.onSwipe(board?.el ?? picture, (x) => Math.abs(x) > Math.SQRT1_2 && (x < 0 ? on : back)());
  const controls = div(
    "tk-row",
    iconButton(ICONS.first, "first move", stepper(-last, "home")),
    iconButton(ICONS.back, "one move back", back),
    iconButton(ICONS.on, "one move on", on),
    iconButton(ICONS.last, "last move", stepper(last, "end")),
    play,
    element("label", {}, counts, number),
    ...(mistakes.length ? [menu] : []),
  );
  // The controls stand above the picture, whose height changes with the hint.
  view.root.append(div("tk-column", summary, slider, controls, view.help, div("tk-sides", picture, panel), view.note));

  return view.start((shown, changed) => {
    board?.draw(shown.board, changed);
    below.innerHTML = shown.html;
    panel.innerHTML = shown.panel;
    if (!seeking) slider.value = shown.place;
    if (!typing && !(changed && number.matches(":focus"))) number.value = shown.move;
    menu.value = mistakes.some(([, move]) => move === shown.move) ? shown.move : "";
  });
}

export default { render };
