"""A kit bot's side of the protocol: the commands that it answers, and the game that it keeps."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from touchline.games import (
    DEFAULT_GAME,
    BadOption,
    CannotUndo,
    Game,
    GameError,
    IllegalMove,
    UnknownGame,
    new_game,
    parse_who,
)
from touchline.games.errors import quote, suggest
from touchline_protocol.commands import CommandTable, number, whole_number
from touchline_protocol.messages import Failure, Lines, Request

from .budget import Budget
from .option import Option

# The argument is Any so that a bot for one game can annotate its function with that game's class.
Decide = Callable[[Any], str]

commands: CommandTable["Conversation"] = CommandTable()

RUNS_THE_BOT = frozenset({"genmove", "reg_genmove", "game", "boardsize", "clear_board", "komi"})
"""The commands that call the author's functions, and so may hang or crash."""


class Script(NamedTuple):
    """What the bot's author has written."""

    name: str
    version: str
    games: list[str] | None
    """None for any game."""
    all_phases: bool
    options: dict[str, Option[Any]]
    info: dict[str, object]
    """Where `bot.info` puts what it is told."""
    set_up: list[Callable[[Any], object]]
    decide: Decide


class Conversation:
    """Answers one referee's requests, and keeps the game that they describe."""

    def __init__(self, script: Script, random: Random, budget: Budget) -> None:
        self._script = script
        self._random = random
        self._budget = budget
        unlisted = () if script.options else ("options", "set_option")
        self._known = Lines(name for name in commands.names() if name not in unlisted)
        self._known += ["all_phases"] * script.all_phases
        games = script.games or [DEFAULT_GAME]
        self._description = DEFAULT_GAME if DEFAULT_GAME in games else games[0]
        self._changed: dict[str, int] = {}
        self._game: Game = new_game(self._description)
        self.finished = False

    def answer(self, request: Request) -> object:
        if request.failure:
            raise request.failure
        try:
            return commands.run(self, request.command, request.args)
        except IllegalMove as error:
            raise Failure("illegal move", str(error)) from None
        except (BadOption, UnknownGame) as error:
            raise Failure("unacceptable option", str(error)) from None
        except CannotUndo as error:
            raise Failure("cannot undo", str(error)) from None
        except GameError as error:
            raise Failure("syntax error", str(error)) from None

    def _restart(self, description: str, changed: dict[str, int]) -> None:
        game, script = new_game(description, **changed), self._script
        if script.games and game.name not in script.games:
            cause = f"{script.name} plays only {' and '.join(script.games)}"
            raise Failure("unacceptable option", cause)
        for prepare in script.set_up:
            _lend(game, prepare)
        self._game, self._description, self._changed = game, description, changed

    @commands.add("protocol_version")
    def protocol_version(self) -> int:
        return 2

    @commands.add("name")
    def name(self) -> str:
        return self._script.name

    @commands.add("version")
    def version(self) -> str:
        return self._script.version

    @commands.add("list_commands")
    def list_commands(self) -> Lines:
        return self._known

    @commands.add("known_command COMMAND")
    def known_command(self, command: str) -> bool:
        return command.lower() in self._known

    @commands.add("options")
    def options(self) -> list[dict[str, Any]]:
        return [option.declaration() for option in self._script.options.values()]

    @commands.add("set_option NAME [VALUE...]")
    def set_option(self, name: str, *words: str) -> None:
        options = self._script.options
        if name not in options:
            hint = suggest(name, list(options)) if options else "this bot has none"
            raise Failure("unacceptable option", f"there is no option {quote(name)}; {hint}")
        try:
            options[name].set(" ".join(words))
        except ValueError as error:
            raise Failure("unacceptable option", str(error)) from None

    @commands.add("game NAME [KEY=VALUE...]")
    def game(self, *words: str) -> None:
        self._restart(" ".join(words), {})

    @commands.add("boardsize N")
    def boardsize(self, size: str) -> None:
        try:
            self._restart(self._description, {**self._changed, "size": whole_number(size)})
        except BadOption as error:
            raise Failure("unacceptable size", str(error)) from None

    @commands.add("clear_board")
    def clear_board(self) -> None:
        self._restart(self._description, self._changed)

    @commands.add("komi N")
    def komi(self, komi: str) -> None:
        if self._game.history:
            raise Failure("not allowed", "the game has begun")
        if whole_number(komi) != self._game.rules.get("komi", 0):
            self._restart(self._description, {**self._changed, "komi": whole_number(komi)})

    @commands.add("set_random_seed N")
    def set_random_seed(self, seed: str) -> None:
        self._random.seed(whole_number(seed))

    @commands.add("time_settings MAIN BYO STONES")
    def time_settings(self, main: str, overtime: str, stones: str) -> None:
        self._budget.hear_settings(number(main), number(overtime), whole_number(stones))

    @commands.add("time_left COLOR SECONDS STONES")
    def time_left(self, colour: str, seconds: str, stones: str) -> None:
        self._budget.hear_time_left(number(seconds), whole_number(stones))

    @commands.add("clock WHO LEFT_MS INCREMENT_MS MOVE_MS")
    def clock(self, who: str, *milliseconds: str) -> None:
        self._budget.hear_clock(*(number(figure) / 1000 for figure in milliseconds))

    @commands.add("play WHO MOVE")
    def play(self, who: str, move: str) -> None:
        self._game.play(move, parse_who(who))

    @commands.add("undo")
    def undo(self) -> None:
        self._game.undo()

    @commands.add("genmove WHO")
    def genmove(self, who: str) -> str:
        move = self.reg_genmove(who)
        try:
            return self._game.play(move)
        except GameError:
            return move  # The referee rules on it, and tells the author what was wrong.

    @commands.add("reg_genmove WHO")
    def reg_genmove(self, who: str) -> str:
        game = self._game
        game.check_turn(parse_who(who))
        self._script.info.clear()
        self._budget.start(game)
        return str(_lend(game, self._script.decide)).strip()

    @commands.add("move_info")
    def move_info(self) -> dict[str, object] | None:
        return self._script.info or None

    @commands.add("legal_moves")
    def legal_moves(self) -> list[str]:
        return self._game.legal_moves()

    @commands.add("final_score")
    def final_score(self) -> str:
        if not self._game.outcome:
            raise Failure("cannot score", "the game is not over")
        return self._game.outcome.result

    @commands.add("showboard")
    def showboard(self) -> str:
        return self._game.showboard()

    @commands.add("quit")
    def quit(self) -> None:
        self.finished = True


def _lend(game: Game, function: Callable[[Any], object]) -> object:
    """Call the author's function, and take back whatever it leaves played."""
    played = len(game.history)
    try:
        return function(game)
    except Failure:
        raise
    except Exception as error:
        from .mishap import report

        raise Failure("bot failed", report(error)) from None
    finally:
        while len(game.history) > played or game.outcome:  # An adjudication is not in the history.
            game.undo()
