"""A text bot as a newcomer might write it. Each argument is a habit, most of them bad."""

import json
import os
import sys
import time

from touchline.games import GameError, new_game
from touchline.games.edaraz import board as rules

HABITS = dict(word.partition("=")[::2] for word in sys.argv[1:])
GO_LETTERS, LETTERS = "abcdefghjklmnopqrstuvwxyz", "abcdefghijklmnopqrstuvwxyz"
COMMANDS = HABITS.get("lists", "game,play,genmove,quit").split(",")

game, state = new_game(), None


def has(habit):
    return habit in HABITS


def read_move(move):
    if move[1:].isdigit() and has("go-strict"):
        return LETTERS[GO_LETTERS.index(move[0])] + move[1:]
    if move[0] == "i" and has("go-refuses"):
        raise GameError("invalid coordinate")
    return move


def write_move(move):
    if move[1:].isdigit() and has("go-writes"):
        return GO_LETTERS[LETTERS.index(move[0])] + move[1:]
    return move


def choose():
    if has("says"):
        return HABITS["says"]
    if state:
        return state["legal"][0]
    legal = game.legal_moves()
    move = legal[-1] if has("go-writes") else legal[len(legal) // 2]
    game.play(move)
    if has("forgets-its-move"):
        game.undo()
        game.to_move = "white" if game.to_move == "black" else "black"
    return write_move(move)


def legal_moves():
    legal = game.legal_moves()
    if has("never-releases"):
        return [move for move in legal if move != "release"]
    return [move.upper() for move in legal] + HABITS.get("also-lists", "resign").split(",")


def answer(command, words):
    global game, state
    match command:
        case "list_commands":
            return "\n".join(COMMANDS)
        case "game" if has("only") and not set(HABITS["only"].split(",")) <= set(words):
            raise GameError("unacceptable option")
        case "game" if not (has("never-clears") and game.history):
            game = new_game(" ".join(words))
        case "position":
            state = json.loads(" ".join(words))
            if has("only") and state["game"] != HABITS["only"]:
                raise GameError("not my game")
        case "play" if has("ignores-play"):
            game.to_move = "white" if game.to_move == "black" else "black"
        case "play":
            game.play(read_move(words[1]))
        case "genmove":
            if has("sleeps") and timed:
                time.sleep(5)
            return choose()
        case "legal_moves":
            return " ".join(legal_moves())
        case "options" | "move_info":
            return HABITS.get(command, "")
    return ""


def keep_the_dead():
    place = rules.Board.place

    def careless(board, cell, stone):
        captives = place(board, cell, stone)
        for captive in captives:
            board.at[captive] = 3 - stone
            board.masks[3 - stone] |= 1 << captive
        return captives

    rules.Board.place = careless


def write(command, reply):
    def at(habit):
        return HABITS.get(habit) in ("", command)

    if at("mute"):
        return
    if at("logs"):
        print(f"got {command}\x1b[2J")
    if at("logs-arrow"):
        print("=> thinking")
    if at("logs-inline"):
        print("thinking... ", end="")
    if at("logs-inside"):
        reply += "\nscore 0.5"
    if at("no-mark"):
        reply = reply[2:]
    print(reply, end="\n" if at("one-newline") else "" if at("no-newline") else "\n\n")
    if at("twice"):
        print("=\n")
    if not at("unflushed"):
        sys.stdout.flush()


sys.stdout = os.fdopen(1, "w")  # Buffered, whatever PYTHONUNBUFFERED says.
if has("keeps-the-dead"):
    keep_the_dead()
if has("banner"):
    print("Novice 1.0, ready")
if has("pid"):
    print(os.getpid(), file=open(HABITS["pid"], "a"), flush=True)  # noqa: PTH123, SIM115
time.sleep(float(HABITS.get("dozes", 0)))
while time.process_time() < float(HABITS.get("compiles", 0)):
    pass
timed = False
for line in sys.stdin.readlines() if has("reads-all") else sys.stdin:
    command, *words = line.split()
    if has("diary"):
        print(line.strip(), file=open(HABITS["diary"], "a"), flush=True)  # noqa: PTH123, SIM115
    if HABITS.get("dies") == command:
        sys.exit("out of \x1b[31mcheese")
    if command == "time_settings":
        timed = words == ["0", "1", "1"]
    try:
        if HABITS.get("refuses") == command:
            raise GameError("no")
        write(command, f"= {answer(command, words)}")
    except GameError as error:
        write(command, f"? {error}")
    if command == HABITS.get("leaves", "quit"):
        break
