// Runs the clocks between two views. The referee's are the ones that count.

const LOW_SECONDS = 20;

let secondsLeft = {};
let shownAt = 0;

function clockText(seconds) {
  if (seconds < 10) return `0:0${(Math.floor(seconds * 10) / 10).toFixed(1)}`;
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

function tick() {
  for (const clock of document.querySelectorAll(".timer")) {
    const spent = "running" in clock.dataset ? (performance.now() - shownAt) / 1000 : 0;
    const left = Math.max(0, secondsLeft[clock.dataset.seat] - spent);
    const text = clockText(left);
    if (clock.textContent !== text) clock.textContent = text;
    clock.classList.toggle("low", left < LOW_SECONDS);
  }
}

/** Call this with each seat's seconds, when they have just come from the server. */
export function showClocks(bySeat) {
  secondsLeft = bySeat;
  shownAt = performance.now();
  tick();
}

setInterval(tick, 100);
