"""People's games, and the secret addresses that lead to them."""

import secrets
from dataclasses import dataclass, field
from typing import NamedTuple

import trio

from .hosted_game import HostedGame
from .places import Places
from .session import Connect
from .snapshot import Seat, Setup, other_seat

KEPT_GAMES = 1000
KEPT_MOVES = 200_000


class Ticket(NamedTuple):
    """What an address allows. An invitation has no seat: it can be accepted once, and watched."""

    token: str
    game: HostedGame
    seat: Seat | None


@dataclass
class _Issued:
    """What has been handed out for one game."""

    tickets: dict[Seat | None, Ticket] = field(default_factory=dict)
    claim: str = ""
    """The secret with which the invitation was accepted."""
    rematch: str = ""
    """The token of the invitation to the same friends' next game."""


class Tickets:
    """Starts games, finds them by their tokens, and forgets the least wanted when they pile up."""

    def __init__(self, connect: Connect, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._places = Places(connect, nursery)
        self._by_token: dict[str, Ticket] = {}
        self._by_game: dict[HostedGame, _Issued] = {}

    def find(self, token: str) -> Ticket | None:
        return self._by_token.get(token)

    def invitation(self, game: HostedGame) -> Ticket | None:
        return self._by_game[game].tickets.get(None)

    async def start(self, setup: Setup) -> Ticket:
        """Start a game, and return its host's ticket. Raises GameError or Failure."""
        game = HostedGame(setup, self._places, self._nursery)
        await game.begin()
        self._make_room()
        self._by_game[game] = _Issued()
        if setup.bot is None:
            self._issue(game, None)
        return self._issue(game, setup.host_seat)

    async def again(self, game: HostedGame, seat: Seat) -> Ticket:
        """The same seat in another game on the same terms. Two friends who both ask meet in it."""
        issued = self._by_game[game]
        offer = self.find(issued.rematch)
        if offer and offer.game.snapshot.inviting:
            return self._by_game[offer.game].tickets.get(seat) or self._seat_friend(offer.game)
        ticket = await self.start(game.setup._replace(host_seat=seat))
        if invitation := self.invitation(ticket.game):
            issued.rematch = invitation.token
        return ticket

    def accept(self, invitation: Ticket, claim: str) -> Ticket | None:
        """The friend's ticket; None if somebody else has it.

        `claim` is a secret of the form that was sent, so a form that is sent twice gets one seat.
        """
        game = invitation.game
        issued = self._by_game[game]
        if game.snapshot.inviting:
            issued.claim = claim
            return self._seat_friend(game)
        same = claim and secrets.compare_digest(claim.encode(), issued.claim.encode())
        return issued.tickets[other_seat(game.setup.host_seat)] if same else None

    def _seat_friend(self, game: HostedGame) -> Ticket:
        game.welcome_friend()
        return self._issue(game, other_seat(game.setup.host_seat))

    def _issue(self, game: HostedGame, seat: Seat | None) -> Ticket:
        ticket = Ticket(secrets.token_urlsafe(16), game, seat)
        self._by_token[ticket.token] = self._by_game[game].tickets[seat] = ticket
        return ticket

    def _make_room(self) -> None:
        moves = sum(len(game.snapshot.told) for game in self._by_game)
        for game in sorted(self._by_game, key=_worth):
            if len(self._by_game) < KEPT_GAMES and moves < KEPT_MOVES:
                break
            if not game.has_place:
                moves -= len(game.snapshot.told)
                for ticket in self._by_game.pop(game).tickets.values():
                    del self._by_token[ticket.token]


def _worth(game: HostedGame) -> tuple[bool, bool, float]:
    """Finished games go first, and then those that never got under way."""
    return not game.snapshot.closed, game.snapshot.both_have_moved, game.last_move_at
