"""A menu of legal turns, since there is no listing them all.

It depends on the position alone, not on how that was reached.
"""

from itertools import cycle, pairwise

from .board import Board
from .lattice import lattice_of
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

    sources = ["off"] if supply else survey.named(board, mover) or targets
    free = lattice_of(board.size).free_places(survey.covered, MENU_LENGTH - len(captures))
    # Both lists run from left to right, so start from the middle of one to get pieces moving.
    middle = len(sources) // 2
    rotated = cycle(sources[middle:] + sources[:middle])
    placements = []
    for index, (source, place) in enumerate(zip(rotated, free, strict=False)):
        # One placement in three captures as well, or a blind player would hardly ever capture.
        if targets and index % 3 == 2:
            target = targets[index // 3 % len(targets)]
            lead = f"{target}>{target};{source}" if recolor else f"{target}>off;off"
            captures.append(f"{lead}>{place}")
        else:
            placements.append(f"{source}>{place}")
    return captures + placements or [f"{source}>{source}" for source in sources[:MENU_LENGTH]]
