"""Holds a game against its slow model, move for move."""

from tests.games.playing import refusal


class Refused(Exception):
    """A model refuses a move. The argument is the reason code."""


def require(condition, code):
    if not condition:
        raise Refused(code)


class Lockstep:
    """A model is immutable: `play` gives the next one, and `state` some of the real keys."""

    def __init__(self, game, model):
        self.game = game
        self.past = [(model, game.state())]
        self.check()

    @property
    def model(self):
        return self.past[-1][0]

    @property
    def state(self):
        return self.past[-1][1]

    def check(self):
        expected = self.model.state()
        assert {key: self.state[key] for key in expected} == expected

    def play(self, move):
        """Returns the reason code, or None if the move was made."""
        try:
            model = self.model.play(move)
        except Refused as refused:
            (code,) = refused.args
            assert refusal(self.game, move) == code
            assert self.game.state() == self.state
            return code
        self.game.play(move)
        self.past.append((model, self.game.state()))
        self.check()
        return None

    def undo(self):
        if len(self.past) > 1:
            self.game.undo()
            self.past.pop()
            assert self.game.state() == self.state
