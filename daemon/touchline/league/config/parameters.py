"""Which of a bot's options to tune, and between which values."""

from collections.abc import Sequence
from math import isfinite

from touchline.arbiter.play import Checked
from touchline.games.errors import quote, suggest
from touchline.players.options import Option
from touchline.store.description import Parameter


def read_parameters(given: Sequence[str], bot: str, checked: Checked) -> tuple[Parameter, ...]:
    """Read each `NAME[=MIN..MAX]`. Raises ValueError."""
    parameters: dict[str, Parameter] = {}
    for text in given:
        name, equals, bounds = (part.strip() for part in text.partition("="))
        if not (option := checked.declared.get(name)):
            hint = suggest(name, list(checked.declared)) if checked.declared else "it declares none"
            raise ValueError(f"{bot} has no option {quote(name)}; {hint}")
        if option.type not in ("int", "float"):
            raise ValueError(f"{name} is not a number, so it cannot be tuned")
        if name in parameters:
            raise ValueError(f"{name} is given twice")
        low, high = _read_range(option, bounds) if equals else _own_range(option)
        if not isfinite(high - low):
            raise ValueError(f"the range of {name} is too wide; give it one, as {name}=MIN..MAX")
        start = min(max(float(checked.options.get(name, option.default)), low), high)
        parameters[name] = Parameter(name, start, low, high, whole=option.type == "int")
    return tuple(parameters.values())


def _own_range(option: Option) -> tuple[float, float]:
    if option.min is None or option.max is None or option.min >= option.max:
        raise ValueError(f"{option.name} declares no range; give it one, as {option.name}=MIN..MAX")
    return float(option.min), float(option.max)


def _read_range(option: Option, text: str) -> tuple[float, float]:
    bounds = text.split("..")
    try:
        values = [float(option.convert(bound.strip())) for bound in bounds if len(bounds) == 2]
    except ValueError as error:
        raise ValueError(f"each bound of {option.name} {error}") from None
    if not values or values[0] >= values[1]:
        raise ValueError(f"expected {option.name}=MIN..MAX, the lower first, not {quote(text)}")
    return values[0], values[1]
