"""Packages that add games, laid out as an installer would leave them."""

import os
from textwrap import dedent


def add_package(folder, package, entries, source=""):
    """`entries` maps a game's name to `module:attribute`. The one module has the package's name."""
    (folder / f"{package}.py").write_text(dedent(source))
    info = folder / f"{package}-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1\n")
    lines = [f"{name} = {target}\n" for name, target in entries.items()]
    (info / "entry_points.txt").write_text("".join(["[touchline.games]\n", *lines]))


def installed(*folders):
    """The environment of a process that has these folders' packages."""
    return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, folders))}
