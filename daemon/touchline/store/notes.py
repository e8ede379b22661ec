"""What the referee saw of a game, beside its record. Reports add these up."""

from msgspec import Struct


class BotNotes(Struct, frozen=True, omit_defaults=True):
    cpu_seconds: float = 0.0
    peak_mb: float = 0.0
    charged_seconds: float = 0.0
    starved_seconds: float = 0.0
    """How long it waited for a core while its clock ran."""
    refunded_seconds: float = 0.0
    """How much of that wait it got back, where it would otherwise have lost on time."""


class Notes(Struct, frozen=True, omit_defaults=True):
    bots: dict[str, BotNotes] = {}
    frozen_seconds: float = 0.0
    """How long the referee stood still, which was charged to nobody."""
    called: str | None = None
    """In a game that was played out: the bot that adjudication would have made the winner."""
    margin: float | None = None
    """In a game that was counted: by how much Black led."""
