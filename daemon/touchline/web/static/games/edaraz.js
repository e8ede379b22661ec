// Placing a stone: a click, or two taps, since a finger is wider than a cell.

import { complain, shape } from "../dom.js";

export default function takeHold(table) {
  const { board } = table;
  let aimed = null;
  let confirmed = false;

  const cellOf = (event) => event.target.closest("[data-cell]")?.dataset.cell ?? null;

  function aim(cell) {
    aimed = cell;
    board.querySelector(".ghost")?.remove();
    if (!cell || !table.mover || board.querySelector(`.stone[data-cell="${cell}"]`)) return;
    const { x, y, width, height } = board.querySelector(`.cell[data-cell="${cell}"]`).getBBox();
    const disc = { cx: x + width / 2, cy: y + height / 2, r: 0.42 * width };
    board.querySelector("svg").append(shape("circle", { class: `ghost ${table.mover}`, ...disc }));
  }

  board.addEventListener("pointerover", (event) => {
    if (event.pointerType !== "touch") aim(cellOf(event));
  });
  board.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") aim(null);
  });
  board.addEventListener("pointerdown", (event) => {
    confirmed = event.pointerType !== "touch" || cellOf(event) === aimed;
    aim(cellOf(event));
    complain();
  });
  board.addEventListener("click", () => {
    if (aimed && confirmed && table.mover) table.play(aimed);
  });

  return () => aim(null);
}
