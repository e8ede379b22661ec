"""Games as PettingZoo environments, for learning. They need the `rl` extra."""

from operator import index
from typing import Any

from touchline.games import DEFAULT_GAME, GameError, IllegalMove, for_match, new_game, opponent
from touchline.games.players import COLOURS

try:
    import numpy as np
    from gymnasium import spaces
    from pettingzoo import AECEnv
except ModuleNotFoundError as missing:
    advice = 'install the `rl` extra: pip install ".[rl]" in a clone of Touchline'
    raise ModuleNotFoundError(f"environments need {missing.name}; {advice}") from None

from .policy import Observation

__all__ = ["GameEnv", "env"]

_RENDER_MODES = ["ansi", "human"]


def env(
    description: str = DEFAULT_GAME, /, *, render_mode: str | None = "ansi", **options: int | str
) -> "GameEnv":
    """An environment for a game, which is named as for `new_game`: `env("belt", size=9)`."""
    return GameEnv(for_match(description, **options), render_mode)


class GameEnv(AECEnv[str, Observation, Any]):
    """Two agents, `black` and `white`, play the referee's own `game` through its `encoding`.

    It checks its callers itself, since PettingZoo's wrappers cost as much as the rules do.
    """

    def __init__(self, description: str, render_mode: str | None) -> None:
        if render_mode not in (*_RENDER_MODES, None):
            raise ValueError(f"render_mode must be ansi or human, not {render_mode!r}")
        self.game = new_game(description)
        if self.game.first is None:
            raise GameError("an environment leaves out the pie: its agents are black and white")
        self.render_mode = render_mode
        self.metadata = {
            "name": f"touchline_{self.game.name}_v0",
            "render_modes": _RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = list(COLOURS)
        self.reset()
        shape, actions = self.encoding.shape, self.encoding.actions
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in COLOURS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, shape, np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in COLOURS
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a new game. There is no chance in it, so the seed changes nothing."""
        self.game = new_game(self.game.description)
        self.encoding = self.game.encoding()
        self.agents = list(COLOURS)
        self.agent_selection = str(self.game.to_move)
        self.rewards = dict.fromkeys(COLOURS, 0.0)
        self._cumulative_rewards = dict.fromkeys(COLOURS, 0.0)
        self.terminations = dict.fromkeys(COLOURS, False)
        self.truncations = dict.fromkeys(COLOURS, False)
        self.infos = {agent: {} for agent in COLOURS}

    def observe(self, agent: str) -> Observation:
        encoding = self.encoding
        is_to_move = agent == self.game.to_move
        return {
            "observation": encoding.observe(agent),
            "action_mask": encoding.mask() if is_to_move else np.zeros(encoding.actions, np.int8),
        }

    def step(self, action: Any) -> None:
        """Act for the selected agent. A masked action raises IllegalMove, and changes nothing."""
        game, encoding = self.game, self.encoding
        if game.outcome:
            if not self.agents:
                raise IllegalMove("game-over", "call reset() to start another game")
            self._was_dead_step(action)
            return
        if action is None or not 0 <= (number := index(action)) < encoding.actions:
            encoding.refuse(action)
        if move := encoding.act(number):
            game.play(move)
            if game.to_move:
                self.agent_selection = game.to_move
            else:
                self._finish()
            if self.render_mode == "human":
                self.render()

    def render(self) -> str | None:
        """The board as text; under `render_mode="human"` it is printed instead."""
        if self.render_mode != "human":
            return self.game.showboard()
        print(self.game.showboard())
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _finish(self) -> None:
        outcome = self.game.outcome
        assert outcome
        if outcome.winner:
            self.rewards |= {outcome.winner: 1.0, opponent(outcome.winner): -1.0}
        self._accumulate_rewards()
        # The turn limit is a rule that decides the game, so it truncates nothing.
        self.terminations = dict.fromkeys(COLOURS, True)
        self.infos = {agent: outcome._asdict() for agent in COLOURS}
        self.agent_selection = opponent(self.agent_selection)
