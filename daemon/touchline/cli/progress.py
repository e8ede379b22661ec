"""What a person sees while games are played: a line for each, and on a terminal a bar."""

import sys
from typing import TYPE_CHECKING

from touchline.arbiter.events import Ended, Event, Moved
from touchline.games import new_game
from touchline.league.formats.tuning import Tuning
from touchline.league.runner import Run
from touchline.store.record import Record

if TYPE_CHECKING:
    from rich.progress import Progress


class Display:
    """Prints each stored game, and keeps the bar current."""

    def __init__(self, run: Run, *, json: bool, boards: bool, lists_games: bool) -> None:
        self.is_live = sys.stderr.isatty()
        self._run = run
        self._json = json
        self._boards = boards
        self._lists_games = lists_games
        self._moves: dict[int, int] = {}
        self._bar = self._make_bar() if self.is_live else None

    def __enter__(self) -> None:
        if self._bar:
            self._bar.start()

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def emit(self, event: Event) -> None:
        if isinstance(event, Moved):
            self._moves[event.id] = self._moves.get(event.id, 0) + 1
        elif isinstance(event, Ended):
            self._moves.pop(event.id, None)

    def announce(self, record: Record) -> None:
        if self._bar:
            self._bar.update(
                self._bar.task_ids[0], completed=self._run.schedule.games, total=self._run.total
            )
        if not self._lists_games:
            return
        text = record.to_json() if self._json else self._describe(record)
        if self._bar and sys.stdout.isatty():
            self._bar.console.out(text, highlight=False)  # Above the bar.
        else:
            sys.stdout.write(text + "\n")
            sys.stdout.flush()

    def __str__(self) -> str:
        """The running score. The bar's own thread asks for it."""
        run, wins, draws = self._run, self._run.schedule.wins, self._run.schedule.draws
        if not run.begun.is_set():
            return "starting the bots"
        parts = []
        if isinstance(format := run.schedule.format, Tuning):
            parts.append(" ".join(f"{name}={value:.4g}" for name, value in format.best.items()))
        elif len(names := list(run.roster)) == 2:
            parts.append(f"{names[0]} +{wins[names[0]]} ={draws[names[0]]} -{wins[names[1]]}")
        elif names:
            points = {name: wins[name] + draws[name] / 2 for name in names}
            leader = max(points, key=points.__getitem__)
            parts.append(f"{leader} leads with {points[leader]:.15g}")
        if run.trial and run.trial.llr is not None:
            parts.append(f"LLR {run.trial.llr:.2f}")
        moves = list(self._moves.values())
        parts.append(f"move {moves[0]}" if len(moves) == 1 else f"{len(moves)} playing")
        return ", ".join(parts)

    def _describe(self, record: Record) -> str:
        verdict = f"{record.winner} wins" if record.winner else "drawn"
        lines = [
            f"game {record.id}: {record.black} (black) v {record.white} (white): "
            f"{record.result} ({record.reason}), {verdict} after {len(record.moves)} moves"
        ]
        if record.detail:
            lines.append(f"  {record.detail}")
        if self._boards:
            game = new_game(record.game)
            list(record.replay(game))
            lines += ["", game.showboard(), ""]
        return "\n".join(lines)

    def _make_bar(self) -> "Progress":
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(bar_width=20),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.fields[score]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            speed_estimate_period=3600,
        )
        bar.add_task("", total=self._run.total, completed=self._run.schedule.games, score=self)
        return bar
