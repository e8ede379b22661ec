"""Whether a league runs, and where each of its bots stands."""

from typing import NamedTuple

from msgspec.structs import replace

from touchline.store.database import Store
from touchline.store.description import Member


class Status(NamedTuple):
    running: bool
    members: list[Member]
    """Without those that were removed."""

    def to_dicts(self) -> list[dict[str, str]]:
        """As `status --json` gives them."""
        fields = "name", "version", "state", "cause"
        return [{field: getattr(bot, field) for field in fields} for bot in self.members]

    def public(self) -> "Status":
        return self._replace(members=[bot.public() for bot in self.members])


def status(store: Store) -> Status:
    running = store.is_running()
    members = [bot for bot in store.members() if bot.state != "removed"]
    return Status(running, members if running else list(map(_at_rest, members)))


def _at_rest(bot: Member) -> Member:
    """With no run, nobody is playing or connected, whatever a killed run left in the store."""
    if bot.state in ("playing", "ready"):
        return replace(bot, state="absent" if bot.remote else "ready")
    return bot
