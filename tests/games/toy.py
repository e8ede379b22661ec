"""A third game, with little more than a game must supply.

Register it with `monkeypatch.setitem(GAMES, "toy", Toy)`.
"""

from touchline.games import Game, IllegalMove, MalformedMove
from touchline.games.errors import quote

_MARKS = {None: ".", "black": "X", "white": "O"}


class Toy(Game):
    """Players fill the cells `1` to `size` of a row. Whoever fills the last one wins."""

    name = "toy"

    def set_up(self, options):
        self.row = dict.fromkeys("123456789"[: options.number("size", 5, 1, 9)])

    def parse(self, move):
        if move not in list("123456789"):
            raise MalformedMove(f"{quote(move)} is not a digit from 1 to 9")
        return move, move

    def apply(self, cell, mover):
        if cell not in self.row:
            raise IllegalMove("off-board", f"there is no cell {cell}")
        if self.row[cell]:
            raise IllegalMove("occupied", f"{cell} is filled")
        self.row[cell] = mover
        self.end_turn()

    def occupied(self, colour):
        return [cell for cell, owner in self.row.items() if owner == colour]

    def legal_moves(self):
        return [] if self.outcome else self.occupied(None)

    def score(self):
        return float(len(self.occupied("black"))), float(len(self.occupied("white")))

    def showboard(self):
        marks = " ".join(_MARKS[owner] for owner in self.row.values())
        return f"{self.caption}\n{' '.join(self.row)}\n{marks}"

    @classmethod
    def match_limit(cls, rules):
        return rules["size"]
