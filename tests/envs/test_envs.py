"""The environments, against PettingZoo's own tests and against the referee."""

from copy import deepcopy
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from tests.games.playing import played_at_random
from touchline.games import GameError, IllegalMove, new_game
from touchline.games.belt import encoding as belt
from touchline.games.edaraz import encoding as edaraz
from touchline_bots.envs import env
from touchline_bots.policy import follow


def allowed(table):
    return np.flatnonzero(table.last()[0]["action_mask"]).tolist()


def plane(table, agent, name):
    planes = (belt if table.game.name == "belt" else edaraz).PLANES
    return table.observe(agent)["observation"][..., planes.index(name)]


def spots(plane):
    return np.argwhere(plane).tolist()


@pytest.mark.filterwarnings("ignore::UserWarning")  # Its advice on names and on dictionaries.
@pytest.mark.parametrize("description", ["edaraz size=4", "belt size=5 limit=20"])
def test_pettingzoo_accepts_it(description):
    api_test(env(description), num_cycles=200)
    seed_test(lambda: env(description), num_cycles=20)


@pytest.mark.parametrize("rules", ["", "komi=2 lifeline=before", "handicap=3"])
def test_the_mask_of_edaraz_is_the_referees_ruling(rules):
    table, random = env(f"edaraz size=3 {rules}"), Random(rules)
    moves = [*(f"{x}{y}" for x in "abcde" for y in range(1, 6)), "release"]
    for _ in range(8):
        table.reset()
        game = table.unwrapped.game
        while not game.outcome:
            assert table.agent_selection == game.to_move
            assert allowed(table) == [n for n, move in enumerate(moves) if game.is_legal(move)]
            action = random.choice(allowed(table))
            table.step(action)
            assert game.moves[-1].text == moves[action]


@pytest.mark.parametrize("rules", ["pieces=7", "pieces=30 recolor=off", "pieces=1"])
def test_the_mask_of_belt_is_the_referees_ruling(rules):
    table, random = env(f"belt size=4 limit=40 {rules}"), Random(rules)
    game, arrays = table.unwrapped.game, table.unwrapped.encoding
    lattice = [f"{x / 2:g},{y / 2:g}" for x in range(1, 8) for y in range(1, 8)]

    def choose(ruling):
        assert allowed(table) == sorted(ruling)
        special = [action for action in ruling if action >= arrays.supply]
        action = random.choice(special if special and random.random() < 0.3 else list(ruling))
        table.step(action)
        return ruling[action]

    def nearest(piece):
        x, y = (int((float(n) - 0.25) * 2) for n in piece.split(","))
        return 7 * x + y

    while not game.outcome:
        if random.random() < 0.3:  # An opponent in a league keeps to no lattice.
            x, y = (random.randint(500, 3500) / 1000 for _ in "xy")
            if game.is_legal(f"{x},{y}") and game.turn < 39:
                game.play(f"{x},{y}")
                table.agent_selection = game.to_move
        referee, turn = game.copy(), ""
        for _ in range(2):
            so_far = referee.copy()
            if turn:
                so_far.play(turn[:-1])
            pieces = {nearest(p): p for p in so_far.pieces("black") + so_far.pieces("white")}
            sources = {**pieces, arrays.supply: "off"}
            ruling = {n: p for n, p in sources.items() if referee.is_legal(f"{turn}{p}>off")}
            source = choose(ruling | ({arrays.end_turn: None} if turn else {}))
            if source is None:
                break
            targets = dict(enumerate([*lattice, "off", *[source] * (source != "off")]))
            ruling = {n: p for n, p in targets.items() if referee.is_legal(f"{turn}{source}>{p}")}
            turn += f"{source}>{choose(ruling)};"
        assert game.moves[-1].text == turn[:-1]


def test_in_belt_one_turn_can_close_a_belt_and_capture():
    table = env("belt", size=9)
    arrays = table.encoding
    black, *white = (17 * i + j for i, j in [(8, 8), (10, 8), (9, 10), (11, 10)])
    for action in (arrays.supply, black, arrays.end_turn):
        table.step(action)
    for action in (arrays.supply, white[0], arrays.supply, white[1]):
        table.step(action)
    assert white[1] not in allowed(table)
    for action in (arrays.supply, white[2], white[0]):
        table.step(action)
    assert spots(plane(table, "black", "held enemy")) == [[10, 8]]
    table.step(arrays.in_place)
    assert table.game.score() == (3, 1)


