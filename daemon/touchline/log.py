"""The referee's log, on stderr. structlog is slow to import, so that waits for the first line."""

import sys
from functools import cache
from typing import Any

from touchline_protocol.messages import printable

_as_json = False


def use_json() -> None:
    global _as_json
    _as_json = True


@cache
def logger() -> Any:
    import structlog

    as_text = structlog.dev.ConsoleRenderer(
        colors=False, exception_formatter=structlog.dev.plain_traceback
    )
    as_json = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    processors: list[Any] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _disarm,
        *(as_json if _as_json else [as_text]),
    ]
    return structlog.wrap_logger(_Stderr(), processors=processors)


def _disarm(_logger: object, _level: str, entry: dict[str, Any]) -> dict[str, Any]:
    return {key: printable(v) if isinstance(v, str) else v for key, v in entry.items()}


class _Stderr:
    """Looks `sys.stderr` up each time, since a progress bar replaces it."""

    def info(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    warning = error = exception = info
