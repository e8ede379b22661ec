// A game's page, live or stored. The server draws each position that is stepped to.

import { ask, complain, latestOnly, morph } from "./dom.js";
import { follow } from "./feed.js";
import { refreshHint } from "./hints.js";

const { game, started } = document.querySelector("[data-game]").dataset;
const parts = document.querySelectorAll("[data-part]");
const status = document.querySelector("[data-feed]");

let shown = null; // the move on the board; null while the board keeps up with a live game

const show = latestOnly(async (move) => {
  const query = new URLSearchParams({ started, move });
  let frame;
  try {
    frame = JSON.parse(await ask(`${game}/frame?${query}`));
  } catch (error) {
    return complain(error.message);
  }
  complain();
  for (const part of parts) morph(part, frame[part.dataset.part]);
  document.querySelector(".board").dataset.hint = `${game}/hint?${query}`;
  refreshHint();
  stepper.mark(move);
  stepper.reveal();
});

const stepper = stepThrough((move) => {
  shown = status && move === Number(stepper.slider.max) ? null : move;
  for (const part of parts) part.toggleAttribute("data-frozen", shown !== null);
  stepper.address(shown);
  show(move);
});

/** Set the controls again, as the feed has just replaced them. */
function keepPlace() {
  stepper.slider.value = shown ?? stepper.slider.max;
  stepper.mark(stepper.slider.valueAsNumber);
  if (shown === null) stepper.reveal();
}

if (status) {
  // A restart can give this id to another game, so the address also says when this one began.
  const url = new URL(location);
  url.searchParams.set("started", started);
  history.replaceState(null, "", url);
  keepPlace();
  if (stepper.asked !== null) stepper.go(stepper.asked);
  follow({ filled: keepPlace });
} else {
  stepper.mark(stepper.slider.valueAsNumber);
  stepper.reveal();
}
