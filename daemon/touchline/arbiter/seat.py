"""One decision by a bot that is leased already. `BotParticipant.decide_once` replaces this."""

from touchline.players.player import Player
from touchline.players.pool import Pool

from .bot import BotParticipant
from .spec import Terms


class Seat(BotParticipant):
    def __init__(self, player: Player, terms: Terms, seed: int, pool: Pool) -> None:
        super().__init__(player.bot, terms, pool, seed)
        self.player = player
