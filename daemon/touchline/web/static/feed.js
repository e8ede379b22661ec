// Keeps a page's slots filled from its feed, and runs the clocks between frames.

import { morph } from "./dom.js";
import { refreshHint } from "./hints.js";

const RETRY_MS = 5000;

const latest = new Map(); // for each slot's element: its HTML, and when that was rendered

function clockText(seconds) {
  if (seconds < 59.95) return seconds.toFixed(1);
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

function tick(live) {
  for (const clock of document.querySelectorAll("[data-left]")) {
    const since = latest.get(clock.closest("[data-slot]"))?.rendered;
    const running = since !== undefined && "running" in clock.dataset;
    if (running && !live && clock.textContent) continue;
    const spent = running ? (performance.now() - since) / 1000 : 0;
    const text = clockText(Math.max(0, clock.dataset.left - spent));
    if (clock.textContent !== text) clock.textContent = text;
  }
}

/**
 * Follow the feed that the page's status line names. `filled` is called after each change.
 * A feed that `resumes` can go on after its end, as a league does when it is run again.
 */
export function follow({ filled = () => {}, resumes = false }) {
  const status = document.querySelector("[data-feed]");
  const is = (state) => status.dataset.state === state;
  let feed = null;
  let retry;

  function report(state) {
    if (!is(state)) status.textContent = status.dataset.state = state;
  }

  // `league view` keeps its feed open between runs.
  function reportOpen() {
    report(document.querySelector("[data-idle]") ? "Not running" : "Live");
  }

  function fill(element) {
    morph(element, latest.get(element).html);
    if (feed.readyState === EventSource.OPEN) reportOpen();
    tick(is("Live"));
    refreshHint();
    filled();
  }

  // A browser allows six connections to a host, so a hidden tab gives its own back.
  function connect() {
    feed?.close();
    clearTimeout(retry);
    if (document.hidden || (is("Finished") && !resumes)) return;
    feed = new EventSource(status.dataset.feed);
    feed.onopen = reportOpen;
    feed.onmessage = ({ data }) => {
      const { slot, age, html } = JSON.parse(data);
      const element = document.querySelector(`[data-slot="${slot}"]`);
      latest.set(element, { html, rendered: performance.now() - 1000 * age });
      fill(element);
    };
    feed.addEventListener("end", () => {
      feed.close();
      report("Finished");
      if (resumes) retry = setTimeout(probe, RETRY_MS);
    });
    feed.onerror = () => {
      feed.close();
      report("Offline");
      retry = setTimeout(probe, RETRY_MS / 5);
    };
  }

  async function probe() {
    const answer = await fetch(status.dataset.feed, { method: "HEAD" }).catch(() => null);
    clearTimeout(retry);
    // A game that has no feed is over, or was lost in a restart. Its address says which.
    if (answer?.status === 404) location.reload();
    else if (answer?.status === 200) connect();
    else retry = setTimeout(probe, RETRY_MS);
  }

  // What was kept only because it had the focus can go, once the focus has settled elsewhere.
  document.addEventListener("focusout", ({ target }) => {
    const element = target.closest?.("[data-slot]");
    if (latest.has(element)) setTimeout(fill, 0, element);
  });
  document.addEventListener("visibilitychange", connect);
  connect();
  tick(false);
  setInterval(() => tick(is("Live")), 100);
}
