"""Write the opening books in seeds/ anew."""

from tests.studies.matches import STARTUP, touchline
from tests.support import ROOT
from touchline.games import Edaraz

LINES = 300


def book(flags):
    common = "--seed", 1, "--startup", STARTUP
    return touchline("book", "search", *common, *flags.split()).splitlines()


def turned_to_fit_size_7(lines):
    """Those that some mirror or rotation makes legal there too, so that one book serves both."""
    full = Edaraz(size=9)
    for line in lines:
        for image in zip(*map(full.images, line.split()), strict=True):
            small = Edaraz(size=7)
            if all(small.is_legal(cell) and small.play(cell) for cell in image):
                yield " ".join(image)
                break


def write(game, heading, lines):
    heading += "\n# One a line, turns separated by spaces. `make openings` writes them."
    (ROOT / f"seeds/{game}-openings.txt").write_text("\n".join([heading, *lines[:LINES], ""]))


if __name__ == "__main__":
    lines = book(f"--size 9 --turns 4 --count {3 * LINES} --within 0.05 --option playouts=100")
    heading = "# Openings for Edaraz, balanced at size 9 and komi 0, and legal from size 7 up."
    write("edaraz", heading, list(turned_to_fit_size_7(lines)))

    lines = book(f"--game belt --turns 8 --count {LINES} --within 0.05 --option playouts=1000")
    write("belt", "# Openings for Belt, balanced at size 19.", lines)
