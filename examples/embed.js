// Embed the referee in Node.js: a timed game between two players, with a spectator.
// Run it with `node embed.js`. It needs `touchline` on the PATH, and no package.

const { spawn } = require("node:child_process");
const { on, once, EventEmitter } = require("node:events");
const net = require("node:net");
const readline = require("node:readline");

/** One connection, in the text protocol. Every message ends with an empty line. */
class Connection extends EventEmitter {
  #socket;
  #unanswered = [];
  #unread = "";

  constructor(port) {
    super();
    this.#socket = net.connect({ host: "127.0.0.1", port, noDelay: true }).setEncoding("utf8");
    this.#socket.on("data", (text) => {
      const messages = (this.#unread + text).split("\n\n");
      this.#unread = messages.pop();
      messages.forEach((message) => this.#take(message[0], message.slice(2)));
    });
  }

  /** Run a command. The promise is rejected if the referee refuses it. */
  ask(command) {
    this.#socket.write(`${command}\n`);
    return new Promise((resolve, reject) => this.#unanswered.push({ resolve, reject }));
  }

  close() {
    this.#socket.end();
  }

  #take(mark, text) {
    if (mark === "!") this.emit("event", JSON.parse(text));
    else if (mark === "=") this.#unanswered.shift().resolve(text);
    else this.#unanswered.shift().reject(new Error(text));
  }
}

/** Open the shared table on a connection of its own, and watch it. */
async function join(port, key) {
  const connection = new Connection(port);
  const events = on(connection, "event");
  await connection.ask(`table_join game ${key}`);
  await connection.ask("at game watch");
  return { connection, events };
}

/** Play at random for one colour, until the game ends. */
async function play({ connection, events }, colour) {
  for await (const [event] of events) {
    if (event.event === "end") break;
    if (event.to_move !== colour) continue;
    const moves = (await connection.ask("at game legal_moves")).split(" ");
    const move = moves[Math.floor(Math.random() * moves.length)];
    await connection.ask(`at game play ${colour} ${move}`);
  }
  connection.close();
}

async function spectate({ connection, events }) {
  for await (const [event] of events) {
    if (event.event === "move") {
      const left = (event.clocks[event.who] / 1000).toFixed(1);
      console.log(`${event.who} plays ${event.move}, with ${left} s left`);
    } else if (event.event === "end") {
      console.log(await connection.ask("at game showboard"));
      console.log(`${event.result} by ${event.reason}`);
      break;
    }
  }
  connection.close();
}

async function main() {
  const referee = spawn("touchline", ["serve", "--listen", "0"], {
    stdio: ["ignore", "inherit", "pipe"],
  });
  try {
    const [announcement] = await once(readline.createInterface(referee.stderr), "line");
    const port = Number(announcement.split(":").pop());

    const host = new Connection(port);
    await host.ask("game edaraz size=3 limit=20");
    const keys = JSON.parse(await host.ask("table_share"));
    const black = await join(port, keys.first);
    const white = await join(port, keys.second);
    const spectator = await join(port, keys.watch);

    await host.ask("start time=60+1");
    await Promise.all([play(black, "black"), play(white, "white"), spectate(spectator)]);
    host.close();
  } finally {
    referee.kill();
  }
}

main();
