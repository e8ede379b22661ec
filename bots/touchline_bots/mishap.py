"""Telling a bot's author about an exception in their function."""

import traceback
from pathlib import Path

_KIT = Path(__file__).parent


def report(error: Exception) -> str:
    """Print the traceback, and return one line for the referee, who may not see stderr."""
    trace = error.__traceback__
    while trace and trace.tb_next and Path(trace.tb_frame.f_code.co_filename).parent == _KIT:
        trace = trace.tb_next
    traceback.print_exception(error.with_traceback(trace))
    # The place to look is the last one in the function's own file, not deep in a library.
    frames = traceback.extract_tb(trace)
    place = [frame for frame in frames if frame.filename == frames[0].filename][-1]
    return f"{Path(place.filename).name}, line {place.lineno}: {type(error).__name__}: {error}"
