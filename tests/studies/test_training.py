"""The training of Edaraz's network, on a few small games."""

import numpy as np
import pytest

pytest.importorskip("numba")

from tests.studies.training import learner, selfplay
from touchline_bots.samples.edaraz.network import new_network


@pytest.mark.timeout(600)  # It may wait for the compiler.
def test_the_gradient_is_that_of_the_loss(monkeypatch):
    # The other two losses hold part of the network's answer fixed, on purpose.
    monkeypatch.setattr(learner, "LEAD_WEIGHT", 0)
    monkeypatch.setattr(learner, "SPREAD_WEIGHT", 0)
    random = np.random.default_rng(1)
    weights = learner.Learner(random).average
    lessons = selfplay.play(new_network(*weights), 3, random)

    def loss(which, change):
        changed = [array + change if i == which else array for i, array in enumerate(weights)]
        policy, owners, *_ = learner.gradients(*changed, lessons)[0]
        return policy + learner.OWNER_WEIGHT * owners

    for which, gradient in enumerate(learner.gradients(*weights, lessons)[1:]):
        step = 0.002 * gradient / np.linalg.norm(gradient)
        rise = (loss(which, step) - loss(which, -step)) / 2
        assert rise == pytest.approx((gradient * step).sum(), rel=0.05)
