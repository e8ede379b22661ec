// Plays the move in the middle of the legal list, which in Edaraz is near the middle of the board.
let legal = [];

const commands = new Map([
  ["list_commands", () => [...commands.keys()].join("\n")],
  ["position", (json) => void ({ legal } = JSON.parse(json))],
  ["genmove", () => legal[legal.length >> 1]],
]);

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const [, name, rest] = line.match(/^\s*(\S*)(.*)/);
  if (!name) return;
  console.log(commands.has(name) ? `= ${commands.get(name)(rest) ?? ""}\n` : "? unknown command\n");
});
