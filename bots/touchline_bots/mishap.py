"""Telling a bot's author about an exception in their function."""

import traceback
from pathlib import Path

_KIT = Path(__file__).parent


def report(error: Exception) -> str:
    """Print the traceback, and return one line for the referee, who may not see stderr."""
    frames = traceback.extract_tb(error.__traceback__)
    traceback.print_exception(error)
    # The place to look is the last one in the function's own file, not deep in a library.
    theirs = [frame for frame in frames if Path(frame.filename).parent != _KIT] or frames
    place = [frame for frame in theirs if frame.filename == theirs[0].filename][-1]
    return f"{Path(place.filename).name}, line {place.lineno}: {type(error).__name__}: {error}"
