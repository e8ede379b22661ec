"""The whole check, step by step."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

import trio
from msgspec import to_builtins
from msgspec.structs import replace

from touchline.arbiter.spec import STARTUP
from touchline.errors import BotFault, UserError
from touchline.games import DEFAULT_GAME, GAMES, BadOption, Game, new_game
from touchline.nurseries import background
from touchline.players.entrant import Entrant
from touchline.players.player import Player, require
from touchline.players.pool import open_link
from touchline.stats.words import counted
from touchline.store.record import MoveInfo
from touchline_protocol.messages import shorten

from . import mistakes, scenarios
from .examinee import HASTE, Examinee
from .legal_moves import Comparison
from .mistakes import Caught, Mistake
from .options import try_options
from .probe import Probe, Refused, Tail
from .scenarios import Scenario

PATIENCE = 3.0
_MOST_FAILURES = 3
_CLOCK_COMMANDS = {"time_settings", "time_left", "clock"}
_MAY_BE_REFUSED = {"game", "boardsize", "komi"}


class Finding(NamedTuple):
    """One line of the list. A failure has a mistake, and what shows it."""

    verdict: Literal["pass", "FAIL", "skip"]
    title: str
    remark: str = ""
    mistake: Mistake | None = None
    exchange: Sequence[str] = ()
    stderr: Sequence[str] = ()
    board: str = ""
    build_log: Sequence[str] = ()


class _Unclaimed(Exception):
    """The bot does not play this, which is no fault."""


async def check_up(
    bot: Entrant,
    report: Callable[[Finding], None],
    *,
    game: str | None = None,
    startup: float | None = None,
    patience: float = PATIENCE,
) -> None:
    """Report each finding as it is made. Raises TouchlineError if the bot cannot be started.

    A bot that owes a reply may be idle for `patience` seconds, or for `startup` if given.
    """
    async with background() as nursery:
        checkup = _Checkup(bot, report, nursery, game, startup, patience)
        try:
            await checkup.run()
        finally:
            checkup.hang_up()


class _Checkup:
    """One bot's check: it runs the steps in order, and restarts the bot after each failure."""

    def __init__(
        self,
        bot: Entrant,
        report: Callable[[Finding], None],
        nursery: trio.Nursery,
        only: str | None,
        startup: float | None,
        patience: float,
    ) -> None:
        self._bot = bot
        self._report = report
        self._nursery = nursery
        self._only = only
        self._allowance = startup or STARTUP
        self._patience = patience
        self._startup_patience = startup or patience
        self._tail = Tail()
        self._probe: Probe | None = None
        self._player: Player | None = None
        self._commands: frozenset[str] = frozenset()
        self._game: Game | None = None
        self._examinees: list[Examinee] = []
        self._failures: list[Mistake] = []

    async def run(self) -> None:
        with self._step("handshake") as remarks:
            await self._start()
            remarks.append(self._kind())
        if self._failures:
            return
        if self._player and "options" in self._commands:
            with self._step("options") as remarks:
                await try_options(self._player, self._allowance)
                remarks.append(shorten(", ".join(self._player.options), 200))
        names = [self._only] if self._only else sorted(GAMES, key=lambda name: name != DEFAULT_GAME)
        played = [board for name in names if (board := await self._try_game(name))]
        if played and self._commands & _CLOCK_COMMANDS:
            for scenario in scenarios.CLOCKS:
                await self._try(scenario.title, played[0], scenario)
        elif played:
            self._report(Finding("skip", "clocks", "it lists no command that tells the time"))
        elif not {*self._failures} - {mistakes.OPTIONS}:
            self._fail("a game", Caught(mistakes.NO_GAME, "It played none of the games."))
        self._judge_move_info()
        if not self._is_hopeless():
            with self._step("quit") as remarks:
                remarks.append(await self._quit())
        self._judge_stdout()
        if self._is_hopeless():
            self._report(Finding("skip", "the rest", "mend what failed, and check again"))

    def hang_up(self) -> None:
        if self._probe:
            self._probe.close()
        self._probe = self._player = None

    # The steps

    async def _try_game(self, name: str) -> Game | None:
        """Everything for one game. Returns a board on which the bot got through it."""
        if self._is_hopeless():
            return None
        board = None
        with self._step(f"{name}: set-up") as remarks:
            board = await self._find_board(name)
            remarks.append(board.description.removeprefix(name).strip())
        if board is None:
            return None
        earlier = len(self._failures)
        got_through = await self._try(f"{name}: a game", board, scenarios.FIRST_GAME)
        if got_through or {mistakes.DRIFT, mistakes.ILLEGAL} & {*self._failures[earlier:]}:
            await self._compare_legal_moves(board)
        if not got_through:
            return None
        if self._commands & {"game", "clear_board", "position"}:
            await self._try(f"{name}: {scenarios.SECOND_GAME.title}", board, scenarios.SECOND_GAME)
        else:
            reason = "it lists neither game nor clear_board, so each game gets a new process"
            self._report(Finding("skip", f"{name}: {scenarios.SECOND_GAME.title}", reason))
        await self._try(f"{name}: {scenarios.FULL_SIZE.title}", new_game(name), scenarios.FULL_SIZE)
        for scenario in scenarios.variations(board):
            await self._try(f"{name}: {scenario.title}", board, scenario)
        return board

    async def _compare_legal_moves(self, board: Game) -> None:
        if "legal_moves" not in self._commands or self._is_hopeless():
            return
        with self._step(f"{board.name}: legal_moves") as remarks:
            comparison = Comparison(board, lambda game: self._set_up(game, scenarios.FIRST_GAME))
            if difference := await comparison.find_difference():
                self._game = difference.game
                self._tail.lines.clear()  # They are of the last game tried, which is another.
                raise Caught(mistakes.OTHER_RULES, str(difference))
            remarks.append(f"{comparison.positions} positions")

    async def _find_board(self, name: str) -> Game:
        reasons = []
        for board in scenarios.boards(name):
            try:
                await self._set_up(board, scenarios.FIRST_GAME)
            except _Unclaimed as reason:
                reasons.append(reason)
            else:
                return board
        raise reasons[0]

    async def _try(self, title: str, board: Game, scenario: Scenario) -> bool:
        if self._is_hopeless():
            return False
        with self._step(title) as remarks:
            if scenario.all_phases and "all_phases" not in self._commands:
                raise _Unclaimed("it does not list all_phases, so the referee decides for it")
            try:
                game = scenario.new_game(board)
            except BadOption as error:
                raise _Unclaimed(f"not on this board: {error}") from None
            examinee = Examinee(await self._set_up(game, scenario), game, scenario.time, self._tail)
            self._game = game
            self._examinees.append(examinee)
            try:
                await scenario.play(game, examinee)
            except Caught as caught:
                if scenario is scenarios.FIRST_GAME and self._is_excused(game, caught):
                    self.hang_up()
                    raise _Unclaimed(f"it does not claim this game. {caught.evidence}") from None
                raise
            resigned = ", the last a resignation" if game.moves[-1].text == "resign" else ""
            remarks.append(counted(len(game.moves), "move") + resigned)
        return bool(remarks)

    def _is_excused(self, game: Game, caught: Caught) -> bool:
        """Whether failing a game's first moves only shows that the bot was written for another.

        A `position` bot that does not list `game` is sent every game, and cannot decline one.
        """
        knows_the_game = game.turn > 1 or caught.mistake is mistakes.ILLEGAL
        if "game" in self._commands or self._only or knows_the_game:
            return False
        is_turned_down = isinstance(caught, Refused) and caught.call[0] == "position"
        return game.name != DEFAULT_GAME or is_turned_down

    async def _quit(self) -> str:
        if "quit" not in self._commands:
            raise _Unclaimed("it does not list quit, so a match closes its stdin instead")
        if self._probe is None:
            await self._start()
        probe = self._probe
        assert probe
        probe.patience = self._patience
        try:
            await probe.exchange([("quit",)], STARTUP)
            remark = ""
        except Caught as caught:
            if caught.mistake is not mistakes.CRASH:
                raise
            remark = "it leaves without a reply, which a match allows"
        if probe.process:
            probe.process.resume()
            with trio.move_on_after(self._patience):
                await probe.process.ended.wait()
            if not probe.process.ended.is_set():
                raise Caught(
                    mistakes.LINGERING, f"It was still running {self._patience:g} s later."
                )
        return remark

    def _judge_move_info(self) -> None:
        if "move_info" not in self._commands or not any(each.charged for each in self._examinees):
            return
        if warned := next((each for each in self._examinees if each.warning), None):
            evidence = f"{warned.warning[0].upper()}{warned.warning[1:]}."
            exchange = warned.around_warning
            self._report(Finding("FAIL", "move_info", evidence, mistakes.MOVE_INFO, exchange))
            return
        infos = [to_builtins(info) for each in self._examinees for info in each.infos]
        keys = [key for key in MoveInfo.__struct_fields__ if any(key in info for info in infos)]
        self._report(Finding("pass", "move_info", ", ".join(keys) or "it says nothing"))

    def _judge_stdout(self) -> None:
        title = "only replies on stdout"
        if self._tail.around_log and mistakes.LOGGING not in self._failures:
            evidence = "It wrote a line that belongs to no reply, marked ~ below."
            self._report(Finding("FAIL", title, evidence, mistakes.LOGGING, self._tail.around_log))
        elif not self._is_hopeless():
            self._report(Finding("pass", title))

    # The bot

    async def _start(self) -> Player:
        self.hang_up()
        try:
            link = await open_link(self._bot, self._allowance, self._nursery)
        except BotFault as fault:
            if self._commands:
                raise Caught(mistakes.CRASH, f"{fault}.") from None
            raise UserError(str(fault)) from None
        self._tail.begin()
        self._probe = Probe(link, self._tail, self._bot, self._startup_patience)
        player = Player(self._bot, self._probe)
        try:
            await player.greet(self._allowance)
        except BotFault:
            evidence = "A bot must list genmove, and play or position."
            raise Caught(mistakes.TOO_FEW_COMMANDS, evidence) from None
        self._player, self._commands = player, player.commands
        return player

    async def _set_up(self, game: Game, scenario: Scenario) -> Player:
        try:
            require("it", self._commands, game)
        except UserError as error:
            raise _Unclaimed(str(error)) from None
        player = self._player
        if player is None or not (player.reusable or scenario is scenarios.SECOND_GAME):
            player = await self._start()
        assert self._probe
        player.bot = replace(self._bot, time=scenario.time or HASTE)
        # A TCP bot cannot be seen to compute, so after its handshake it gets the whole allowance.
        self._probe.patience = self._startup_patience if self._probe.process else self._allowance
        try:
            await player.set_up(game, 1, self._allowance)
        except Refused as refusal:
            if refusal.call[0] in _MAY_BE_REFUSED and not refusal.has_failed:
                raise _Unclaimed(f"it refuses {refusal.call[0]}: {refusal.message}") from None
            raise
        # Longer than the clock of any scenario, so that a late move counts as a loss on time.
        self._probe.patience = max(2 * self._patience, self._startup_patience)
        return player

    def _kind(self) -> str:
        kind = "a position bot" if "position" in self._commands else "a play bot"
        return kind + (", in all phases" if "all_phases" in self._commands else "")

    # The list

    @contextmanager
    def _step(self, title: str) -> Iterator[list[str]]:
        """Report on a block, which may leave a remark."""
        remarks: list[str] = []
        self._game = None
        try:
            yield remarks
        except _Unclaimed as reason:
            self._report(Finding("skip", title, str(reason)))
        except Caught as caught:
            self._fail(title, caught)
        else:
            self._report(Finding("pass", title, " ".join(remarks)))

    def _fail(self, title: str, caught: Caught) -> None:
        mistake, process = caught.mistake, self._probe and self._probe.process
        stderr = process.stderr().last_lines(8, 800) if process else []
        is_about_the_board = mistake in (mistakes.DRIFT, mistakes.ILLEGAL, mistakes.OTHER_RULES)
        board = self._game.showboard() if self._game and is_about_the_board else ""
        exchange = list(self._tail.lines)
        self._report(Finding("FAIL", title, caught.evidence, mistake, exchange, stderr, board))
        self._failures.append(mistake)
        self.hang_up()

    def _is_hopeless(self) -> bool:
        """Whether further steps would only repeat what has been found."""
        failures = self._failures
        return len(failures) >= _MOST_FAILURES or any(mistake.pervasive for mistake in failures)
