// A person's game. This and the games' own scripts turn gestures into moves, and judge none.

import { complain, morph } from "./dom.js";
import { refreshHint } from "./hints.js";
import { showClocks } from "./play-clocks.js";
import { connect } from "./play-connection.js";
import { confirmed } from "./play-dialog.js";

const LOOPBACK = /^(localhost|127\.[0-9.]+|\[::1\])$/;

const stage = document.querySelector("[data-table]");
const url = stage.dataset.table;
const title = document.title;
const { request, follow } = connect(url, show, stage.querySelector(".connection"));
let view = { version: 0, moves: null, mover: null };

const askAbout = (route, move) => request(`${route}?draft=${encodeURIComponent(move)}`);

/** What a game's script is given. It returns a function, which is called at each new position. */
const table = {
  board: stage.querySelector(".board"),
  controls: stage.querySelector("[data-part=controls]"),

  /** Who the person is, if it is their turn. */
  get mover() {
    return view.mover;
  },

  /** Make a move, after the question that its button asks, if any. Returns whether it was made. */
  async play(move) {
    const { moves } = view;
    const button = stage.querySelector(`[data-move="${CSS.escape(move)}" i]:enabled`);
    if (button && !(await confirmed(button))) return false;
    try {
      const answer = await request("move", { move, moves });
      if (answer) show(JSON.parse(answer));
      return Boolean(answer);
    } catch (error) {
      complain((view.mover && (await table.check(move))) || error.message);
      return false;
    }
  },

  /** Why the referee would refuse this move; nothing if it would not, or cannot be asked. */
  check: async (move) => (await askAbout("refusal", move).catch(() => "")) ?? "",

  /** Show the table as it would be after a move, without making it. Returns whether it could. */
  async draft(move) {
    const { moves } = view;
    const answer = await askAbout("draft", move);
    if (!answer || moves !== view.moves || !view.mover) return false;
    const { refusal, board, prompt } = JSON.parse(answer);
    if (refusal) {
      complain(refusal);
      return false;
    }
    draw(board, move);
    morph(stage.querySelector("[data-prompt]"), prompt);
    return true;
  },
};

function draw(svg, draft = "") {
  morph(table.board, svg);
  table.board.dataset.hint = `${url}/hint?turn=${view.moves}&draft=${encodeURIComponent(draft)}`;
  complain();
  refreshHint();
}

function show(next) {
  if (next.version < view.version) return;
  // A turn that is being drafted outlives any news that leaves the position as it was.
  const moved = next.moves !== view.moves || next.mover !== view.mover || !next.mover;
  view = next;
  stage.dataset.mover = view.mover ?? "";
  stage.classList.toggle("closed", view.closed);
  stage.classList.toggle("inviting", view.inviting);
  document.title = view.mover ? `● Your turn · ${title}` : title;
  const panel = document.createElement("template");
  panel.innerHTML = view.panel;
  for (const part of panel.content.children) {
    if (!moved && part.dataset.part === "controls") continue;
    morph(stage.querySelector(`[data-part=${part.dataset.part}]`), part.innerHTML);
  }
  showClocks(view.clocks);
  if (!moved) return;
  draw(view.board);
  startTurn?.();
}

async function post(button) {
  if (!(await confirmed(button))) return;
  try {
    await request(button.dataset.post, {});
  } catch (error) {
    complain(error.message);
  }
}

async function copy(button) {
  const field = button.parentElement.querySelector("input");
  field.select();
  // Only a page on localhost or under TLS has the clipboard. Elsewhere the link stays selected.
  await navigator.clipboard?.writeText(field.value).then(
    () => (button.textContent = "Copied"),
    () => {},
  );
}

stage.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  // By the second click of a double click, the button may have become another one.
  if (event.detail > 1) event.preventDefault();
  else if ("post" in button.dataset) post(button);
  else if ("move" in button.dataset) table.play(button.dataset.move);
  else if ("copy" in button.dataset) copy(button);
});

stage.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches(".typed")) return;
  event.preventDefault();
  const field = form.elements.move;
  const typed = field.value;
  const played = await table.play((form.dataset.prefix ?? "") + typed.trim());
  if (played && field.value === typed) form.reset();
  field.focus();
});

const invitation = stage.querySelector(".invite input");
if (invitation) {
  invitation.value = new URL(invitation.value, location).href;
  stage.querySelector(".invite .note").hidden = !LOOPBACK.test(location.hostname);
}

const gestures = stage.dataset.gestures && (await import(`./games/${stage.dataset.gestures}.js`));
const startTurn = gestures ? gestures.default(table) : null;
follow(() => view);
