// Drafting a turn of Belt. Each relocation is put to the referee, who draws the board after it;
// nothing is played until the turn is ended.

import { complain, latestOnly, shape } from "../dom.js";

const DRAG_PIXELS = 8; // a press that moves less than this is a click
const TICK = "M-.45 0-.1.35.45-.35";
const CROSS = "M-.4-.4.4.4M-.4.4.4-.4";

export default function takeGestures(table) {
  const { board, controls } = table;
  let relocations = [];
  let held = null; // the centre of the piece in hand
  let press = null; // where the pointer went down, the piece there, and whether it has moved since
  let pointer = null;
  let steps = Promise.resolve();

  const turnWith = (relocation) => [...relocations, relocation].join(";");
  const pieceOn = (point) => board.querySelector(`.piece[data-point="${point}"]`);
  const button = (name) => controls.querySelector(`[data-act=${name}]`);

  // Where things are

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

  /** Whether the person may take the piece, going by the referee's drawing of it. */
  function looksMovable(point) {
    return Boolean(table.mover && pieceOn(point)?.matches(`.${table.mover}, .belted`));
  }

  // What is shown

  function hidePreview() {
    pointer = null;
    board.querySelector(".preview")?.remove();
  }

  const preview = latestOnly(async () => {
    const wanted = pointer && table.mover && relocations.length < 2 && (held || !pieceAt(pointer));
    const spot = wanted && spotOf(pointer);
    if (!spot) return hidePreview();
    const { point, cx, cy, r } = spot;
    const refusal = await table.check(turnWith(`${held ?? "off"}>${point}`));
    if (!pointer) return;
    const ghost = shape("g", {
      class: `preview ${refusal ? "refused" : "free"}`,
      transform: `translate(${cx} ${cy}) scale(${r})`,
    });
    ghost.append(shape("circle", { class: `ghost ${table.mover}`, r: 1 }));
    ghost.append(shape("path", { d: refusal ? CROSS : TICK }));
    board.querySelector(".preview")?.remove();
    board.querySelector("svg").append(ghost);
    complain(refusal);
  });

  // A button is only ever enabled or disabled, so none takes another's place under the pointer.
  function update() {
    hidePreview();
    board.querySelector(".held")?.classList.remove("held");
    pieceOn(held)?.classList.add("held");
    if (!table.mover) return;
    for (const prompt of controls.querySelectorAll("[data-when]")) {
      prompt.hidden = (prompt.dataset.when === "holding") !== (held !== null);
    }
    const untouched = !relocations.length && !held;
    button("finish").disabled = !relocations.length || held !== null;
    button("back").disabled = untouched;
    button("remove").disabled = !held;
    const turnOver = button("turn-over");
    if (turnOver) turnOver.disabled = !held || pieceOn(held).matches(`.${table.mover}`);
    const pass = controls.querySelector("[data-move]");
    pass.disabled = !untouched || "impossible" in pass.dataset;
  }

  // What is done

  async function redraft(next) {
    if (await table.draft(next.join(";"))) [relocations, held] = [next, null];
  }

  const putAt = (place) => redraft([...relocations, `${held ?? "off"}>${place}`]);

  async function pickUp(piece) {
    const refusal = await table.check(turnWith(`${piece}>off`));
    if (!refusal) held = piece;
    complain(refusal);
  }

  async function click(event) {
    const [piece, spot] = [pieceAt(event), spotOf(event)];
    if (piece && piece === held) held = null;
    else if (piece) await pickUp(piece);
    else if (spot) await putAt(spot.point);
  }

  /** A piece that is dropped off the board, or where it cannot lie, goes back to its place. */
  async function drop(event) {
    const spot = held && spotOf(event);
    try {
      if (spot) await putAt(spot.point);
    } finally {
      held = null;
    }
  }

  const buttons = {
    "turn-over": () => putAt(held),
    remove: () => putAt("off"),
    back: () => redraft(held ? relocations : relocations.slice(0, -1)),
    finish: () => relocations.length && table.play(relocations.join(";")),
  };

  // One after another, so that a quick second click sees the board that the first one left.
  function act(step) {
    hidePreview();
    steps = steps
      .then(() => table.mover && step())
      .catch((error) => complain(error.message))
      .then(update);
  }

  // Gestures

  // A finger scrolls the page, unless it lands on a piece that it can drag.
  board.addEventListener(
    "touchstart",
    (event) => {
      const { touches } = event;
      if (touches.length === 1 && looksMovable(pieceAt(touches[0]))) event.preventDefault();
    },
    { passive: false },
  );

  board.addEventListener("pointerdown", (event) => {
    const counts = event.button === 0 && event.isPrimary;
    press = counts ? { at: event, piece: pieceAt(event), moved: false, dragging: false } : null;
  });

  board.addEventListener("pointermove", (event) => {
    const { at, piece, moved } = press ?? {};
    if (at && !moved && Math.hypot(event.pageX - at.pageX, event.pageY - at.pageY) > DRAG_PIXELS) {
      press.moved = true;
      press.dragging = Boolean(piece) && (event.pointerType !== "touch" || looksMovable(piece));
      if (press.dragging) {
        board.setPointerCapture(event.pointerId);
        act(() => ((held = null), pickUp(piece)));
      }
    }
    if (event.pointerType === "touch" && !press?.dragging) return;
    pointer = event;
    preview();
  });

  board.addEventListener("pointerup", (event) => {
    if (press?.dragging) act(() => drop(event));
    else if (press && !press.moved) act(() => click(event));
    press = null;
  });

  board.addEventListener("pointercancel", () => {
    if (press?.dragging) act(() => (held = null));
    press = null;
  });

  board.addEventListener("pointerleave", () => {
    press = null;
    hidePreview();
  });

  controls.addEventListener("click", ({ target }) => {
    if (target.dataset.act) act(buttons[target.dataset.act]);
  });

  return () => {
    [relocations, held, press] = [[], null, null];
    update();
  };
}
