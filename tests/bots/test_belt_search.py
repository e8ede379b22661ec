"""The search has no clock here, so every test gives the same turns on any machine."""

from random import Random

import pytest

pytest.importorskip("numba")

from tests.bots.belt_games import BELT, ODD_RULES, blindly, play_out, set_up
from touchline.games import Belt
from touchline.games.belt.geometry import format_point
from touchline_bots.samples.belt import greedy
from touchline_bots.samples.belt.board import BELTED, NO_ROOM, NOBODY, NOWHERE, OFF
from touchline_bots.samples.belt.climb import TRIALS
from touchline_bots.samples.belt.position import board_of
from touchline_bots.samples.belt.search import Search
from touchline_bots.samples.thinking import Effort, Style

pytestmark = pytest.mark.timeout(600)  # Any of them may be the one that waits for the compiler.


@pytest.fixture(scope="module")
def search():
    return Search()


@pytest.fixture
def think(search):
    return lambda game: search.choose(game, Random(0), Effort(playouts=2000), Style())


@pytest.fixture
def choose(search):
    return lambda game, random: search.choose(game, random, Effort(playouts=400), Style()).move


def crowded(seed, **rules):
    """A game in which every piece has been put down at random."""
    game, random = Belt(size=9, **rules), Random(seed)
    while game.supply:
        game.play(blindly(game, random))
    return game


def point(x, y):
    return format_point((int(x), int(y)))


def test_the_referee_allows_every_capture_that_it_foresees():
    kinds = set()
    for seed in range(40):
        game = crowded(seed)
        game.play(f"{game.pieces(game.to_move)[0]}>off")  # A closing piece needs a source.
        board = board_of(game)
        centres = list(map(point, board["x"], board["y"]))
        for piece, (_, kind, lift, x, y) in enumerate(board["danger"][: board["pieces"]].tolist()):
            if board["colour"][piece] == OFF:
                continue
            assert (kind == BELTED) == game.is_belted(centres[piece])
            if BELTED < kind < NO_ROOM and board["colour"][piece] != board["mover"]:
                source = "off" if lift == NOBODY else centres[lift]
                target = "off" if x == NOWHERE else point(x, y)
                assert game.is_legal(f"{source}>{target};{centres[piece]}>off")
                kinds.add(kind)
    assert kinds == set(range(BELTED + 1, NO_ROOM))


@pytest.mark.parametrize("rules", ODD_RULES, ids=str)
def test_plays_legally_under_any_rules(choose, rules):
    game = play_out(Belt(limit=40, **rules), choose, choose)
    assert game.outcome.reason in ("limit", "no-action")


def test_closes_a_belt_takes_the_last_enemy_and_leaves_nothing_to_take(think):
    game = set_up([*BELT[:2], "2,8"], ["5,5"], pieces=5)
    choice = think(game)
    game.play(choice.move)
    assert game.outcome == ("B+", "no-action")
    assert (choice.win, choice.lead) == (1, 5)


def test_lifts_its_own_loose_piece_to_close_a_belt(think):
    game = set_up([*BELT, "3.7,3.7"], ["5,5", "8,2"], pieces=7)
    game.play("off>off")
    game.play("2,8")
    assert "5,5" not in game.belted
    game.play(think(game).move)
    assert game.score() == (5, 2)


def test_saves_its_belted_piece(think):
    game = set_up(["5,5"], BELT)
    game.play(think(game).move)
    assert not set(game.pieces("black")) & set(game.belted)


@pytest.mark.parametrize("recolor", ["on", "off"])
@pytest.mark.parametrize("weaker", [blindly, greedy.choose])
def test_finishes_off_the_weaker_bots_with_either_colour(choose, weaker, recolor):
    rules = {"size": 8, "limit": 400, "recolor": recolor}
    assert play_out(Belt(**rules), choose, weaker).outcome == ("B+", "no-action")
    assert play_out(Belt(**rules), weaker, choose).outcome == ("W+", "no-action")


def test_a_seed_reproduces_the_game(choose):
    first, other, again = (
        play_out(Belt(size=6, limit=16), choose, choose, seed).history for seed in (1, 2, 1)
    )
    assert first == again != other


@pytest.mark.parametrize("style", [Style(), Style(plans=1), Style(plans=32, answers=0.9)], ids=str)
def test_stops_with_a_legal_line_whenever_its_effort_runs_out(search, style):
    game = crowded(0)
    for playouts in range(1, 1500, 131):
        effort, trial = Effort(playouts), game.copy()
        for move in search.choose(game, Random(0), effort, style).pv:
            trial.play(move)
        assert playouts <= effort.done < playouts + 2 * sum(TRIALS)
    assert game.is_legal(search.choose(game, Random(0), Effort(seconds=0), style).move)


@pytest.mark.parametrize(("black", "win"), [(["2,2", "2,8"], 1), (["2,2"], 0.5), ([], 0)])
def test_knows_the_result_in_the_last_turn(think, black, win):
    game = set_up(black, ["8,8", "8,2", "5,5"], limit=7)
    choice = think(game)
    game.play(choice.move)
    assert (choice.win, choice.lead) == (win, game.lead("black"))
