"""Where the pages are: on the server, or among the files of a published site."""

import re
from hashlib import blake2b
from urllib.parse import urlencode


def url(path: str, **query: str | int | None) -> str:
    given = {key: value for key, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


class Links:
    """The addresses on the server. Templates link through this, so that they can be published."""

    served = True

    def front(self) -> str:
        return "/"

    def cross_table(self) -> str:
        return "/cross-table"

    def bot(self, name: str) -> str:
        return url("/bot", name=name)  # `/bots/..` would lose a bot that is called `..`

    def games(
        self, bot: str | None = None, forfeits: bool = False, before: int | None = None
    ) -> str:
        return url("/games", bot=bot, forfeits=1 if forfeits else None, before=before)

    def game(self, id: int) -> str:
        return f"/games/{id}"

    def static(self, name: str) -> str:
        return f"/static/{name}"


class FileLinks(Links):
    """The files of a published site, as seen from `root`: the way up from a page to the top."""

    served = False

    def __init__(self, root: str = "") -> None:
        self._root = root

    def front(self) -> str:
        return f"{self._root}index.html"

    def cross_table(self) -> str:
        return f"{self._root}cross-table.html"

    def bot(self, name: str) -> str:
        return f"{self._root}bots/{file_name(name)}.html"

    def games(
        self, bot: str | None = None, forfeits: bool = False, before: int | None = None
    ) -> str:
        kind = "forfeits" if forfeits else "games"
        page = "" if before is None else f"-before-{before}"
        return f"{self._root}lists/{kind}{page}{f'-of-{file_name(bot)}' if bot else ''}.html"

    def game(self, id: int) -> str:
        return f"{self._root}games/{id}.html"

    def static(self, name: str) -> str:
        return f"{self._root}static/{name}"


def file_name(bot: str) -> str:
    """A name that is this bot's alone, on any host and on a disk that ignores letter case."""
    plain = re.sub(r"[^a-z0-9_.-]|^[_.-]", "", bot.lower())[:64]
    if plain == bot:
        return bot
    return f"{plain.lstrip('_.-') or 'bot'}~{blake2b(bot.encode(), digest_size=4).hexdigest()}"
