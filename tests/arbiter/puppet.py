"""A bot that does as its arguments say, however wrong. It starts fast: run it with `python -IS`.

Settings:
    lists=A,B     what it lists; by default, the commands of a simple `play` bot
    moves=A,B     its moves in each game; then the first legal one of a `position`, or `resign`
    diary=FILE    append each request to this file
    pids=FILE     append its process id, and those of its children
    COMMAND-is=X  its reply to a command that is none of the above
    lottery=on    in each game, only trick number `seed % tricks` applies

A trick is one argument, `WHEN ACT [TEXT]`, such as `genmove@2 sleep 0.5`. WHEN is `start` or `end`;
or, before a reply, `COMMAND`, `COMMAND@N` for the Nth such request, or `*`; or `after-COMMAND`.
The acts are the methods of `Acts`. TEXT may hold escapes like `\\n`.
"""

import os
import sys
import time

SIMPLE = "list_commands,name,version,boardsize,clear_board,komi,play,genmove,gameover,quit"


def write(descriptor, text):
    data = text.encode("latin-1")
    while data:
        data = data[os.write(descriptor, data) :]


def append(path, line):
    if path:
        with open(path, "a") as file:  # noqa: PTH123 - pathlib is slow to import
            print(line, file=file)


class Acts:
    def __init__(self, pids):
        self.pids = pids
        self.reply = ""

    def say(self, text):
        """Reply with this instead."""
        self.reply = text + "\n\n"

    def raw(self, text):
        """Reply with exactly these bytes."""
        self.reply = text

    def print(self, text):
        write(1, text)

    def log(self, text):
        write(2, text + "\n")

    def spew(self, megabytes):
        for _ in range(int(megabytes) << 4):
            write(2, ("x" * 63 + "\n") * 1024)

    def sleep(self, seconds):
        time.sleep(float(seconds))

    def hang(self):
        time.sleep(300)  # Not for ever, in case a broken referee leaves it behind.
        os._exit(0)

    def wait(self, path):
        while not os.access(path, os.F_OK):
            time.sleep(0.005)

    def touch(self, path):
        append(path, "")

    def chatter(self):
        while True:
            write(1, "thinking\n")
            time.sleep(0.01)

    def flood(self, text):
        while True:
            write(1, text * 4096)

    def exit(self, status):
        os._exit(int(status))

    def signal(self, number):
        os.kill(os.getpid(), int(number))

    def close(self, descriptor):
        os.close(int(descriptor))

    def stubborn(self):
        import signal

        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)

    def child(self, megabytes=0):
        """Leave a child that holds the pipes open."""
        if pid := os.fork():
            append(self.pids, pid)
        else:
            self.hog(megabytes)
            self.hang()

    def hog(self, megabytes):
        self.hoard = b"x" * (int(megabytes) << 20)

    def core(self, number):
        os.sched_setaffinity(0, {int(number)})

    def spinner(self):
        """Leave a child that computes, for half a minute at most."""
        if not os.fork():
            self.burn(30)
            os._exit(0)

    def burn(self, seconds):
        until = time.process_time() + float(seconds)
        while time.process_time() < until:
            pass


class Puppet:
    def __init__(self, arguments):
        tricks = [word for word in arguments if "=" not in word.partition(" ")[0]]
        self.settings = dict(word.split("=", 1) for word in arguments if word not in tricks)
        self.tricks = self.active = [trick.split(" ", 2) for trick in tricks]
        self.acts = Acts(self.settings.get("pids"))
        self.counts = {}
        self.legal = []
        self.rewind()

    def rewind(self):
        self.moves = [move for move in self.settings.get("moves", "").split(",") if move]

    def perform(self, *cues):
        for when, act, *text in self.active:
            if when in cues:
                getattr(self.acts, act)(*(t.encode().decode("unicode_escape") for t in text))

    def answer(self, command, argument):
        if command == "list_commands":
            return self.settings.get("lists", SIMPLE).replace(",", "\n")
        if command == "genmove":
            return self.moves.pop(0) if self.moves else [*self.legal, "resign"][0]
        if command in ("game", "clear_board"):
            self.rewind()
        elif command == "position":
            import json

            self.legal = json.loads(argument)["legal"]
        elif command == "set_random_seed" and "lottery" in self.settings:
            self.active = [self.tricks[int(argument) % len(self.tricks)]]
        usual = {"protocol_version": "2", "name": "puppet", "version": "1.0"}
        return self.settings.get(f"{command}-is", usual.get(command, ""))

    def run(self):
        append(self.acts.pids, os.getpid())
        self.perform("start")
        for line in sys.stdin:
            append(self.settings.get("diary"), line.rstrip("\n"))
            command, _, argument = line.strip().partition(" ")
            count = self.counts[command] = self.counts.get(command, 0) + 1
            self.acts.say(f"= {self.answer(command, argument)}")
            self.perform("*", command, f"{command}@{count}")
            write(1, self.acts.reply)
            self.perform(f"after-{command}")
            if command == "quit":
                break
        self.perform("end")


if __name__ == "__main__":
    Puppet(sys.argv[1:]).run()
