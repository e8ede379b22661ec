"""Hex with the swap rule, as a game for Touchline."""

from touchline.games import Game, IllegalMove, Outcome, Variation
from touchline.games.picture import FAINT_INK, FILL, INK, WIDTH, WOOD, disc, frame, label, tag

STEPS = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))
CORNERS = ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))
MARKS = {"black": "X", "white": "O", None: "."}


def cell(x, y):
    return f"{chr(ord('a') + x)}{y + 1}"


class Hex(Game):
    """Black joins the top and bottom rows, and White the sides. White may open with a swap."""

    name = "hex"
    variations = (Variation("a swap", 6, wish="swap"),)

    def set_up(self, options):
        self.size = options.number("size", 11, 2, 19)
        self.points = {cell(x, y): (x, y) for x in range(self.size) for y in range(self.size)}
        self.stones = {}  # From a point to its colour.

    def apply(self, move, mover):
        if move == "swap":
            if self.turn != 1:
                raise IllegalMove("cannot-swap", "only White's first move can be a swap")
            # White takes Black's opening, mirrored so that it serves White's sides as well.
            self.stones = {(y, x): mover for x, y in self.stones}
            self.end_turn()
            return
        if move not in self.points:
            raise IllegalMove("off-board", f"{move} is neither swap nor a cell of this board")
        point = self.points[move]
        if point in self.stones:
            raise IllegalMove("occupied", f"{move} holds a stone")
        self.stones[point] = mover
        self.end_turn(Outcome.win(mover, "connection") if self.connects(point) else None)

    def connects(self, point):
        """Whether the chain of the stone on this point joins its player's two sides."""
        colour, chain, frontier = self.stones[point], {point}, [point]
        for x, y in frontier:
            for near in ((x + dx, y + dy) for dx, dy in STEPS):
                if self.stones.get(near) == colour and near not in chain:
                    chain.add(near)
                    frontier.append(near)
        return {0, self.size - 1} <= {y if colour == "black" else x for x, y in chain}

    def occupied(self, colour):
        return [name for name, point in self.points.items() if self.stones.get(point) == colour]

    def legal_moves(self):
        return [] if self.outcome else self.occupied(None) + ["swap"] * (self.turn == 1)

    # That is a whole game. The rest is for opening books, for learners and for the eye.

    def images(self, place):
        x, y = self.points[place]
        return [place, cell(self.size - 1 - x, self.size - 1 - y)]

    def encoding(self):
        from touchline.games.encoding import ListedMoves  # It imports numpy, which is slow.

        return ListedMoves(self, [*self.points, "swap"])

    def showboard(self):
        span = range(self.size)
        lines = [self.caption, "   " + " ".join(cell(x, 0)[0] for x in span)]
        for y in span:
            marks = " ".join(MARKS[self.stones.get((x, y))] for x in span)
            lines.append(f"{' ' * y}{y + 1:>2} {marks}")
        return "\n".join(lines)

    def svg(self):
        width, far = WIDTH / (1.5 * self.size + 1.5), self.size - 0.3

        def at(x, y):
            return (x + y / 2 + 1.5) * width, (y + 1.6) * 0.866 * width

        def outline(points):
            return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)

        shapes, corners = [], [at(-0.7, -0.7), at(far, -0.7), at(far, far), at(-0.7, far)]
        for n, colour in enumerate(["black", "white"] * 2):
            side = outline([corners[n], corners[(n + 1) % 4], at(far / 2 - 0.35, far / 2 - 0.35)])
            shapes.append(tag("polygon", "side", points=side, fill=FILL[colour], stroke=INK))
        for n in range(self.size):
            shapes.append(label("coordinate", cell(n, 0)[0], *at(n, -1.15), fill=FAINT_INK))
            shapes.append(label("coordinate", str(n + 1), *at(-1.25, n), fill=FAINT_INK))
        for name, point in self.points.items():
            x, y = at(*point)
            rim = outline((x + i * width / 2, y + j * width * 0.289) for i, j in CORNERS)
            shapes.append(tag("polygon", "cell", data_cell=name, points=rim, fill=WOOD, stroke=INK))
            if point in self.stones:
                shapes.append(disc("stone", self.stones[point], x, y, 0.4 * width, data_cell=name))
        return frame(self, at(0, far)[1], shapes)
