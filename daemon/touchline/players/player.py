"""A running bot: what it can hear, what it has seen, and what to send it next."""

from collections.abc import Set
from contextlib import suppress

import trio

from touchline.errors import BotFault, UserError
from touchline.games import DEFAULT_GAME, Game, Outcome
from touchline.store.record import OptionValue
from touchline_protocol.messages import Call, Reply, shorten

from .clock import Clock
from .conversation import Stage, as_text
from .entrant import Entrant
from .link import Link
from .options import Option, check_values, read_options, setting
from .starvation import Starvation

_FAREWELL_SECONDS = 1.0
# Rules that a bot can hear through one of Go's commands, when it does not list `game`.
_GTP_RULES = {"size": "boardsize", "komi": "komi"}


class Player:
    """Speaks the protocol to one bot's process or connection, over any number of games."""

    def __init__(self, bot: Entrant, link: Link) -> None:
        self.bot = bot
        """Whom it plays as. Its clock and its options may differ from game to game."""
        self.link = link
        self.commands: frozenset[str] = frozenset()
        self.all_phases = False
        self.gives_move_info = False
        self.options: dict[str, Option] = {}
        """Those that it declares."""
        self.unreadable_options = ""
        """What was wrong with its reply to `options`, if anything."""
        self.game: Game | None = None
        """The game that it is set up for."""
        self._version = ""
        self._values: dict[str, OptionValue] = {}
        self._seen = 0
        self._starvation = Starvation(link.process) if link.process else None

    async def greet(self, allowance: float) -> None:
        """The handshake. Raises BotFault."""
        (listed,) = await self._prepare([("list_commands",)], allowance)
        self.commands = frozenset(as_text(listed).lower().split())
        self.all_phases = "all_phases" in self.commands
        self.gives_move_info = "move_info" in self.commands
        if "genmove" not in self.commands or not self.commands & {"play", "position"}:
            cause = "must list genmove, and play or position"
            raise self.link.fault("protocol", cause, ("list_commands",), as_text(listed))
        calls = self._listed([("protocol_version",), ("name",), ("version",), ("options",)])
        replies = await self._prepare(calls, allowance, optional=len(calls))
        answers = {call[0]: reply for call, reply in zip(calls, replies, strict=True)}
        if "version" in answers and answers["version"].ok:
            self._version = shorten(as_text(answers["version"]), 100)
        try:
            self.options = read_options(answers["options"]) if "options" in answers else {}
        except ValueError as error:
            self.unreadable_options = shorten(str(error), 200)
        self._values = {name: option.default for name, option in self.options.items()}

    @property
    def version(self) -> str:
        return self.bot.version or self._version

    @property
    def stage(self) -> Stage:
        return self.link.conversation.stage

    @property
    def reusable(self) -> bool:
        """Whether it can start another game."""
        forgets = bool(self.commands & {"game", "clear_board", "position"})
        return (forgets or self.stage is Stage.NEW) and self.link.is_sound()

    def given_options(self) -> dict[str, OptionValue]:
        """The values that the user gave it, checked against what it declares. Raises UserError."""
        name, given = self.bot.name, self.bot.options
        if given and self.unreadable_options:
            cause = f"its reply to options cannot be read: {self.unreadable_options}"
            raise UserError(f"{name} has no options to set, since {cause}")
        values = check_values(name, self.options, given)
        if values and "set_option" not in self.commands:
            raise UserError(f"{name} cannot hear its options: it does not list set_option")
        return values

    async def try_out(self, game: Game, allowance: float) -> None:
        """Raise UserError unless the bot can hear this game's rules, and accepts its set-up."""
        require(self.bot.name, self.commands, game)
        try:
            await self.set_up(game, 0, allowance)
        except BotFault as fault:
            raise UserError(f"set-up failed: {fault}") from None
        self.game = None

    async def set_up(self, game: Game, seed: int, allowance: float) -> None:
        """Start the bot on this game, from its first move. Raises BotFault, or UserError."""
        values = {name: option.default for name, option in self.options.items()}
        values |= self.given_options()
        calls = [setting(*pair) for pair in values.items() if pair not in self._values.items()]
        rules = game.rules if self.all_phases else game.plain_rules()
        calls.append(("game", game.name, *(f"{key}={rules[key]}" for key in rules)))
        if "size" in rules:
            calls.append(("boardsize", rules["size"]))
        calls.append(("clear_board",))
        if "komi" in rules and not (self.all_phases and "komi" in type(game)(**rules).undecided):
            calls.append(("komi", rules["komi"]))
        settings = self.bot.time.as_time_settings(exact="clock" in self.commands)
        calls += [("set_random_seed", seed), ("time_settings", *settings)]
        conversation = self.link.conversation
        replies = await self._prepare(self._listed(calls), allowance)
        if replies and conversation.stage is Stage.AFTER_GAME:
            conversation.stage = Stage.PLAYING
        self.game, self._seen, self._values = game, 0, values

    def news(self, game: Game) -> list[Call]:
        """The requests that bring it up to date: the position, or the moves it has not seen."""
        seen, self._seen = self._seen, len(game.moves)
        if "position" in self.commands:
            return [("position", game.state() if self.all_phases else game.plain_state())]
        calls: list[Call] = []
        for mover, move in game.moves[seen:]:
            if self.all_phases or game.is_plain(move):
                calls.append(("play", mover, move))
        return calls

    def turn(self, game: Game, who: str, clock: Clock) -> list[Call]:
        """The requests for a decision: whatever the bot has not seen, its time, and `genmove`."""
        commands, calls = self.commands, self.news(game)
        self._seen += 1  # It plays its own move itself.
        if "time_left" in commands and game.first and clock.control.timed:
            calls.append(("time_left", who, *clock.as_time_left(exact="clock" in commands)))
        if "clock" in commands:
            calls.append(("clock", who, *clock.as_milliseconds()))
        calls.append(("genmove", who))
        if self.gives_move_info:
            calls.append(("move_info",))
        return calls

    async def hear(self, outcome: Outcome) -> None:
        """Tell it the result, which nothing that it does now can change."""
        if self.game and "gameover" in self.commands and self.link.is_sound():
            await self._mention(("gameover", *outcome))
            self.link.conversation.stage = Stage.AFTER_GAME

    async def dismiss(self) -> None:
        """Send `quit`, and give it a second to go by itself."""
        try:
            with trio.move_on_after(_FAREWELL_SECONDS):
                if "quit" in self.commands:
                    await self._mention(("quit",))
                self.link.channel.close()
                if process := self.link.process:
                    process.resume()
                    await process.ended.wait()
        finally:
            self.link.close()

    async def _prepare(self, calls: list[Call], allowance: float, optional: int = 0) -> list[Reply]:
        """An exchange off the clock. Here too a bot is not blamed for a busy machine."""
        return await self.link.exchange(
            calls, allowance, optional=optional, starvation=self._starvation
        )

    async def _mention(self, call: Call) -> None:
        with suppress(BotFault):
            await self.link.exchange([call], _FAREWELL_SECONDS, optional=1)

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
        if (command := _GTP_RULES.get(key, "game")) not in commands:
            raise UserError(f"{name} cannot hear {news}: it does not list {command}")
