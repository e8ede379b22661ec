import random
from collections import Counter
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.games.belt.model import Model, read, write
from tests.games.lockstep import Lockstep
from touchline.games import new_game

# Steps that land exactly on the distances 1 and 2, and two that land between them.
STEPS = [read(step) for step in ("1,0", "0.6,0.8", "0.28,0.96", "2,0", "1.2,1.6", "1,1", "1.5,0")]
NUDGES = [Decimal(n) for n in ("0", "0", "0.001", "-0.001")]


def delicate_point(model, rng):
    """A point on, or a thousandth from, a distance at which some ruling changes."""
    if model.board and rng.random() < 0.7:
        base, step = rng.choice(list(model.board)), rng.sample(rng.choice(STEPS), 2)
        point = [b + s * rng.choice((1, -1)) for b, s in zip(base, step, strict=True)]
    else:
        size = model.rules["size"]
        point = [Decimal(rng.choice((0.5, 1.5, 2, size - 1.5, size - 0.5))) for _ in "xy"]
    return tuple(n + rng.choice(NUDGES) for n in point)


def any_turn(model, rng):
    relocations = []
    for _ in range(rng.choices((1, 2, 3, 5), (30, 15, 1, 1))[0]):
        piece = rng.choice([*model.board, None])
        source = rng.choices((None, piece, delicate_point(model, rng)), (12, 8, 1))[0]
        target = rng.choices((None, source, delicate_point(model, rng)), (1, 1, 10))[0]
        relocations.append(f"{write(source)}>{write(target)}")
    return ";".join(relocations)


def wander(rules, rng, steps):
    game = new_game("belt", **rules)
    both, codes = Lockstep(game, Model(dict(game.rules))), Counter()
    for _ in range(steps):
        roll = rng.random()
        if roll < 0.05 or (game.outcome and roll < 0.7):
            both.undo()
        elif roll < 0.06:
            codes[both.play("resign")] += 1
        elif roll < 0.8 or game.outcome:
            codes[both.play(any_turn(both.model, rng))] += 1
        else:
            assert both.play(rng.choice(both.state["legal"])) is None
    while game.history:
        both.undo()
    return codes


OPTIONS = st.fixed_dictionaries(
    {
        "size": st.integers(4, 6) | st.just(19),
        "pieces": st.integers(1, 20),
        "recolor": st.sampled_from(["on", "off"]),
        "limit": st.just(0) | st.integers(1, 30),
    }
)


@settings(max_examples=settings().max_examples // 2)
@given(OPTIONS, st.integers(0, 2**32))
def test_every_option(rules, seed):
    wander(rules, random.Random(seed), 60)


def test_a_crowded_board_brings_up_every_refusal():
    codes = wander({"size": 5, "pieces": 12}, random.Random(1), 600)
    expected = {"too-many", "supply-empty", "no-piece", "not-belted", "off-board", "overlap"}
    assert codes.keys() >= expected
