"""A game as one visitor sees it, in a player's words."""

from html import escape
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup

from touchline.games import Game, GameError, IllegalMove

from ..render import render
from .snapshot import SEATS, Seat, Told, other_seat
from .tickets import Ticket


class Side(NamedTuple):
    seat: Seat
    who: str
    name: str
    to_move: bool
    away: bool


class View:
    """Made on the loop in no time; its methods draw, and are for a thread."""

    def __init__(self, ticket: Ticket) -> None:
        hosted = ticket.game
        self.token = ticket.token
        self.seat = ticket.seat
        self.setup = hosted.setup
        self.snapshot = hosted.snapshot
        self.game = hosted.snapshot.game
        self.version = hosted.version
        self._present = {seat: hosted.is_present(seat) for seat in SEATS}

    # Who is who

    def name(self, seat: Seat) -> str:
        """As the subject of a sentence."""
        if seat == self.seat:
            return "You"
        if self.seat:
            return self.setup.bot or "Your friend"
        return "The host" if seat == self.setup.host_seat else "The friend"

    @property
    def me(self) -> str | None:
        """The visitor's colour; `first` or `second` until sides are chosen."""
        return self.snapshot.who(self.seat) if self.seat else None

    @property
    def opponent(self) -> str:
        """The other player's name."""
        return self.name(other_seat(self.seat or self.setup.host_seat))

    @property
    def my_turn(self) -> bool:
        return self.seat is not None and self.seat == self.snapshot.seat_to_move

    @property
    def sides(self) -> list[Side]:
        """Both players, with Black before White."""
        snapshot = self.snapshot
        in_play = snapshot.seat_to_move is not None
        both = (
            Side(
                seat,
                snapshot.who(seat),
                self.name(seat),
                to_move=seat == snapshot.seat_to_move,
                away=in_play and not (self.setup.bot or seat == self.seat or self._present[seat]),
            )
            for seat in SEATS
        )
        return sorted(both, key=lambda side: side.who)

    # How it stands

    @property
    def verdict(self) -> str:
        """Who won and how; empty while the game goes on."""
        snapshot, outcome = self.snapshot, self.game.outcome
        if not outcome:
            return ""
        if snapshot.bot_failed(self.setup):
            return f"No result: {self.setup.bot} could not play"

        def name(colour: str) -> str:
            """The winner begins the sentence, and the loser is inside it."""
            seat = snapshot.seat_of(colour)
            as_is = colour == outcome.winner or self.setup.is_bot(seat)
            return self.name(seat) if as_is else self.name(seat).lower()

        return outcome.describe(name("black"), name("white"))

    @property
    def news(self) -> list[list[Told]]:
        """Each player's latest run of moves, since a bot answers before one's own can be read."""
        runs = groupby(self.snapshot.told, key=lambda move: move.seat)
        return [list(run) for _, run in runs][-2:]

    def board(self, game: Game) -> Markup:
        """The picture, under a caption that has none of the referee's notation."""
        caption, limit = f"Turn {self.game.turn + 1}", game.rules["limit"]
        if self.game.outcome:
            caption = "Final position"
        elif limit:
            caption += f" of {limit}"
        return Markup(game.svg().replace(escape(game.caption), escape(caption)))

    def as_json(self) -> dict[str, Any]:
        return {
            "version": self.version,
            "closed": self.snapshot.closed,
            "inviting": self.snapshot.inviting,
            "mover": self.me if self.my_turn else None,
            "moves": len(self.snapshot.told),
            "board": self.board(self.game),
            # The controls try moves out, so they get a game of their own.
            "panel": render("play/panel.html", view=self, game=self.game.copy()),
        }

    # Trying a move

    def after(self, move: str) -> Game:
        """The game as it would be after the visitor's move, if one is given. Raises GameError."""
        game = self.game.copy()
        if move:
            game.play(move, self.me)
        return game

    def refusal(self, move: str) -> str:
        try:
            self.after(move)
        except IllegalMove as illegal:
            return Markup(render("play/refusal.html", game=self.game, illegal=illegal)).striptags()
        except GameError as error:
            return str(error)
        return ""

    def drafted(self, move: str) -> dict[str, str]:
        """The board and the prompt in the middle of a turn, or else why the draft is refused."""
        if refusal := self.refusal(move):
            return {"refusal": refusal}
        game = self.after(move)
        prompt = render("play/draft.html", view=self, game=game, draft=move)
        return {"board": self.board(game), "prompt": prompt}
