// Talking to the server about one table, and saying so while it cannot be reached.

import { ask, latestOnly } from "./dom.js";

const RETRY_MS = 2000;
const HIDDEN_POLL_MS = 3000;
const LONGEST_POLL_MS = 30_000; // the server answers within 20 s
const PROXY_FAILURES = [502, 504];

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** `show` is given each view of the table, and `notice` is the element for the bad news. */
export function connect(url, show, notice) {
  /** The answer's text, or null if the server cannot be reached. A refusal is thrown. */
  async function request(route, form) {
    try {
      const text = await ask(`${url}/${route}`, form);
      notice.textContent = "";
      return text;
    } catch (error) {
      if (error.status && !PROXY_FAILURES.includes(error.status)) throw error;
      notice.textContent = "The server cannot be reached. Trying again…";
      retry();
      return null;
    }
  }

  async function refresh(query = "") {
    const text = await request(`view${query}`).catch((error) => {
      if (error.status === 404) location.reload(); // the server's page says why
    });
    if (text) show(JSON.parse(text));
    return Boolean(text);
  }

  const retry = latestOnly(() => pause(RETRY_MS).then(() => refresh()));

  /** Keep the table up to date until it is closed. `shown` gives the view that is on the page. */
  async function follow(shown) {
    document.addEventListener("visibilitychange", () => document.hidden || refresh());
    while (!shown().closed) {
      // A browser allows six connections to a host, so a hidden tab does not hold one open.
      const { hidden } = document;
      const poll = refresh(hidden ? "" : `?after=${shown().version}`);
      const answered = await Promise.race([poll, pause(LONGEST_POLL_MS)]);
      if (hidden || !answered) await pause(hidden ? HIDDEN_POLL_MS : RETRY_MS);
    }
  }

  return { request, follow };
}
