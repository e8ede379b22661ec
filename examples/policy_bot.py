"""A policy on the environment's arrays, as a bot: touchline match examples/policy_bot.py random"""

import numpy as np

from touchline_bots import Bot

bot = Bot("policy", "1.0")


def preferences(planes, actions):
    """A score for each action. A trained network goes here; this one rolls dice."""
    return np.random.default_rng(bot.random.getrandbits(32)).random(actions)


@bot.policy
def act(observation):
    mask = observation["action_mask"]
    scores = preferences(observation["observation"], len(mask))
    return np.where(mask, scores, -np.inf).argmax()


bot.run()
