"""Making bots ready to play: each is built if it needs that, started, and tried."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec.structs import replace

from touchline.arbiter.play import Checked, Played, check_bot
from touchline.arbiter.spec import GameSpec
from touchline.errors import UserError
from touchline.games import new_game
from touchline.nurseries import together
from touchline.players.entrant import Entrant
from touchline.players.player import require
from touchline.players.pool import open_pool
from touchline.processes.failures import CannotStart, NoSandbox
from touchline.store.record import version_label

from .config.builds import BuildFailed, Builds, open_builds
from .config.settings import League
from .config.submissions_privacy import conceal
from .executors.local import Executor


class Candidate(NamedTuple):
    """A bot as it would play. `version` is None if it was not tried, and `cause` if it passed."""

    bot: Entrant
    version: str | None = None
    cause: str | None = None
    build_log: str = ""
    commands: frozenset[str] = frozenset()


class Admission:
    """Tries a league's bots, at its start and after each reload. It changes no roster itself."""

    def __init__(self, executor: Executor, builds: Builds, secrets: Sequence[Path] = ()) -> None:
        """`secrets` are hidden from sandboxed bots, as the league's own files are."""
        self._executor, self._builds, self._secrets = executor, builds, secrets
        self._passed: dict[str, tuple[Entrant, Checked]] = {}

    async def examine(self, league: League, at_once: int) -> list[Candidate]:
        """Every bot of the league, in order. One that passed and is unchanged is not run again."""
        limiter = trio.CapacityLimiter(max(2, at_once))
        private = (*league.private_paths, *self._secrets)
        bots = await trio.to_thread.run_sync(conceal, league.bots, league.db, private)
        found: dict[str, Candidate] = {}

        async def examine(bot: Entrant) -> None:
            async with limiter:
                found[bot.name] = await self._examine(bot, league)

        async with together() as nursery:
            for bot in bots:
                nursery.start_soon(examine, bot)
        return _check_against_rivals([found[bot.name] for bot in bots], league)

    async def try_again(self, bot: Entrant, league: League) -> Candidate:
        """Check a bot afresh, without building it."""
        self._passed.pop(bot.name, None)
        return await self._check(Candidate(bot), league)

    async def _examine(self, bot: Entrant, league: League) -> Candidate:
        if bot.remote or bot.paused:
            return Candidate(bot)
        try:
            built, log = await self._builds.build(bot, league.build_time)
        except BuildFailed as failure:
            return Candidate(replace(bot, version=failure.version), None, str(failure), failure.log)
        return await self._check(Candidate(built, build_log=log), league)

    async def _check(self, candidate: Candidate, league: League) -> Candidate:
        bot = replace(candidate.bot, stamp=stamp(candidate.bot))
        tried, checked = self._passed.get(bot.name, (None, None))
        if not checked or tried != without_hidden_paths(bot):
            try:
                checked = await self._executor.check(bot, league.terms)
            except NoSandbox:
                raise
            except UserError as error:
                return candidate._replace(bot=bot, cause=str(error))
            self._passed[bot.name] = without_hidden_paths(bot), checked
        version = version_label(checked.version, checked.options)
        return candidate._replace(bot=bot, version=version, commands=checked.commands)


def _check_against_rivals(candidates: list[Candidate], league: League) -> list[Candidate]:
    """If any bot may choose the komi or the like, every other must be able to hear of it."""
    if not any(each.bot.remote or "all_phases" in each.commands for each in candidates):
        return candidates
    game = new_game(league.terms.game)

    def judge(candidate: Candidate) -> Candidate:
        try:
            if candidate.version is not None:
                require(candidate.bot.name, candidate.commands, game, against_all_phases=True)
        except UserError as error:
            return candidate._replace(cause=str(error))
        return candidate

    return list(map(judge, candidates))


def causes_of(league: League, candidates: Sequence[Candidate]) -> list[str]:
    """For each bot or folder that cannot play, why."""
    misnamed = [
        f"the folder '{name}' cannot be entered: {cause}" for name, cause in league.misnamed
    ]
    return [each.cause for each in candidates if each.cause] + misnamed


def refuse_the_broken(league: League, candidates: Sequence[Candidate]) -> None:
    if league.on_broken == "refuse" and (causes := causes_of(league, candidates)):
        raise refusal(causes)


def refusal(causes: Sequence[str]) -> UserError:
    """One error that lists every broken bot."""
    if len(causes) == 1:
        return UserError(causes[0])
    return UserError.of_lines([f"{len(causes)} bots cannot play:", *causes])


def without_hidden_paths(bot: Entrant) -> Entrant:
    """For comparing a bot with its earlier self: what is hidden changes with its rivals."""
    return replace(bot, sandbox=replace(bot.sandbox, hidden=())) if bot.sandbox else bot


def stamp(bot: Entrant) -> str:
    """Changes when the program or the script of a bot's command does, as in a rebuild."""
    marks = []
    for word in bot.program_files():
        with suppress(OSError):
            status = os.stat(Path(bot.cwd or "", word))  # noqa: PTH116
            marks.append(f"{status.st_mtime_ns}:{status.st_size}")
    return " ".join(marks)


def excuse_a_rebuild(spec: GameSpec, played: Played) -> None:
    """Raise CannotStart, to void the forfeit, if a bot failed to start after its files changed."""
    for bot in (spec.first, spec.second):
        if played.unstarted == bot.name and stamp(bot) != bot.stamp:
            raise CannotStart(bot.name, "its files have changed, and it fails at its start")


@asynccontextmanager
async def built_alone(bot: Entrant, league: League) -> AsyncIterator[Entrant]:
    """For a command that runs one bot outside any league. Raises UserError."""
    with open_builds(league.db) as builds:
        (confined,) = conceal([bot], league.db)
        yield (await builds.build(confined, league.build_time)).bot


async def examine_alone(bot: Entrant, league: League) -> Checked:
    async with built_alone(bot, league) as built, open_pool() as pool:
        return await check_bot(built, league.terms, pool)
