"""A menu of legal turns, since there is no listing them all.

It depends on the position alone, not on how that was reached.
"""

from itertools import cycle, pairwise

from .board import Board
from .survey import Survey

MENU_LENGTH = 128


def build_menu(
    board: Board, survey: Survey, mover: str, supply: int, *, recolor: bool
) -> list[str]:
    """Captures, then placements; on a jammed board, turns that change nothing."""
    colours, names = board.colours, survey.names
    targets = [names[piece] for piece in sorted(survey.belted) if colours[piece] != mover]
    if recolor:
        # Belts ignore colour, so turning a piece over never spoils the other relocation.
        flips = [f"{target}>{target}" for target in targets]
        captures = flips + [f"{a};{b}" for a, b in pairwise(flips)]
    else:
        captures = [f"{target}>off;off>{target}" for target in targets]
    del captures[MENU_LENGTH // 2 :]

    sources = ["off"] if supply else survey.named(mover) or targets
    free = survey.free_places(MENU_LENGTH - len(captures))
    # Both lists run from left to right, so start from the middle of one to get pieces moving.
    middle = len(sources) // 2
    rotated = cycle(sources[middle:] + sources[:middle])
    placements = list(map(">".join, zip(rotated, free, strict=False)))
    if targets:
        # One placement in three captures as well, or a blind player would hardly ever capture.
        if recolor:
            captures += map(";".join, zip(cycle(flips), placements[2::3]))
        else:
            captures += [f"{a}>off;off>{b}" for a, b in zip(cycle(targets), free[2::3])]
        del placements[2::3]
    return captures + placements or [f"{source}>{source}" for source in sources[:MENU_LENGTH]]
