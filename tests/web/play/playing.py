"""Playing over HTTP, as the page's script does."""

import html
import json
import re

from tests.web.hosting import eventually, text_of

FRIEND = "(friend)"


class Table:
    """One address of a game."""

    def __init__(self, daemon, path):
        self.daemon, self.path = daemon, path

    @classmethod
    def start(cls, daemon, bot, game="edaraz", size=3, **fields):
        return cls._redirected(
            daemon, daemon.post("/play", game=game, size=size, bot=bot, **fields)
        )

    @classmethod
    def for_two(cls, daemon, **fields):
        host = cls.start(daemon, FRIEND, **fields)
        return host, host.invitation().accept()

    @classmethod
    def _redirected(cls, daemon, answer):
        assert answer.status == 303, answer.text
        return cls(daemon, answer.headers["location"])

    def get(self, route=""):
        return self.daemon.get(self.path + route)

    def post(self, route, **form):
        return self.daemon.post(self.path + route, **form)

    def invitation(self):
        return Table(self.daemon, re.search(r'readonly value="([^"]+)"', self.get().text)[1])

    def accept(self, claim="mine"):
        return self._redirected(self.daemon, self.post("/accept", claim=claim))

    def again(self):
        return self._redirected(self.daemon, self.post("/again"))

    def view(self):
        return json.loads(self.get("/view").text)

    def words(self):
        return html.unescape(text_of(self.view()["panel"]))

    def play(self, *moves):
        """Make each move as soon as it is this player's turn."""
        for move in moves:
            self.wait_for_turn()
            answer = self.post("/move", move=move)
            assert answer.status == 200, answer.text

    def wait_for_turn(self):
        eventually(lambda: self.view()["mover"])

    def ending(self):
        eventually(lambda: self.view()["closed"])
        return self.words()

    def record(self):
        self.ending()
        replay = re.search(r'href="(/games/\d+)"', self.view()["panel"])[1]
        return json.loads(self.daemon.get(f"{replay}/record").text)


def alternate(first, second, moves):
    for index, move in enumerate(moves.split()):
        (first, second)[index % 2].play(move)
