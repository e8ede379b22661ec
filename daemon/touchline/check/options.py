"""Trying the options that a bot declares."""

from contextlib import suppress

from touchline.players.options import Option, setting
from touchline.players.player import Player
from touchline.store.record import OptionValue
from touchline_protocol.messages import Call

from . import mistakes
from .mistakes import Caught


async def try_options(player: Player, allowance: float) -> None:
    """Set each option to another value, and back. Raises Caught."""
    if player.unreadable_options:
        raise Caught(mistakes.OPTIONS, f"Its reply cannot be read: {player.unreadable_options}.")
    if player.options and "set_option" not in player.commands:
        raise Caught(mistakes.OPTIONS, "It declares options, but does not list set_option.")
    calls: list[Call] = []
    for name, option in player.options.items():
        try:
            option.convert(option.default)
        except ValueError as error:
            raise Caught(mistakes.OPTIONS, f"The default of {name} {error}.") from None
        calls += [setting(name, _another_value(option)), setting(name, option.default)]
    await player.link.exchange(calls, allowance)


def _another_value(option: Option) -> OptionValue:
    """One close to the default, since the far end of a range may take all the memory there is."""
    default = option.default
    if isinstance(default, bool):
        return not default
    if isinstance(default, str):
        return default  # No other text is sure to make sense.
    step = 1 if option.type == "int" else (abs(default) or 1) / 16
    for value in (default + step, default - step):
        with suppress(ValueError):
            return option.convert(value)
    return default
