// A bot for both games. It is sent each position with its legal moves, so it needs no rules.
// Try it: touchline check "node bot.js"
let state;

const commands = {
  list_commands: () => Object.keys(commands).join("\n"),
  name: () => "example-js",
  game: () => "", // Any game will do.
  position: (json) => void (state = JSON.parse(json)),
  genmove: () => state.legal[Math.floor(Math.random() * state.legal.length)],
  quit: () => void process.stdin.destroy(),
};

import("node:readline").then(({ createInterface }) =>
  createInterface({ input: process.stdin }).on("line", (line) => {
    const [command, ...words] = line.trim().split(" ");
    if (!command) return;
    const known = Object.hasOwn(commands, command);
    // Every reply ends with an empty line. Logs go to console.error.
    console.log(known ? `= ${commands[command](words.join(" ")) ?? ""}\n` : "? unknown command\n");
  }),
);
