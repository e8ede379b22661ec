// What the referee has to show about the piece under the pointer. A board's `data-hint` is where
// to ask, and changes with the position.

import { ask, latestOnly } from "./dom.js";

let pointer = null;
let known = { url: null, svg: "" };

function target() {
  const under = pointer && document.elementFromPoint(pointer.clientX, pointer.clientY);
  const piece = under?.closest(".stone, .piece");
  const board = piece?.closest("[data-hint]");
  if (!board) return {};
  const place = piece.dataset.cell ?? piece.dataset.point;
  return { board, url: `${board.dataset.hint}&at=${encodeURIComponent(place)}` };
}

function draw() {
  const { board, url } = target();
  document.querySelector(".board .hint")?.remove();
  if (url === known.url) board.querySelector("svg").insertAdjacentHTML("beforeend", known.svg);
}

const learn = latestOnly(async () => {
  const { url } = target();
  if (!url || url === known.url) return;
  known = { url, svg: await ask(url).catch(() => "") };
  draw();
});

/** Call this when a board has changed. */
export function refreshHint() {
  draw();
  learn();
}

for (const type of ["pointerover", "pointerdown"]) {
  document.addEventListener(type, (event) => {
    pointer = event;
    refreshHint();
  });
}
