// A replay in a published site. The referee drew every position, and frames.py packed them.
// This is no module, because browsers load none from file://.

"use strict";

(async () => {
  const CHECKPOINT_EVERY = 50;

  async function unpack(base64) {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).json();
  }

  /** A function from a move's number to its markup, given what changes at each move. */
  function unfold(changes) {
    const checkpoints = [[]];
    return (move) => {
      const known = Math.min(Math.floor(move / CHECKPOINT_EVERY), checkpoints.length - 1);
      let tags = checkpoints[known];
      for (let at = known * CHECKPOINT_EVERY; at <= move; at++) {
        if (at % CHECKPOINT_EVERY === 0) checkpoints[at / CHECKPOINT_EVERY] = tags;
        let end = 0;
        tags = changes[at].flatMap((part) =>
          typeof part === "string" ? part : tags.slice(end + part[0], (end += part[0] + part[1])),
        );
      }
      return tags.join("<");
    };
  }

  const packed = await unpack(document.querySelector("#frames").textContent);
  const parts = Object.entries(packed.frames).map(([name, changes]) => [name, unfold(changes)]);

  const stepper = stepThrough((move) => {
    show(move);
    stepper.address(move);
  });

  function show(move) {
    for (const [name, markup] of parts) {
      document.querySelector(`[data-part="${name}"]`).innerHTML = markup(move);
    }
    stepper.mark(move);
    stepper.reveal();
  }

  stepper.slider.value = stepper.asked ?? stepper.slider.max;
  show(stepper.slider.valueAsNumber);

  const download = document.querySelector("a[download]");
  download.href = URL.createObjectURL(new Blob([packed.record], { type: "application/json" }));
})();
