// The playground's controls.

const ARROWS = {
  L: "M1 8l7-6v4h7v4H8v4z",
  U: "M8 1l6 7h-4v7H6V8H2z",
  D: "M8 15l6-7h-4V1H6v7H2z",
  R: "M15 8L8 2v4H1v4h7v4z",
};
const LEAST_ALIGNMENT = 0.7; // the cosine between a swipe and its slide

function render({ model, el }) {
  const { board: empty, slides, advised, help } = model.get("setup");
  const view = new View(model, el, "playground", help);
  const board = new Board(empty);

  const arrows = slides.map(({ way, name, keys }) => {
    const slide = () => view.ask("slide", way);
    for (const key of keys) view.keys[key] = slide;
    return way in ARROWS ? iconButton(ARROWS[way], `slide ${name}`, slide) : button(name, `slide ${name}`, slide);
  });
  view.onSwipe(board.el, (x, y) => {
    const alignments = slides.map(({ heading }) => (heading ? heading[0] * x + heading[1] * y : 0));
    const best = Math.max(...alignments);
    if (best > LEAST_ALIGNMENT) view.ask("slide", slides[alignments.indexOf(best)].way);
  });
  view.keys.u = view.keys.backspace = () => view.ask("undo");
  const undo = button("Undo", "take back the last move, or New", view.keys.u);
  const restart = button("New", "start another game", () => view.ask("new_game"));

  const file = element("input", { type: "text", value: "game.txt", ariaLabel: "the file's name" });
  const save = button("Save", "save the record", () => view.ask("save", file.value, false));
  const replace = button("Replace it", "replace the file", () => view.ask("save", model.get("note").taken, true));
  const offerToReplace = () => {
    if (replace.matches(":focus")) view.focus();
    replace.hidden = !model.get("note").taken;
  };
  model.on("change:note", offerToReplace);
  offerToReplace();
  file.addEventListener("enter", () => {
    save.click();
    view.focus();
  });

  const best = button("Best", "play an optimal slide", () => view.ask("slide_best"));
  const advise = element("input", { type: "checkbox", onchange: () => view.ask("advise", advise.checked) });
  const [status, advice] = [div("tk-status"), div("tk-panel")];
  const controls = div(
    "tk-column",
    div("tk-row", ...arrows),
    div("tk-row", undo, restart, file, save),
    view.help,
    ...(advised ? [div("tk-row", best, element("label", {}, advise, "show the optimal slide")), advice] : []),
    div("tk-row", view.note, replace),
  );
  view.root.append(div("tk-sides", div("tk-column", div("tk-scroll", board.el), status), controls));

  let drawn = null;
  return view.start((shown, changed) => {
    if (shown.turn !== drawn) board.draw(shown.board, changed);
    drawn = shown.turn;
    status.innerHTML = shown.status;
    advice.innerHTML = shown.advice;
    advise.checked = shown.advising;
    enable(undo, shown.can_undo);
    enable(best, shown.best.length > 0);
    slides.forEach(({ way }, place) => {
      enable(arrows[place], shown.legal.includes(way));
      arrows[place].classList.toggle("tk-best", shown.advising && shown.best.includes(way));
    });
  });
}

export default { render };
