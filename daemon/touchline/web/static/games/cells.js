// Placing a stone on a `data-cell`: a click, or two taps, since a finger is wider than a cell.

import { complain, shape } from "../dom.js";

export default function takeGestures(table) {
  const { board } = table;
  let aimed = null;
  let touched = false;

  /** The empty cell under the pointer. Pointing at a stone asks for its lifelines instead. */
  function cellOf({ target }) {
    const cell = target.closest("[data-cell]")?.dataset.cell;
    return cell && !board.querySelector(`.stone[data-cell="${cell}"]`) ? cell : null;
  }

  /** The controls ask for a stone, or list this cell among the legal moves. */
  const isWanted = (cell) => table.controls.querySelector(`[data-placing], [value="${cell}"]`);

  function aim(cell) {
    aimed = cell && table.mover && isWanted(cell) ? cell : null;
    board.querySelector(".ghost")?.remove();
    if (!aimed) return;
    const { x, y, width, height } = board.querySelector(`[data-cell="${cell}"]`).getBBox();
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
    touched = event.pointerType === "touch";
  });
  // Only clicks act, and a swipe makes none: it scrolls.
  board.addEventListener("click", (event) => {
    const cell = cellOf(event);
    const sure = touched ? cell === aimed : event.detail <= 1;
    complain();
    aim(cell);
    if (aimed && sure) table.play(aimed);
  });

  return () => aim(null);
}
