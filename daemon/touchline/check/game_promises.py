"""What every game promises, whatever its rules. Each function holds a position to one promise.

A docstring is the promise, as `check-game` prints it. None of them leaves the game changed.
"""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from touchline.games import Game, GameError, MalformedMove, Outcome, new_game, opponent
from touchline.games.errors import quote
from touchline.games.move import WORD
from touchline.games.outcome import REASONS
from touchline.games.players import COLOURS

_KEYS = "game rules phase to_move turn last black white score legal result reason"
_NO_MOVES = ("", "?", "a b", "é", "0", "z99", "-1", "a" * 5000, "\0")


class Breach(Exception):
    """How a promise was broken."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Breach(otherwise)


def snapshot(game: Game) -> dict[str, Any]:
    """All that can be seen of a game, in a form that nothing done to the game can change."""
    seen = {**game.state(), "history": game.history, "first": game.first}
    return dict(json.loads(json.dumps(seen, allow_nan=False)))


def expect_same(game: Game, before: dict[str, Any], when: str) -> None:
    after = snapshot(game)
    for key in {**before, **after}:
        was, now = (str(seen.get(key)) for seen in (before, after))
        if was != now:
            start = next((n for n, (a, b) in enumerate(zip(was, now, strict=False)) if a != b), 0)
            was, now = (_excerpt(text, start) for text in (was, now))
            raise Breach(f"{when}, `{key}` is {now} where it should be {was}")


def _excerpt(text: str, around: int) -> str:
    start = max(0, around - 30)
    return "..." * (start > 0) + text[start : start + 70] + "..." * (len(text) > start + 70)


def state_is_data(game: Game) -> None:
    """state() is fresh data for JSON, with the keys of every game"""
    state, before = game.state(), snapshot(game)
    expect(json.loads(json.dumps(state)) == state, "it changes on its way through JSON")
    missing = [key for key in _KEYS.split() if key not in state]
    expect(not missing, f"it lacks {', '.join(missing)}")
    for value in state.values():
        if isinstance(value, list | dict):
            value.clear()
    expect_same(game, before, "once a caller has emptied its lists")
    json.dumps(game.plain_state())


def somebody_can_move(game: Game) -> None:
    """legal_moves() lists each move once, and is empty only when the game is over"""
    legal = game.legal_moves()
    if game.outcome:
        expect(not legal, f"it still lists {' '.join(legal[:5])} after the end")
        return
    expect(legal, "it is empty")
    expect(game.phase in game.phases, f"the phase {game.phase!r} is not in `phases`")
    expect(len(set(legal)) == len(legal), f"it repeats {max(legal, key=legal.count)}")
    for move in legal:
        expect(re.fullmatch(WORD, move), f"{quote(move)} is not one word of ASCII without #")
        expect(move != "resign", "it lists resign, which a random bot would then play")
    decision = game.default_decision()
    expect(decision is None or game.is_legal(decision), f"the default, {decision}, is illegal")


def count_is_in_halves(game: Game) -> None:
    """score() is in whole or half points, and score_parts() adds up to it"""
    score, parts = game.score(), game.score_parts().values()
    expect(all(points * 2 % 1 == 0 for points in score), f"it is {score}")
    total = sum(black for black, _ in parts), sum(white for _, white in parts)
    expect(total == tuple(score), f"it is {score}, and its parts make {total}")


def result_is_well_formed(game: Game) -> None:
    """a game ends with a result and a reason that go together"""
    expect((game.outcome is None) == (game.to_move is not None), "it has no player or no outcome")
    if game.outcome is None:
        return
    result, reason = game.outcome
    if reason in REASONS:
        expect(Outcome.parse(result, reason) == game.outcome, f"{result} is misspelt")
    else:
        expect(re.fullmatch("[a-z][a-z-]*", reason), f"{quote(reason)} is not a lowercase word")
        expect(re.fullmatch(r"0|[BW]\+(\d+(\.5)?)?", result), f"{quote(result)} is no result")


def listed_moves_are_played(game: Game, moves: Iterable[str]) -> None:
    """a move from legal_moves() is accepted in any letter case, and undo() takes it back"""
    before, mover = snapshot(game), game.to_move
    for move in moves:
        try:
            written = game.play(move.upper(), mover)
        except GameError as error:
            raise Breach(f"{move.upper()} is refused: {error}") from None
        expect(written == move, f"{move} is written down as {written}")
        expect(game.describe_last_move(), f"{move} has no description")
        game.undo()
        expect_same(game, before, f"after {move} and an undo")


def other_moves_are_refused(game: Game, moves: Iterable[str]) -> None:
    """any other move is refused with IllegalMove or MalformedMove, and changes nothing"""
    before, legal = snapshot(game), game.legal_moves()
    tries: list[tuple[str, str | None]] = [
        (m, None) for m in (*moves, *_NO_MOVES) if m not in legal
    ]
    tries += [(move, opponent(game.to_move)) for move in legal[:1] if game.to_move]
    for move, who in tries:
        try:
            written = game.play(move, who)
        except GameError:
            expect_same(game, before, f"after {quote(move)} was refused")
            continue
        game.undo()
        expect(who is None, f"{move} is accepted out of turn")
        may_be_unlisted = not game.lists_all_moves or not game.is_plain(written)
        expect(written in legal or may_be_unlisted, f"{quote(move)} is accepted, but not listed")


def a_copy_is_independent(game: Game) -> None:
    """copy() gives the same game, which then goes its own way"""
    before, twin = snapshot(game), game.copy()
    expect_same(twin, before, "in the copy")
    for move in twin.legal_moves()[-1:]:
        with suppress(GameError):  # That would break another promise.
            twin.play(move)
        expect_same(game, before, f"after {move} in the copy")
    for _ in twin.moves[-2:]:
        twin.undo()
        expect_same(game, before, "after an undo in the copy")


def a_player_can_resign(game: Game) -> None:
    """a resignation ends the game, so that legal_moves() is empty, and undo() takes it back"""
    if game.to_move and game.first:
        before = snapshot(game)
        game.play("resign")
        somebody_can_move(game)
        drawings_fit(game)
        game.undo()
        expect_same(game, before, "after resign and an undo")


def moves_replay_the_game(game: Game) -> None:
    """a game's description and moves give the same game again, and leave other games alone"""
    before, replay = snapshot(game), new_game(game.description)
    expect_same(game, before, "once another game is set up")
    for who, move in game.moves:
        replay.play(move, who)
    expect_same(replay, before, "in the replay")


