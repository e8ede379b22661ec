"""Every position of a game, packed small, so that a published replay needs no server or rules.

Markup is cut at each `<`. A frame is then a list of new tags and of runs that the frame before it
had already: `[skip, count]` takes `count` tags, starting `skip` after the end of the last run.
static/published.js unpacks this.
"""

import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Mapping

import msgspec

Changes = list[str | tuple[int, int]]

_SHORTEST_JUMP = 24  # A shorter tag, such as `</g>`, is too common to say where a run resumes.


def pack(frames: Iterable[Mapping[str, str]], record: str) -> str:
    """As base64: the frames, each of which has markup for some named parts, and their record."""
    changes: dict[str, list[Changes]] = defaultdict(list)
    previous: dict[str, list[str]] = defaultdict(list)
    for frame in frames:
        for part, markup in frame.items():
            tags = markup.split("<")
            changes[part].append(_changes(previous[part], tags))
            previous[part] = tags
    packed = msgspec.json.encode({"frames": changes, "record": record})
    return b64encode(zlib.compress(packed)).decode()


def _changes(old: list[str], new: list[str]) -> Changes:
    changes: Changes = []
    at = end = 0
    while at < len(new):
        start = _find(new[at], old, end)
        if start is None:
            changes.append(new[at])
            at += 1
        else:
            count = _run(old, start, new, at)
            changes.append((start - end, count))
            at, end = at + count, start + count
    return changes


def _find(tag: str, old: list[str], after: int) -> int | None:
    try:
        return old.index(tag, after, after + 3 if len(tag) < _SHORTEST_JUMP else len(old))
    except ValueError:
        return None


def _run(old: list[str], start: int, new: list[str], at: int) -> int:
    """How many tags agree from these two places on. Slices are compared faster than tags."""
    most = min(len(old) - start, len(new) - at)
    count = 0
    for stride in (64, 8, 1):
        while count + stride <= most:
            here, there = start + count, at + count
            if old[here : here + stride] != new[there : there + stride]:
                break
            count += stride
    return count
