"""A third game, to show that nothing depends on there being two.

Register it with `monkeypatch.setitem(GAMES, "toy", Toy)`.
"""

from touchline.games import Game, IllegalMove, MalformedMove
from touchline.games.errors import quote
from touchline.games.picture import disc, frame

_MARKS = {None: ".", "black": "X", "white": "O"}


class Toy(Game):
    """Players fill the cells `1` to `size` of a row. Whoever fills the last one wins."""

    name = "toy"

    def _read_options(self, options):
        options.number("size", 5, 1, 9)

    def _set_up(self):
        self._row = dict.fromkeys("123456789"[: self.rules["size"]])

    def _unshare(self):
        self._row = self._row.copy()

    def _parse(self, move):
        if move.lower() not in ("resign", *"123456789"):
            raise MalformedMove(f"{quote(move)} is not a digit from 1 to 9")
        return move.lower(), move

    def _apply(self, action, mover):
        if action not in self._row:
            raise IllegalMove("off-board", f"there is no cell {action}")
        if self._row[action]:
            raise IllegalMove("occupied", f"{action} is filled")
        self._row[action] = mover
        self._end_turn(mover)
        return action

    def _revert(self, memo, mover):
        self._row[memo] = None

    def _can_act(self, colour):
        return None in self._row.values()

    def _occupied_by(self, colour):
        return [cell for cell, owner in self._row.items() if owner == colour]

    def legal_moves(self):
        return [] if self.outcome else self._occupied_by(None)

    def score(self):
        return float(len(self._occupied_by("black"))), float(len(self._occupied_by("white")))

    def showboard(self):
        marks = " ".join(_MARKS[owner] for owner in self._row.values())
        return f"{self.caption}\n{' '.join(self._row)}\n{marks}"

    def svg(self):
        filled = [(int(cell), owner) for cell, owner in self._row.items() if owner]
        return frame(self, 60, [disc("stone", owner, 64 * n, 30, 28) for n, owner in filled], [])

    @classmethod
    def match_limit(cls, rules):
        return rules["size"]
