"""What a game's logs hold: the timed exchange, and each bot's stderr, all capped in size."""

from pathlib import Path
from time import monotonic

from touchline.errors import RefereeError
from touchline.processes.excerpt import Excerpt
from touchline_protocol.messages import printable

_EXCHANGE_BYTES = 1 << 20


class Transcript:
    def __init__(self) -> None:
        self.exchange = Excerpt(_EXCHANGE_BYTES)
        self.stderr: dict[str, Excerpt] = {}
        self._began = monotonic()

    def note(self, bot: str, mark: str, text: str) -> None:
        """Marks: `<` to the bot, `>` from it, `~` its stray output, `!` the referee's remark."""
        line = f"{monotonic() - self._began:10.4f} {bot} {mark} {printable(text)}\n"
        self.exchange.add(line.encode())

    def save(self, folder: Path, game_id: int) -> None:
        files = {f"{bot}.stderr.log": excerpt for bot, excerpt in self.stderr.items()}
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for suffix, excerpt in {"log": self.exchange, **files}.items():
                (folder / f"game-{game_id:06}.{suffix}").write_text(excerpt.text(), "utf-8")
        except OSError as error:
            raise RefereeError(f"cannot write logs in {folder}: {error.strerror}") from None
