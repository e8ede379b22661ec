// Small tools that every page's script uses.

const SVG = "http://www.w3.org/2000/svg";

/** Make `target` hold `html`, in place, so that focus and a click under way survive. */
export function morph(target, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(target, template.content);
}

function morphChildren(target, model) {
  const present = [...target.childNodes];
  const wanted = [...model.childNodes];
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) target.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old.isEqualNode(node)) return;
    else if (old.nodeType !== Node.ELEMENT_NODE) old.nodeValue = node.nodeValue;
    else {
      for (const name of old.getAttributeNames()) {
        if (!node.hasAttribute(name)) old.removeAttribute(name);
      }
      for (const { name, value } of node.attributes) old.setAttribute(name, value);
      morphChildren(old, node);
    }
  });
  present.slice(wanted.length).forEach((node) => node.remove());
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
