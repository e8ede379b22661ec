// The controls that step through a game: the slider, buttons, keys, move list and plot.
// This is no module, because browsers load none from a published site at file://.

"use strict";

/**
 * Call `draw(move)` whenever another position is wanted. It calls `mark(move)` once that shows.
 */
function stepThrough(draw) {
  const STEPS = { Home: -Infinity, ArrowLeft: -1, ArrowRight: 1, End: Infinity };
  const ADDRESS_DELAY_MS = 150; // Safari refuses a page that changes its address too often

  const find = (selector) => document.querySelector(selector);
  const slider = find(".transport input");
  let readdressing;

  function go(move) {
    slider.value = Math.max(0, Math.min(move, slider.max));
    draw(slider.valueAsNumber);
  }

  function mark(move) {
    find(".transport output").textContent = move;
    find(".moves [aria-current]")?.removeAttribute("aria-current");
    find(`.moves a[href="?move=${move}"]`)?.setAttribute("aria-current", "step");
    const cursor = find(".plot .cursor");
    for (const end of ["x1", "x2"]) cursor?.setAttribute(end, `${(100 * move) / slider.max}%`);
  }

  // scrollIntoView would move the page too.
  function reveal() {
    const [list, link] = [find("ol.moves"), find(".moves [aria-current]")];
    list.scrollTop = link ? link.offsetTop - (list.clientHeight - link.offsetHeight) / 2 : 0;
  }

  /** Put a move in the page's address, or with null take it out. */
  function address(move) {
    const url = new URL(location);
    if (move === null) url.searchParams.delete("move");
    else url.searchParams.set("move", move);
    clearTimeout(readdressing);
    readdressing = setTimeout(() => history.replaceState(null, "", url), ADDRESS_DELAY_MS);
  }

  slider.addEventListener("input", () => go(slider.valueAsNumber));

  document.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    go(slider.valueAsNumber + STEPS[event.key]);
  });

  document.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    const button = event.target.closest("[data-go]");
    const link = event.target.closest('a[href^="?move="]');
    const plot = event.target.closest(".plot > svg")?.getBoundingClientRect();
    if (button) {
      go(slider.valueAsNumber + STEPS[button.dataset.go]);
    } else if (link) {
      event.preventDefault();
      go(Number(new URLSearchParams(link.search).get("move")));
    } else if (plot) {
      go(Math.round((slider.max * (event.clientX - plot.left)) / plot.width));
    }
  });

  const asked = Number.parseInt(new URLSearchParams(location.search).get("move"));
  return { slider, asked: Number.isNaN(asked) ? null : asked, go, mark, reveal, address };
}
