// Drafting a turn of Belt. Each relocation is put to the referee, who draws the board after it;
// nothing is played until the turn is ended.

import { complain, latestOnly, shape } from "../dom.js";

export default function takeHold(table) {
  const { board, panel } = table;
  let relocations = [];
  let held = null; // the centre of the piece in hand
  let pointer = null;
  let steps = Promise.resolve();

  const turnWith = (relocation) => [...relocations, relocation].join(";");

  /** The spot that an event points at, in the notation and in the picture. */
  function spotOf({ clientX, clientY }) {
    const square = board.querySelector("rect.board");
    const box = square.getBoundingClientRect();
    const [u, v] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
    if (!(u >= 0 && u <= 1 && v >= 0 && v <= 1)) return null;
    const size = board.querySelector("svg").dataset.size;
    const { width } = square.getBBox();
    const point = [u * size, (1 - v) * size].map((n) => Number(n.toFixed(2))).join(",");
    return { point, cx: u * width, cy: v * width, r: width / size / 2 };
  }

  function pieceAt({ clientX, clientY }) {
    return document.elementFromPoint(clientX, clientY)?.closest(".piece")?.dataset.point;
  }

  function hidePreview() {
    pointer = null;
    board.querySelector(".preview")?.remove();
  }

  const preview = latestOnly(async () => {
    const spot = pointer && table.mover && (held || !pieceAt(pointer)) && spotOf(pointer);
    if (!spot) return hidePreview();
    const { point, cx, cy, r } = spot;
    const refusal = await table.check(turnWith(`${held ?? "off"}>${point}`));
    if (!pointer) return;
    const mark = refusal ? "M-.4-.4.4.4M-.4.4.4-.4" : "M-.45 0-.1.35.45-.35"; // a cross, or a tick
    const ghost = shape("g", {
      class: `preview ${refusal ? "refused" : "free"}`,
      transform: `translate(${cx} ${cy}) scale(${r})`,
    });
    ghost.append(shape("circle", { class: `ghost ${table.mover}`, r: 1 }));
    ghost.append(shape("path", { d: mark }));
    board.querySelector(".preview")?.remove();
    board.querySelector("svg").append(ghost);
    complain(refusal);
  });

  function update() {
    hidePreview();
    board.querySelector(".held")?.classList.remove("held");
    board.querySelector(`.piece[data-point="${held}"]`)?.classList.add("held");
    if (!table.mover) return;
    for (const part of panel.querySelectorAll("[data-when]")) {
      part.hidden = (part.dataset.when === "holding") !== (held !== null);
    }
    const draft = held ? turnWith(`${held}>…`) : relocations.join(";");
    panel.querySelector(".draft code").textContent = draft;
    panel.querySelector("[data-act=finish]").disabled = !relocations.length || held !== null;
    panel.querySelector("[data-act=back]").disabled = !relocations.length && held === null;
    panel.querySelector("[data-move]").hidden = relocations.length > 0 || held !== null;
  }

  async function redraft(next) {
    await table.draft(next.join(";"));
    [relocations, held] = [next, null];
  }

  const putAt = (place) => redraft([...relocations, `${held ?? "off"}>${place}`]);

  async function pickUp(piece) {
    const refusal = await table.check(turnWith(`${piece}>off`));
    if (!refusal) held = piece;
    complain(refusal);
  }

  const actions = {
    replace: () => putAt(held),
    remove: () => putAt("off"),
    back: () => redraft(held ? relocations : relocations.slice(0, -1)),
    finish: () => table.play(relocations.join(";")),
    point(event) {
      const [piece, spot] = [pieceAt(event), spotOf(event)];
      if (piece && !held) return pickUp(piece);
      if (spot) return putAt(spot.point);
    },
  };

  // One after another, so that a quick second click sees the board that the first one left.
  function act(name, event) {
    hidePreview();
    steps = steps
      .then(() => table.mover && actions[name](event))
      .catch((error) => complain(error.message))
      .then(update);
  }

  for (const type of ["pointerdown", "pointermove"]) {
    board.addEventListener(type, (event) => {
      pointer = event;
      preview();
    });
  }
  board.addEventListener("pointerleave", hidePreview);
  board.addEventListener("pointerup", (event) => event.button === 0 && act("point", event));
  panel.addEventListener("click", ({ target }) => target.dataset.act && act(target.dataset.act));

  return () => {
    [relocations, held] = [[], null];
    update();
  };
}
