"""Stones on the grid: life, capture, repetition and territory.

Between moves every stone is alive, and all the shortcuts here rest on that. A new stone can kill
only by cutting a line of sight. It cannot hurt its friends while it lives, since whoever looked
through its cell now sees a living friend.
"""

from collections.abc import Collection, Iterator
from typing import Self

from ..bits import each_bit
from ..errors import IllegalMove
from .grid import Grid, Ray

EMPTY, BLACK, WHITE = 0, 1, 2
STONES = {"black": BLACK, "white": WHITE}


class Board:
    """The stones twice over: cell by cell for local searches, and as masks for whole-board ones."""

    __slots__ = ("at", "grid", "lenient", "lost", "masks", "seen")

    def __init__(self, grid: Grid, *, lenient: bool) -> None:
        self.grid = grid
        self.lenient = lenient  # lifeline=before
        self.at = bytearray(len(grid.bits))
        self.masks = [0, 0, 0]  # by stone, as is `lost`
        # Only a stone on a cell where its colour once lost one can bring back an earlier board.
        # `lost` only narrows that search, so it does no harm that undo leaves cells in it.
        self.lost = [0, 0, 0]
        # The boards at the end of each colour's turns: from its stones, to the enemy's with them.
        self.seen: dict[int, dict[int, tuple[int, ...]]] = {BLACK: {}, WHITE: {}}

    def __deepcopy__(self, _: object) -> Self:
        twin = type(self)(self.grid, lenient=self.lenient)
        twin.at[:] = self.at
        twin.masks[:] = self.masks
        twin.lost[:] = self.lost
        twin.seen = {stone: boards.copy() for stone, boards in self.seen.items()}
        return twin

    @property
    def empty(self) -> int:
        return self.grid.whole ^ self.masks[BLACK] ^ self.masks[WHITE]

    def place(self, cell: int, stone: int) -> tuple[int, ...]:
        """Place a stone, and return the cells of its captives. A refusal changes nothing."""
        grid, at, masks = self.grid, self.at, self.masks
        if at[cell]:
            raise IllegalMove("occupied", f"{grid.names[cell]} holds a stone")
        enemy = BLACK + WHITE - stone
        on_edge = grid.on_edge[cell]

        # Along each axis, find what lies at either end: a stone, or EMPTY for an open edge cell.
        sees_edge = sees_friend = False
        threatened = []
        for ahead, behind in grid.axes[cell]:
            front = back = EMPTY
            for a in ahead:
                if front := at[a]:
                    break
            else:
                sees_edge = sees_edge or bool(ahead)
            for b in behind:
                if back := at[b]:
                    break
            else:
                sees_edge = sees_edge or bool(behind)
            if front == stone or back == stone:
                sees_friend = True
                if not on_edge:
                    continue  # An enemy's view this way ended at the friend, so was no lifeline.
            if front == enemy:
                threatened.append(a)
            if back == enemy:
                threatened.append(b)
        if not (sees_edge or sees_friend):
            raise self._no_lifeline(cell)

        at[cell] = stone
        # On the edge, the friends in sight may have lived by this very cell.
        stranded = on_edge and not sees_edge and bool(self._dead_group(cell))
        if stranded and not self.lenient:
            at[cell] = EMPTY
            raise self._no_lifeline(cell)
        masks[stone] |= grid.bits[cell]

        captives: tuple[int, ...] = ()
        for other in threatened:
            if other not in captives and (group := self._dead_group(other)):
                captives += tuple(group)
        if captives:
            for other in captives:
                at[other] = EMPTY
            taken = grid.mask(captives)
            masks[enemy] ^= taken
            self.lost[enemy] |= taken

        if stranded and self._dead_group(cell):
            self.take_back(cell, captives)
            raise IllegalMove("suicide", f"{grid.names[cell]} leaves its friends no lifeline")
        if masks[enemy] in self.seen[stone].get(masks[stone], ()):
            self.take_back(cell, captives)
            raise IllegalMove(
                "repetition", f"{grid.names[cell]} repeats the board of an earlier turn of yours"
            )
        return captives

    def take_back(self, cell: int, captives: tuple[int, ...]) -> None:
        stone = self.at[cell]
        self.at[cell] = EMPTY
        self.masks[stone] ^= self.grid.bits[cell]
        enemy = BLACK + WHITE - stone
        for other in captives:
            self.at[other] = enemy
            self.masks[enemy] |= self.grid.bits[other]

    def remember(self, stone: int) -> bool:
        """Note the board at the end of this player's turn, and say whether it is new."""
        seen, ours, theirs = self.seen[stone], self.masks[stone], self.masks[BLACK + WHITE - stone]
        earlier = seen.get(ours, ())
        if theirs in earlier:
            return False
        seen[ours] = (*earlier, theirs)
        return True

    def forget(self, stone: int) -> None:
        """Undo a `remember` that found the board new."""
        seen, ours = self.seen[stone], self.masks[stone]
        if earlier := seen.pop(ours)[:-1]:
            seen[ours] = earlier

    def can_place(self, stone: int) -> bool:
        grid, empty = self.grid, self.empty
        # Nearly always, some interior cell lies right after a friend or an empty edge cell.
        easy = (self.masks[stone] | grid.edge & empty) << 1 & grid.interior & empty
        return bool(easy & ~self.lost[stone] or self.legal_cells(stone))

    def legal_cells(self, stone: int) -> int:
        grid, empty, ours, seen = self.grid, self.empty, self.masks[stone], self.seen[stone]
        open_edge = grid.edge & empty
        legal = grid.in_sight(ours | open_edge, empty ^ open_edge) & empty

        # An edge cell may be the last lifeline of the friends that it sees, unless it has an empty
        # edge cell beside it. A cell where this colour has lost a stone may repeat a board.
        lone = open_edge
        for step in grid.steps:
            lone &= ~(open_edge << step | open_edge >> step)
        for bit in each_bit(legal & lone & ~self._with_lifelines(legal & lone, ours, empty)):
            if not (self.lenient and self._allows(bit, stone)):
                legal ^= bit
        for bit in each_bit(legal & self.lost[stone]):
            if ours | bit in seen and not self._allows(bit, stone):
                legal ^= bit
        return legal

    def _with_lifelines(self, cells: int, friends: int, empty: int) -> int:
        """Those of these empty edge cells that see another, or see friends that lead to another."""
        grid = self.grid
        lifelines, found = grid.edge & empty, 0
        while cell := cells & -cells:
            lifelines ^= cell
            wave, group, looked, ends = cell, cell, 0, 0
            while wave and not ends:
                reached = grid.around(wave)
                if not reached & (lifelines | friends):  # Touching is cheaper to find than seeing.
                    reached, looked = grid.in_sight(group ^ looked, empty), group
                ends, wave = reached & lifelines, reached & friends
                friends ^= wave
                group |= wave
            # Sight goes both ways. So the cell at the far end has a lifeline too, and to any other
            # cell, the friends on the way are as good as one.
            lifelines |= group
            found |= ends and ends | cell
            cells &= ~(ends | cell)
        return found

    def _allows(self, bit: int, stone: int) -> bool:
        cell = bit.bit_length() - 1
        try:
            self.take_back(cell, self.place(cell, stone))
        except IllegalMove:
            return False
        return True

    def territories(self) -> tuple[int, int]:
        """The empty cells that only Black reaches, and those that only White reaches."""
        empty = self.empty
        black = self.grid.flood(self.masks[BLACK], empty)
        white = self.grid.flood(self.masks[WHITE], empty)
        return black & ~white, white & ~black

    def lifelines(self, cell: int) -> Iterator[Ray]:
        """This stone's lines of sight to an empty edge cell, or to a friend alive without it."""
        for ray in self.grid.rays[cell]:
            length = next((i for i, other in enumerate(ray, 1) if self.at[other]), None)
            if length is None:
                yield ray
            elif self.at[friend := ray[length - 1]] == self.at[cell] and not self._dead_group(
                friend, without=cell
            ):
                yield ray[:length]

    def _dead_group(self, cell: int, without: int | None = None) -> Collection[int]:
        """This stone and all the friends that it leans on, if they have no lifeline; else none."""
        at, rays = self.at, self.grid.rays
        stone = at[cell]
        group = {cell}
        path = [iter(rays[cell])]
        # Depth first, so that the order of the rays leads the search toward the nearest edge.
        while path:
            for ray in path[-1]:
                for other in ray:
                    if at[other]:
                        break
                else:
                    return ()
                if at[other] == stone and other not in group and other != without:
                    group.add(other)
                    path.append(iter(rays[other]))
                    break
            else:
                path.pop()
        return group

    def _no_lifeline(self, cell: int) -> IllegalMove:
        name = self.grid.names[cell]
        return IllegalMove("no-lifeline", f"{name} sees no empty edge cell and no living friend")
