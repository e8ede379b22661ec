"""Sets of places that are held as the bits of an integer."""

from collections.abc import Iterator

_BITS_AS_BYTES = bytes.maketrans(b"01", b"\0\1")


def flags_of(bits: int, count: int = 0) -> bytes:
    """A byte of 0 or 1 for each bit, from the lowest, and at least `count` of them."""
    return bin(bits)[:1:-1].encode().translate(_BITS_AS_BYTES).ljust(count, b"\0")


def each_bit(bits: int) -> Iterator[int]:
    """Each bit that is set, as an integer of its own."""
    while bit := bits & -bits:
        yield bit
        bits ^= bit