def test_an_observation_is_from_its_agents_side():
    table = env("edaraz size=3 komi=2 limit=4")
    table.step(1 * 5 + 2)
    assert table.game.history == ["black b3"]
    assert spots(plane(table, "black", "own")) == spots(plane(table, "white", "enemy")) == [[1, 2]]
    assert (plane(table, "black", "cell").sum(), plane(table, "black", "edge").sum()) == (19, 12)
    assert plane(table, "black", "black").all() and not plane(table, "white", "black").any()
    assert plane(table, "white", "own captives") == pytest.approx(np.full((5, 5), 2 / 19))
    assert (plane(table, "white", "progress") == 0.25).all()
    assert not table.observe("black")["action_mask"].any()


def test_a_piece_off_the_lattice_shows_with_its_offset():
    table = env("belt size=4")
    table.game.play("1.1,2.9")
    assert spots(plane(table, "white", "enemy")) == [[1, 5]]
    assert plane(table, "white", "x offset")[1, 5] == pytest.approx(0.7)
    assert plane(table, "white", "y offset")[1, 5] == pytest.approx(0.3)
    assert spots(1 - plane(table, "white", "grey")) == [
        [i, j] for i in (2, 3, 4) for j in (2, 3, 4)
    ]


@pytest.mark.parametrize(
    ("description", "rewards"),
    [("edaraz limit=1", {"black": 1, "white": -1}), ("belt limit=2", {"black": 0, "white": 0})],
)
def test_the_reward_comes_at_the_end(description, rewards):
    table, seen = env(description), {}
    for agent in table.agent_iter():
        _, seen[agent], terminated, truncated, _ = table.last()
        assert not truncated and (terminated or seen[agent] == 0)
        table.step(None if terminated else allowed(table)[-1])
    assert seen == rewards
    with pytest.raises(IllegalMove, match="reset"):
        table.step(None)


def test_the_limit_of_a_match_applies():
    assert env("belt").game.rules["limit"] == 400
    assert env("edaraz", size=2).game.rules["limit"] == 70


@pytest.mark.parametrize("name", ["edaraz", "belt"])
def test_a_masked_action_changes_nothing(name):
    table = env(name, size=4)
    table.step(allowed(table)[0])
    before, options = table.last()[0], allowed(table)
    for action in [-1, None, *(n for n in range(table.encoding.actions + 1) if n not in options)]:
        with pytest.raises(IllegalMove):
            table.step(action)
    np.testing.assert_equal(table.last()[0], before)


@pytest.mark.parametrize("name", ["edaraz", "belt"])
def test_a_deep_copy_goes_its_own_way(name):
    table = env(name, size=4)
    before, twin = table.last()[0], deepcopy(table)
    for _ in range(8):
        table.step(allowed(table)[0])
    np.testing.assert_equal(twin.last()[0], before)
    for _ in range(8):
        twin.step(allowed(twin)[0])
    np.testing.assert_equal(twin.last()[0], table.last()[0])


def test_it_renders_as_text(capsys):
    assert env("belt", size=4).render() == new_game("belt", size=4).showboard()
    env("edaraz", size=2, render_mode="human").step(0)
    assert "turn 1: white to move" in capsys.readouterr().out


def test_the_pie_is_refused():
    with pytest.raises(GameError, match="pie"):
        env("edaraz pie=on")


@pytest.mark.parametrize("name", ["edaraz", "belt"])
def test_a_policy_sees_in_a_match_what_it_saw_in_training(name):
    game, table, seen = (
        played_at_random(f"{name} size=5 limit=50", 12),
        env(name, size=5, limit=50),
        [],
    )
    for move in game.moves:
        table.game.play(move.text)

    def policy(observation):
        seen.append(observation)
        return observation["action_mask"].argmax()

    move = follow(policy, game)
    for observation in seen:
        np.testing.assert_equal(table.last()[0], observation)
        table.step(observation["action_mask"].argmax())
    assert table.game.moves[-1].text == move
