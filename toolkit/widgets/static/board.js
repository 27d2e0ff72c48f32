// A board whose tiles slide. It draws what tiles.py describes, and knows no rule. One em is one cell.

const SLIDE_MS = 110;
const POP_MS = 130;
const BORDER = 0.05; // of the empty board's picture

class Board {
  constructor({ image, width, height, hexagonal, cell, large }) {
    this.el = element("div", { className: "tk-board", role: "img" });
    this.el.classList.toggle("tk-hexagonal", hexagonal);
    this.el.classList.toggle("tk-large", large);
    Object.assign(this.el.style, {
      backgroundImage: `url("${image}")`,
      fontSize: `${cell}px`,
      width: `${width + 2 * BORDER}em`,
      height: `${height + 2 * BORDER}em`,
    });
  }

  // A new board cuts the last slide short, so the picture never lags behind the keys.
  draw({ tiles, paths, styles, text }, animated) {
    const tile = ({ at: [x, y], rank, spawned }) => {
      const style = styles[rank];
      const made = div(spawned ? "tk-tile tk-spawned" : "tk-tile", element("span", {}, style.text));
      made.style.cssText = `left: ${x + 0.5 + BORDER}em; top: ${y + 0.5 + BORDER}em;
        --face: ${style.face}; --edge: ${style.edge}; --size: ${style.size}em; color: ${style.ink}`;
      return made;
    };
    const settled = tiles.map(tile);
    clearTimeout(this.timer);
    this.el.ariaLabel = text;
    if (!animated || !paths.length || matchMedia("(prefers-reduced-motion: reduce)").matches) {
      this.el.replaceChildren(...settled);
      return;
    }
    const moving = paths.map(tile);
    this.el.replaceChildren(...moving);
    const arrivals = {};
    paths.forEach(({ at, to }, place) => {
      arrivals[to] = (arrivals[to] ?? 0) + 1;
      const translate = ["0em 0em", `${to[0] - at[0]}em ${to[1] - at[1]}em`];
      moving[place].animate({ translate }, { duration: SLIDE_MS, easing: "ease-in-out", fill: "forwards" });
    });
    this.timer = setTimeout(() => {
      this.el.replaceChildren(...settled);
      tiles.forEach(({ at }, place) => {
        if (arrivals[at] !== 1) settled[place].animate({ scale: arrivals[at] ? [1, 1.15, 1] : [0.2, 1] }, POP_MS);
      });
    }, SLIDE_MS);
  }
}
