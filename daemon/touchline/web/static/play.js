// A person's game. This and the games' own scripts turn gestures into moves, and judge none.

import { ask, complain, morph } from "./dom.js";
import { refreshHint } from "./hints.js";

const RETRY_MS = 2000;

const stage = document.querySelector("[data-table]");
const url = stage.dataset.table;
let view = { version: 0, mover: null };

/** What a game's script is given. It returns a function, which is called at each new position. */
const table = {
  board: stage.querySelector(".board"),
  panel: stage.querySelector(".turn"),

  /** Who the person is, if it is their turn. */
  get mover() {
    return view.mover;
  },

  async play(move) {
    try {
      show(JSON.parse(await ask(`${url}/move`, { move })));
      return true;
    } catch (error) {
      complain(error.message);
      return false;
    }
  },

  /** Why the referee would refuse this move; empty if it would not. */
  check(move) {
    return ask(`${url}/check?draft=${encodeURIComponent(move)}`).catch((error) => error.message);
  },

  /** Show the board as it would be after a move, without making it. Throws if it is refused. */
  async draft(move) {
    const { version } = view;
    const svg = await ask(`${url}/board?draft=${encodeURIComponent(move)}`);
    if (version === view.version) draw(svg, move);
  },
};

function draw(svg, draft = "") {
  morph(table.board, svg);
  table.board.classList.toggle("drafted", draft !== "");
  table.board.dataset.hint = `${url}/hint?turn=${view.version}&draft=${encodeURIComponent(draft)}`;
  complain();
  refreshHint();
}

function show(next) {
  if (next.version <= view.version) return;
  view = next;
  stage.dataset.mover = view.mover ?? "";
  table.panel.innerHTML = view.panel;
  draw(view.board);
  reset?.();
}

async function follow() {
  while (!view.closed) {
    try {
      show(JSON.parse(await ask(`${url}/view?after=${view.version}`)));
    } catch (error) {
      complain(error.message);
      if (error.status === 404) return;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

stage.addEventListener("click", ({ target }) => {
  const move = target.closest("button")?.dataset.move;
  if (move && (move !== "resign" || confirm("Resign this game?"))) table.play(move);
});

stage.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (await table.play((form.dataset.prefix ?? "") + form.elements.move.value)) form.reset();
});

const hands = stage.dataset.hands && (await import(`./games/${stage.dataset.hands}.js`));
const reset = hands ? hands.default(table) : null;
follow();
