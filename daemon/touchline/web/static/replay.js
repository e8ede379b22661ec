// Stepping through a stored game. The server draws each position.

import { ask, complain, latestOnly, morph } from "./dom.js";
import { refreshHint } from "./hints.js";

const game = document.querySelector("[data-replay]").dataset.replay;
const board = document.querySelector(".board");
const slider = document.querySelector(".transport input");
const counter = document.querySelector(".transport output");
const moves = document.querySelector("ol.moves");

const STEPS = {
  Home: -Infinity,
  ArrowLeft: -1,
  ArrowRight: 1,
  End: Infinity,
};

function mark(move) {
  counter.value = move;
  board.dataset.hint = `${game}/hint?move=${move}`;
  moves.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const link = moves.querySelector(`[data-move="${move}"]`);
  link?.setAttribute("aria-current", "step");
  // scrollIntoView would move the page too.
  moves.scrollTop = link ? link.offsetTop - (moves.clientHeight - link.offsetHeight) / 2 : 0;
  refreshHint();
}

const show = latestOnly(async (move) => {
  try {
    morph(board, await ask(`${game}/board?move=${move}`));
  } catch (error) {
    return complain(error.message);
  }
  complain();
  mark(move);
  if (move === slider.valueAsNumber) history.replaceState(null, "", `?move=${move}`);
});

function go(move) {
  slider.value = Math.max(0, Math.min(move, slider.max));
  show(slider.valueAsNumber);
}

slider.addEventListener("input", () => go(slider.valueAsNumber));

document.addEventListener("keydown", (event) => {
  if (!(event.key in STEPS) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(slider.valueAsNumber + STEPS[event.key]);
});

document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-go], [data-move]");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { go: key, move } = control.dataset;
  go(key ? slider.valueAsNumber + STEPS[key] : Number(move));
});

mark(slider.valueAsNumber);
