// The question before a step that cannot be taken back.

const dialog = document.querySelector("dialog.question");

// The second click of a double click was aimed at the button that opened this.
dialog.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());

/** Ask the question in a button's `data-confirm`. Without one, the answer is yes. */
export function confirmed(button) {
  if (!button.dataset.confirm) return true;
  dialog.querySelector("p").textContent = button.dataset.confirm;
  dialog.querySelector("[value=yes]").textContent = button.firstChild.textContent.trim();
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}
