"""The one way to run a game between two bots."""

from pathlib import Path

import trio
from msgspec import Struct
from msgspec.structs import replace

from touchline.errors import BotFault, UserError
from touchline.games import Outcome, new_game
from touchline.players.entrant import Entrant
from touchline.players.options import Option
from touchline.players.pool import Pool
from touchline.players.timekeeper import timekeeper
from touchline.players.transcript import Transcript
from touchline.processes.usage import Usage
from touchline.store.notes import Notes
from touchline.store.record import OptionValue, Record

from .adjudication import Adjudicator
from .bot import BotParticipant
from .events import Emit, Ended, Event, Status
from .referee import Referee
from .spec import GameSpec, Terms, derive_seed


class Played(Struct, frozen=True):
    """A finished game, with all that is to be stored and said of it."""

    record: Record
    usage: dict[str, Usage]
    notes: Notes = Notes()
    status: Status | None = None
    warnings: dict[str, str] = {}
    """By bot: something that it did wrong without forfeiting."""
    unstarted: str | None = None
    """The bot that forfeited before its handshake was complete."""

    @property
    def ended(self) -> Ended:
        record = self.record
        return Ended(record.id, record.result or "", record.reason or "", self.status)


class Checked(Struct, frozen=True):
    """What a bot showed of itself before its first game."""

    commands: frozenset[str]
    version: str
    declared: dict[str, Option]
    options: dict[str, OptionValue]
    """The values that the user gave, each in its option's type."""


async def check_bot(bot: Entrant, terms: Terms, pool: Pool) -> Checked:
    """Start a bot, and try its options and its set-up. Raises UserError."""
    try:
        player = await pool.lease(bot, terms.startup)
    except BotFault as fault:
        raise UserError(f"the handshake failed: {fault}") from None
    try:
        await player.try_out(new_game(terms.game), terms.startup)
    finally:
        pool.release(player)
    return Checked(player.commands, player.version, player.options, player.given_options())


async def play_game(spec: GameSpec, pool: Pool, emit: Emit | None = None) -> Played:
    """Referee one game. A bot's fault is a result; any other error leaves the game unplayed.

    Its end is not emitted: the caller does that with `Played.ended`, once the game is stored.
    """
    game, terms = new_game(spec.terms.game), spec.terms
    for move in spec.opening:
        game.play(move)
    transcript = Transcript() if terms.logs else None
    first, second = (
        BotParticipant(bot, terms, pool, seed, transcript=transcript, cores=spec.cores)
        for bot, seed in (
            (spec.first, derive_seed(spec.seed, True)),
            (spec.second, derive_seed(spec.seed, False)),
        )
    )
    rule = terms.adjudication
    adjudicator = Adjudicator(rule, play_out=spec.play_out) if rule else None

    def emit_all_but_the_end(event: Event) -> None:
        if emit and not isinstance(event, Ended):
            emit(event)

    referee = Referee(
        game, first, second, emit=emit and emit_all_but_the_end, id=spec.id, adjudicator=adjudicator
    )
    frozen_before = timekeeper().frozen
    try:
        await referee.play()
    finally:
        if transcript and terms.logs:
            if game.outcome:
                ruling = " ".join([*game.outcome, str(referee.fault or "")])
                transcript.note("referee", "!", ruling.strip())
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(transcript.save, Path(terms.logs), spec.id)
    record = replace(referee.record(), round=spec.round, pair=spec.pair, seed=spec.seed)
    usage = {bot.name: bot.usage for bot in (first, second) if bot.usage.peak_mb}
    called = adjudicator.called if adjudicator and spec.play_out else None
    notes = Notes(
        bots={bot.name: bot.notes() for bot in (first, second)},
        frozen_seconds=timekeeper().frozen - frozen_before,
        called=called.name if called else None,
        margin=_blacks_lead(game.outcome),
    )
    warnings = {bot.name: f"{bot.name}: {bot.warning}" for bot in (first, second) if bot.warning}
    unstarted = next((bot.name for bot in (first, second) if bot.is_unstarted), None)
    return Played(record, usage, notes, referee.status(), warnings, unstarted)


def _blacks_lead(outcome: Outcome | None) -> float | None:
    if outcome is None or outcome.margin is None:
        return None
    return -outcome.margin if outcome.winner == "white" else outcome.margin
