// Keeps a page's slots filled from its feed, and runs the clocks between frames.

import { morph } from "./dom.js";
import { refreshHint } from "./hints.js";

const RETRY_MS = 5000;

const status = document.querySelector("[data-feed]");
const renderedAt = new Map();
let feed = null;

function clockText(seconds) {
  if (seconds < 59.95) return seconds.toFixed(1);
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

function tick() {
  for (const clock of document.querySelectorAll(".clock")) {
    const since = renderedAt.get(clock.closest("[data-slot]"));
    const running = since !== undefined && "running" in clock.dataset;
    const spent = running ? (performance.now() - since) / 1000 : 0;
    const text = clockText(Math.max(0, clock.dataset.left - spent));
    if (clock.textContent !== text) clock.textContent = text;
  }
}

function report(state) {
  status.textContent = state;
  status.dataset.state = state;
}

function fill({ data }) {
  const { slot, age, html } = JSON.parse(data);
  const element = document.querySelector(`[data-slot="${slot}"]`);
  morph(element, html);
  renderedAt.set(element, performance.now() - 1000 * age);
  tick();
  refreshHint();
  if (slot === "board" && element.querySelector(".outcome")) {
    feed.close();
    document.removeEventListener("visibilitychange", connect);
    report("Finished");
  }
}

// A browser allows six connections to a host, so a hidden tab gives its own back.
function connect() {
  feed?.close();
  if (document.hidden) return;
  feed = new EventSource(status.dataset.feed);
  feed.onopen = () => report("Live");
  feed.onmessage = fill;
  feed.onerror = async () => {
    feed.close();
    renderedAt.clear();
    report("Offline");
    const answer = await fetch(status.dataset.feed, { method: "HEAD" }).catch(() => null);
    if (answer?.status === 404) location.reload(); // the game has ended, and this is its replay
    else setTimeout(connect, RETRY_MS);
  };
}

document.addEventListener("visibilitychange", connect);
connect();
tick();
setInterval(tick, 100);
