"""The decisions of the search: how long to think, the pie, and when to end the game."""

from random import Random

from touchline.games import Edaraz

from ..thinking import Choice, Effort, Style
from .network import Network, trained_network
from .tree import Tree

_BATCH = 4  # playouts between looks at the clock
_STAGES = (1 / 8, 1 / 4, 3 / 8, 1 / 2, 5 / 8, 3 / 4, 7 / 8, 1)  # of the effort; it may stop at each
_DECIDED = 0.001  # a chance this near to 1
_CONVINCING = 40  # playouts, without which nothing is taken as decided
_OPEN_SHARE = 0.15  # of the cells, that may be nobody's in a settled count
_PATIENCE = 20  # moves, between two proposals


class Search:
    """One of these plays any number of games. Making it compiles the search, or loads it."""

    usual_playouts = 800

    def __init__(self, network: Network | None = None) -> None:
        self._tree = Tree(network or trained_network())
        game = Edaraz(size=3)
        for _ in range(2):  # The second move keeps the tree of the first.
            game.play(self.choose(game, Random(0), Effort(playouts=8), Style()).move)

    def choose(self, game: Edaraz, random: Random, effort: Effort, style: Style) -> Choice:
        """A move of any phase."""
        if game.phase == "answer" and game.lead(str(game.to_move)) > 0:
            return Choice("accept", 1.0, game.lead(str(game.to_move)))

        tree, next_action = self._tree, _at_next_action(game)
        tree.move_to(next_action, style)
        tree.shake(style.luck, random.getrandbits(32))
        # The move after a refusal shares its turn's time with the search behind the proposal.
        refused = game.phase == "play" and game.turn > 0 and not game.can_propose
        self._think(effort, style, briefly=refused)
        node = tree.best()
        win, lead = tree.outlook(node)

        match game.phase:
            case "offer":
                komi = max(0, min(round(lead), len(game.cells)))
                return Choice(f"komi:{komi}")
            case "choose":
                side = "black" if win > 0.5 else "white"
                return Choice(f"side:{side}", max(win, 1 - win), lead if win > 0.5 else -lead)
            case "answer":
                gives_up = self._is_won() and _is_settled(game)
                return Choice("accept" if gives_up else "decline", 1 - win, -lead)
        if self._is_won() and _is_time_to_propose(game):
            return Choice("propose", win, lead)
        line = tree.line(node)
        return Choice(line[0], win, lead, line)

    def _think(self, effort: Effort, style: Style, *, briefly: bool) -> None:
        tree = self._tree
        for share in _STAGES:
            while not effort.done or (effort.spent < share and not tree.is_full):
                tree.grow(_BATCH, style)
                effort.done += _BATCH
            *others, most = sorted(tree.children()["visits"].tolist())
            cannot_change = not others or most - others[-1] > effort.done * (1 / share - 1)
            if briefly or cannot_change or self._is_won():
                break

    def _is_won(self) -> bool:
        """For the player who acts next."""
        tree = self._tree
        return tree.root["visits"] >= _CONVINCING and tree.outlook(tree.best())[0] > 1 - _DECIDED


def _at_next_action(game: Edaraz) -> Edaraz:
    """The game after an offer of no komi, a choice of sides or a refused proposal."""
    while decision := game.default_decision():
        game = game.copy()
        game.play(decision)
    return game


def _is_settled(game: Edaraz) -> bool:
    """Whether nearly every cell holds a stone or is territory."""
    owned = sum(len(game.stones(colour)) + len(cells) for colour, cells in game.territory().items())
    return owned >= (1 - _OPEN_SHARE) * len(game.cells)


def _is_time_to_propose(game: Edaraz) -> bool:
    refused_lately = f"{game.to_move} propose" in game.history[-_PATIENCE:]
    is_ahead = game.lead(str(game.to_move)) > 0
    return game.can_propose and not refused_lately and is_ahead and _is_settled(game)