def drawings_fit(game: Game) -> None:
    """showboard() fits in a reply, and svg() in a reply and in a page"""
    text, svg = game.showboard(), game.svg()
    expect(text.split("\n")[0] == game.caption, "the text does not start with the caption")
    expect("#" not in text, "the text holds a #")
    expect(all(map(str.strip, f"{text}\n{svg}".split("\n"))), "there is an empty line")
    for element in ElementTree.fromstring(svg).iter():
        name = element.tag.rpartition("}")[2]
        expect(name not in ("script", "style"), f"the picture has a <{name}>")
        for key in element.attrib:
            expect(key not in ("id", "style") and key[:2] != "on", f"a <{name}> has `{key}`")


def symmetries_keep_places_apart(game: Game) -> None:
    """images() gives each place the same number of images, and never sends two to one"""
    images = [game.images(place) for colour in COLOURS for place in game.occupied(colour)]
    expect(len(set(map(len, images))) <= 1, "the number differs from place to place")
    for places in zip(*images, strict=True):
        expect(len(set(places)) == len(places), f"two pieces go to {max(places, key=places.count)}")


def masks_allow_legal_moves(game: Game) -> None:
    """an encoding's observations have its shape, and its masks lead to legal moves"""
    if type(game).encoding is Game.encoding or not game.to_move or game.default_decision():
        return
    for end in (0, -1):
        encoding, move = game.encoding(), None
        while move is None:
            seen, allowed = encoding.observe(game.to_move), encoding.mask().nonzero()[0]
            expect(seen.shape == encoding.shape, f"an observation has the shape {seen.shape}")
            expect(0 <= seen.min() <= seen.max() <= 1, "an observation is not within 0 to 1")
            expect(len(allowed), "a mask allows nothing")
            move = encoding.act(int(allowed[end]))
        try:
            expect(game.is_legal(move), f"a mask leads to {move}, which is illegal")
        except MalformedMove as error:
            raise Breach(f"a mask leads to no move: {error}") from None


QUICK: tuple[Callable[[Game], None], ...] = (
    state_is_data,
    somebody_can_move,
    count_is_in_halves,
    result_is_well_formed,
)
"""For every position."""
SLOW: tuple[Callable[[Game], None], ...] = (
    moves_replay_the_game,
    a_copy_is_independent,
    drawings_fit,
    a_player_can_resign,
    symmetries_keep_places_apart,
    masks_allow_legal_moves,
)
"""For the first positions of a game, its last, and a sample of the others."""
