"""`check-game` finds each kind of mistake in a game, and says which moves show it."""

import pytest

from tests.games.packages import add_package, installed
from tests.games.toy import Toy
from tests.support import ROOT, touchline
from touchline.check import game_playouts
from touchline.check.game_playouts import BrokenPromise, check_game
from touchline.games import GAMES, IllegalMove, Outcome


class BadUndo(Toy):
    def revert(self, memo, mover):
        pass


class ShallowCopy(Toy):
    def copy(self):
        twin = super().copy()
        twin.row = self.row
        return twin


class ListsTooMuch(Toy):
    def legal_moves(self):
        return [] if self.outcome else list(self.row)


class ListsAfterTheEnd(Toy):
    def legal_moves(self):
        return self.occupied(None)


class AcceptsTooMuch(Toy):
    def apply(self, cell, mover):
        self.row[cell] = mover
        self.end_turn()


class ChangesBeforeRefusing(Toy):
    def apply(self, cell, mover):
        if self.row.get(cell):
            self.row[cell] = mover
            raise IllegalMove("occupied", "too late")
        super().apply(cell, mover)


class TrustsItsInput(Toy):
    def parse(self, move):
        return move, str(int(move))


class NeverEndsATurn(Toy):
    def apply(self, cell, mover):
        if cell not in self.row:
            raise IllegalMove("off-board", "no such cell")


class Loops(Toy):
    def score(self):
        while self.turn == 2:
            pass
        return super().score()


class LeaksItsRow(Toy):
    def state(self):
        return super().state() | {"row": self.row}


class CountsInThirds(Toy):
    def score(self):
        return self.turn / 3, 0.0


class MisspellsItsEnd(Toy):
    def end_turn(self, outcome=None):
        super().end_turn(Outcome("black wins", "luck"))


class DrawsAGap(Toy):
    def showboard(self):
        return f"{self.caption}\n\nboard"


class DrawsAScript(Toy):
    def svg(self):
        return '<svg onload="alert(1)"/>'


class FoldsTheBoard(Toy):
    def images(self, place):
        return [place, "1"]


class CannotStart(Toy):
    def set_up(self, options):
        raise KeyError("size")


class Prints(Toy):
    def apply(self, cell, mover):
        print("thinking")
        super().apply(cell, mover)


MISTAKES = {
    BadUndo: "after 1 and an undo",
    ShallowCopy: "in the copy",
    ListsTooMuch: "is refused: occupied",
    ListsAfterTheEnd: "after the end",
    AcceptsTooMuch: "accepted, but not listed",
    ChangesBeforeRefusing: "was refused",
    TrustsItsInput: "test_check_game.py, line",
    NeverEndsATurn: "without end_turn()",
    LeaksItsRow: "emptied its lists",
    CountsInThirds: "0.333",
    MisspellsItsEnd: "is no result",
    DrawsAGap: "empty line",
    DrawsAScript: "onload",
    FoldsTheBoard: "two pieces go to 1",
    CannotStart: "KeyError",
    Prints: "printed 'thinking",
}


def broken_promise(monkeypatch, game):
    monkeypatch.setitem(GAMES, "toy", game)
    with pytest.raises(BrokenPromise) as broken:
        list(check_game("toy", moves=20))
    return broken.value


@pytest.mark.parametrize("game", MISTAKES, ids=lambda game: game.__name__)
def test_a_mistake_is_found(monkeypatch, game):
    monkeypatch.setattr(game_playouts, "_MOVES_IN_A_TURN", 20)
    assert MISTAKES[game] in broken_promise(monkeypatch, game).cause


def test_an_endless_loop_is_a_broken_promise(monkeypatch):
    monkeypatch.setattr(game_playouts, "_CPU_SECONDS", 0.5)
    assert "still running" in broken_promise(monkeypatch, Loops).cause


def test_the_command_names_the_moves_that_break_a_promise(tmp_path):
    source = """
    from tests.games.toy import Toy
    class Late(Toy):
        def score(self):
            return 1 / (self.turn - 3) * 0, 0.0
    """
    add_package(tmp_path, "late", {"toy": "late:Late"}, source)
    done = touchline("check-game", "toy", "--moves", 9, env=installed(tmp_path, ROOT), status=1)
    *passed, failed, _, moves, cause = done.stdout.splitlines()
    assert [line.split()[0] for line in passed] == ["pass", "pass"]
    assert failed == "FAIL  toy size=3 limit=3"
    assert len(moves.split()[1:]) == 3
    assert "late.py, line 5: ZeroDivisionError" in cause


def test_an_order_that_differs_between_processes_is_found(tmp_path):
    source = """
    from tests.games.toy import Toy
    class Unordered(Toy):
        def legal_moves(self):
            return sorted(super().legal_moves(), key=hash)
    """
    add_package(tmp_path, "unordered", {"toy": "unordered:Unordered"}, source)
    arguments = ["check-game", "toy", "size=9", "--moves", 1]
    done = touchline(*arguments, env=installed(tmp_path, ROOT), status=1)
    assert "in every process" in done.stdout


@pytest.mark.parametrize(
    ("words", "cause"), [(["edraz"], "did you mean edaraz"), (["belt", "size=3"], "from 4 to 40")]
)
def test_a_wrong_name_or_option_is_one_line(words, cause):
    (line,) = touchline("check-game", *words, status=2).stderr.splitlines()
    assert cause in line
