"""Playing a game by a policy on the arrays that its environment gives."""

from collections.abc import Callable
from operator import index
from typing import Any, SupportsIndex

from touchline.games import Game, GameError
from touchline_protocol.messages import Failure

Observation = dict[str, Any]
"""The arrays `observation` and `action_mask`."""
Policy = Callable[[Observation], SupportsIndex]


def prepare_arrays(game: Game) -> None:
    """Import numpy off the clock, and refuse a game that has no arrays."""
    try:
        game.encoding()
    except GameError as error:
        raise Failure("unacceptable option", str(error)) from None


def follow(policy: Policy, game: Game) -> str:
    """Ask the policy for actions until they make a move."""
    assert game.to_move
    encoding, move = game.encoding(), None
    while move is None:
        mask = encoding.mask()
        action = index(policy({"observation": encoding.observe(game.to_move), "action_mask": mask}))
        if not 0 <= action < encoding.actions:
            encoding.refuse(action)
        move = encoding.act(action)
    return move
