from random import Random

from tests.games.playing import played, played_at_random
from touchline_bots.samples.edaraz.greedy import choose


def test_it_beats_random_play_without_proposing():
    random, wins = Random(1), 0
    for colour in ["black", "white"] * 10:
        game = played("edaraz size=5 limit=600")
        while not game.outcome:
            ours = game.to_move == colour
            game.play(choose(game, random) if ours else random.choice(game.legal_moves()))
        assert f"{colour} propose" not in game.history
        wins += game.outcome.winner == colour
    assert wins >= 16


def test_it_leaves_the_game_as_it_was_and_follows_its_seed():
    game = played_at_random("edaraz size=5", 12)
    before = game.state()
    assert choose(game, Random(1)) == choose(game, Random(1))
    assert game.state() == before


def test_it_plays_every_phase():
    for rules in "pie=on", "handicap=3":
        game = played(f"edaraz size=3 {rules} limit=100")
        while not game.outcome:
            game.play(choose(game, Random(1)))
        assert game.outcome.reason == "no-action"


def test_it_accepts_only_an_end_that_it_wins():
    assert choose(played("edaraz size=3", "c3 propose"), Random(1)) == "accept"
    assert choose(played("edaraz size=3 komi=19", "c3 propose"), Random(1)) == "decline"
