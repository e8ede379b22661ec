// Small tools that every page's script uses.

const SVG = "http://www.w3.org/2000/svg";

/**
 * Make `target` hold `html`, in place, so that focus and a click under way survive.
 *
 * An element with a `data-key` only ever turns into one with the same key, and stays for as long
 * as it has the focus. An element with `data-frozen` is left alone.
 */
export function morph(target, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(target, template.content);
}

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

function morphChildren(target, model) {
  const present = [...target.childNodes];
  const focused = present.find((node) => node.contains(document.activeElement));
  const spare = new Map();
  for (const node of present.reverse()) {
    if (!spare.has(identity(node))) spare.set(identity(node), []);
    spare.get(identity(node)).push(node);
  }
  const wanted = [...model.childNodes].map((node) => {
    const old = spare.get(identity(node))?.pop();
    if (old) morphNode(old, node);
    return old ?? node;
  });
  for (const node of [...spare.values()].flat()) {
    if (node !== focused || !node.dataset.key) node.remove();
  }
  arrange(target, wanted, focused);
}

function morphNode(old, node) {
  if (old.isEqualNode(node)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = node.nodeValue;
  } else if (!old.hasAttribute("data-frozen")) {
    for (const name of old.getAttributeNames()) {
      if (!node.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of node.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    morphChildren(old, node);
  }
}

// A node that is moved loses the focus, so the others are moved around the one that has it.
function arrange(target, nodes, fixed) {
  let next = target.firstChild;
  for (const node of nodes) {
    if (node === next || node === fixed) next = node.nextSibling;
    else target.insertBefore(node, next);
  }
}

export function shape(name, attributes) {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

/** The text of the server's answer. A refusal is thrown, with the server's words. */
export async function ask(url, form) {
  const options = form && { method: "POST", body: new URLSearchParams(form) };
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const text = await response.text();
  if (!response.ok) throw Object.assign(new Error(text), { status: response.status });
  return text;
}

/** Run `job` one call at a time. Of the calls made meanwhile, only the latest is run next. */
export function latestOnly(job) {
  let next = null;
  let running = false;
  return async (...args) => {
    next = args;
    if (running) return;
    running = true;
    try {
      while (next) {
        [args, next] = [next, null];
        await job(...args);
      }
    } finally {
      running = false;
    }
  };
}

/** Say under the board why something was refused, or clear that. */
export function complain(message = "") {
  document.querySelector(".refusal").textContent = message;
}
