"""A running bot: what it can hear, what it has seen, and what to send it next."""

from collections.abc import Set
from contextlib import suppress

import trio

from touchline.errors import BotFault, UserError
from touchline.games import DEFAULT_GAME, Game, IllegalMove, MalformedMove, Outcome
from touchline_protocol.messages import Call, shorten

from .clock import Clock
from .entrant import Entrant
from .link import Link, as_text
from .timekeeper import timekeeper

_FAREWELL_SECONDS = 1.0
# Options that a bot can hear through one of Go's commands, when it does not list `game`.
_GTP_OPTIONS = {"size": "boardsize", "komi": "komi"}


class Player:
    def __init__(self, bot: Entrant, link: Link) -> None:
        self.bot = bot
        self.link = link
        self.commands: frozenset[str] = frozenset()
        self.all_phases = False
        self.version = ""
        self.game: Game | None = None
        """The game that it is set up for."""
        self.has_played = False
        self.may_have_left = False
        """Whether `gameover` is the last request that it has answered."""
        self._seen = 0

    async def greet(self, allowance: float) -> None:
        """The handshake. Raises BotFault."""
        deadline = timekeeper().now() + allowance
        (listed,) = await self.link.exchange([("list_commands",)], deadline, allowance)
        self.commands = frozenset(as_text(listed).lower().split())
        self.all_phases = "all_phases" in self.commands
        if "genmove" not in self.commands or not self.commands & {"play", "position"}:
            cause = "must list genmove, and play or position"
            raise self.link.fault("protocol", cause, ("list_commands",), as_text(listed))
        calls = self._listed([("protocol_version",), ("name",), ("version",)])
        replies = await self.link.exchange(calls, deadline, allowance, lenient=True)
        if "version" in self.commands and replies[-1].ok:
            self.version = shorten(as_text(replies[-1]), 100)

    @property
    def reusable(self) -> bool:
        """Whether it can start another game."""
        forgets = bool(self.commands & {"game", "clear_board", "position"})
        return (forgets or not self.has_played) and self.link.is_sound()

    async def try_out(self, game: Game, allowance: float) -> None:
        """Raise UserError unless the bot can hear this game's options, and accepts its set-up."""
        require(self.bot.name, self.commands, game)
        try:
            await self.set_up(game, 0, allowance)
        except BotFault as fault:
            raise UserError(f"set-up failed: {fault}") from None
        self.game = None

    async def set_up(self, game: Game, seed: int, allowance: float) -> None:
        """Start the bot on this game, from its first move. Raises BotFault."""
        rules = game.rules if self.all_phases else game.plain_rules()
        calls: list[Call] = [("game", game.name, *(f"{key}={rules[key]}" for key in rules))]
        if "size" in rules:
            calls.append(("boardsize", rules["size"]))
        calls.append(("clear_board",))
        if "komi" in rules and rules.get("pie") != "on":
            calls.append(("komi", rules["komi"]))
        calls += [("set_random_seed", seed), ("time_settings", *self.bot.time.as_time_settings())]
        if await self.link.exchange(self._listed(calls), timekeeper().now() + allowance, allowance):
            self.may_have_left = False
        self.game, self._seen = game, 0

    def turn(self, game: Game, who: str, clock: Clock) -> list[Call]:
        """The requests for a decision: whatever the bot has not seen, its time, and `genmove`."""
        commands, history = self.commands, game.history
        calls: list[Call] = []
        if "position" in commands:
            calls.append(("position", game.state() if self.all_phases else game.plain_state()))
        else:
            for entry in history[self._seen :]:
                mover, _, move = entry.partition(" ")
                if self.all_phases or game.is_plain(move):
                    calls.append(("play", mover, move))
        self._seen = len(history) + 1  # It plays its own move itself.
        self.has_played = True
        if "time_left" in commands and game.first and clock.control.timed:
            calls.append(("time_left", who, *clock.as_time_left()))
        if "clock" in commands:
            calls.append(("clock", who, *clock.as_milliseconds()))
        calls.append(("genmove", who))
        return calls

    def play(self, game: Game, answer: str) -> str:
        """Play the bot's answer to `genmove`, and return it as written down. Raises BotFault."""
        request = ("genmove", game.to_move or "")
        self.may_have_left = False
        try:
            move = game.play(answer)
        except MalformedMove as error:
            cause = f"gave no move of the game's notation: {error}"
            raise self.link.fault("protocol", cause, request, f"= {answer}") from None
        except IllegalMove as error:
            cause = f"made an illegal move: {error}"
            raise self.link.fault("illegal", cause, request, f"= {answer}") from None
        if not (self.all_phases or game.is_plain(move)):
            game.undo()
            cause = f"made an illegal move: {move} is only for a bot that lists all_phases"
            raise self.link.fault("illegal", cause, request, f"= {answer}")
        return move

    async def hear(self, outcome: Outcome) -> None:
        """Tell it the result, which nothing that it does now can change."""
        if self.game and "gameover" in self.commands and self.link.is_sound():
            await self._mention(("gameover", *outcome))
            self.may_have_left = not self.bot.remote

    async def dismiss(self) -> None:
        """Send `quit`, and give it a second to go by itself."""
        try:
            with trio.move_on_after(_FAREWELL_SECONDS):
                if "quit" in self.commands:
                    await self._mention(("quit",))
                self.link.channel.close()
                if self.link.process:
                    await self.link.process.ended.wait()
        finally:
            self.link.close()

    async def _mention(self, call: Call) -> None:
        deadline = timekeeper().now() + _FAREWELL_SECONDS
        with suppress(BotFault):
            await self.link.exchange([call], deadline, _FAREWELL_SECONDS, lenient=True)

    def _listed(self, calls: list[Call]) -> list[Call]:
        return [call for call in calls if call[0] in self.commands]


def require(name: str, commands: Set[str], game: Game, *, against_all_phases: bool = False) -> None:
    """Raise UserError if the game needs something that a bot has no command to hear."""
    if commands & {"game", "position"}:
        return
    defaults = game.default_rules()
    rules = game.rules if "all_phases" in commands else game.plain_rules()
    needed = {key: f"{key}={rules[key]}" for key in rules if rules[key] != defaults[key]}
    needed.pop("limit", None)
    if against_all_phases:
        needed |= {key: f"the {key} that its opponent chooses" for key in game.undecided}
    if game.name != DEFAULT_GAME:
        needed = {"game": f"that the game is {game.name}"}
    for key, news in needed.items():
        if (command := _GTP_OPTIONS.get(key, "game")) not in commands:
            raise UserError(f"{name} cannot hear {news}: it does not list {command}")
