"""Ending a game early, when both bots agree who will win it."""

from .events import Decision
from .participants import Participant
from .spec import Adjudication

_ROUNDING = 1e-9  # So that a chance of 0.3 for one player is 0.7 for the other.


class Adjudicator:
    """Follows the chances that two bots give, and names a winner once they have long agreed."""

    def __init__(self, rule: Adjudication, *, play_out: bool = False) -> None:
        """With `play_out` the call is only noted, to be compared with how the game ends."""
        self.called: Participant | None = None
        self._rule = rule
        self._play_out = play_out
        self._streaks: dict[Participant, tuple[Participant | None, int]] = {}

    def hear(
        self, decision: Decision, mover: Participant, rival: Participant
    ) -> Participant | None:
        """Returns the winner, if the game is to end now."""
        if self.called or decision.by_default:
            return None
        favourite = self._favourite(decision, mover, rival)
        earlier, moves = self._streaks.get(mover, (None, 0))
        self._streaks[mover] = favourite, moves + 1 if favourite is earlier else 1
        streaks = (self._streaks.get(bot, (None, 0)) for bot in (mover, rival))
        if all(whom is favourite and moves >= self._rule.moves for whom, moves in streaks):
            self.called = favourite
        return None if self._play_out else self.called

    def _favourite(
        self, decision: Decision, mover: Participant, rival: Participant
    ) -> Participant | None:
        if decision.info is None or (win := decision.info.win) is None:
            return None
        if max(win, 1 - win) < self._rule.chance - _ROUNDING:
            return None
        return mover if win > 0.5 else rival
