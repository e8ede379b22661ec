"""The one way to run a game between two bots."""

from pathlib import Path

import trio
from msgspec import Struct
from msgspec.structs import replace

from touchline.errors import BotFault, UserError
from touchline.games import new_game
from touchline.players.entrant import Entrant
from touchline.players.pool import Pool
from touchline.players.transcript import Transcript
from touchline.processes.usage import Usage
from touchline.store.notes import Notes
from touchline.store.record import Record

from .bot import BotParticipant
from .events import Emit, Ended, Event, Status
from .referee import Referee
from .spec import GameSpec, Terms, derive_seed


class Played(Struct, frozen=True):
    record: Record
    usage: dict[str, Usage]
    notes: Notes = Notes()
    status: Status | None = None

    @property
    def ended(self) -> Ended:
        record = self.record
        return Ended(record.id, record.result or "", record.reason or "", self.status)


async def check_bot(bot: Entrant, terms: Terms, pool: Pool) -> frozenset[str]:
    """Start a bot and try its set-up. Returns its commands, or raises UserError."""
    try:
        player = await pool.lease(bot, terms.startup)
    except BotFault as fault:
        raise UserError(f"the handshake failed: {fault}") from None
    try:
        await player.try_out(new_game(terms.game), terms.startup)
    finally:
        pool.release(player)
    return player.commands


async def play_game(spec: GameSpec, pool: Pool, emit: Emit | None = None) -> Played:
    """Referee one game. A bot's fault is a result; any other error leaves the game unplayed.

    Its end is not emitted: the caller does that with `Played.ended`, once the game is stored.
    """
    game, terms = new_game(spec.terms.game), spec.terms
    for move in spec.opening:
        game.play(move)
    transcript = Transcript() if terms.logs else None
    first, second = (
        BotParticipant(bot, terms, pool, derive_seed(spec.seed, is_first), transcript=transcript)
        for bot, is_first in ((spec.first, True), (spec.second, False))
    )

    def emit_all_but_the_end(event: Event) -> None:
        if emit and not isinstance(event, Ended):
            emit(event)

    referee = Referee(game, first, second, emit=emit and emit_all_but_the_end, id=spec.id)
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
    usage = {bot.name: bot.usage for bot in (first, second) if bot.usage}
    return Played(record, usage, status=referee.status())
