"""What a sandboxed program can see: its files, as bubblewrap's arguments, and its environment."""

import os
import site
import sys
from collections.abc import Container, Iterable, Iterator
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from touchline.processes.program import Program, Sandbox

TMP_MB = 256

_TMP = Path("/tmp")
_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "nix/store")
# Of /etc, only what programs need in order to start. The rest can hold secrets.
_SETTINGS = (
    *("alternatives", "ld.so.*", "ld-musl-*", "localtime", "ssl/openssl.cnf", "crypto-policies"),
    *("java*", "mono", "perl", "python3*", "R"),
)
_OF_A_PYTHON = ("bin", "lib", "lib64", "include", "pyvenv.cfg")
_OUR_PACKAGES = ("touchline", "touchline_bots", "touchline_protocol")
_DEVICES = ("null", "zero", "full", "random", "urandom")
_DEVICE_LINKS = {
    "fd": "/proc/self/fd",
    "stdin": "/proc/self/fd/0",
    "stdout": "/proc/self/fd/1",
    "stderr": "/proc/self/fd/2",
    "shm": "/tmp",
}
_MADE_AFRESH = {Path("/dev"), Path("/proc"), Path("/sys"), _TMP}
_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/games")


def environment(program: Program) -> dict[str, str]:
    assert program.sandbox
    given = [Path(path) for path in program.sandbox.paths]
    tools = [path / "bin" if (path / "bin").is_dir() else path for path in given if path.is_dir()]
    path = [Path(sys.executable).parent, *tools, *_PATH]
    env = {
        "PATH": os.pathsep.join(map(str, path)),
        "HOME": "/tmp",
        "USER": "bot",
        "LANG": "C.UTF-8",
    }
    if elsewhere := _import_path():
        env["PYTHONPATH"] = os.pathsep.join(elsewhere)
    return env | dict(program.env)


def arguments(sandbox: Sandbox, cwd: str | None) -> list[str]:
    """Raises OSError if a folder cannot be listed."""
    view = _View(sandbox.hidden)
    for path in _installed():
        view.show(path)
    for path in map(Path, sandbox.paths):
        if Path(os.path.realpath(path)) not in view.hidden:
            view.show(path)
    home = Path(cwd).resolve(strict=True) if cwd else _TMP
    if cwd:
        view.show_own(home, writable=sandbox.writable)
    return [
        *("--size", str(TMP_MB << 20), "--perms", "1777", "--tmpfs", "/tmp", "--proc", "/proc"),
        *(word for name in _DEVICES for word in ("--dev-bind", f"/dev/{name}", f"/dev/{name}")),
        *(word for name, to in _DEVICE_LINKS.items() for word in ("--symlink", to, f"/dev/{name}")),
        *view.arguments(),
        *("--remount-ro", "/proc", "--remount-ro", "/", "--chdir", str(home)),
    ]


class _View:
    """The part of the file system that is shown, each path in its true place.

    A mount on top of a hidden file would miss one that is made or replaced later, as a journal or
    a token file is. So a folder with something hidden in it is built anew from its other entries.
    What is shown by name shows even inside a hidden folder, as a build does among its rivals'.
    """

    def __init__(self, hidden: Iterable[str]) -> None:
        self.hidden = {Path(os.path.realpath(path)) for path in hidden}
        self._holders = {parent for path in self.hidden for parent in path.parents}
        self._holders |= {Path("/"), _TMP}
        self._mounts: dict[Path, str] = {}
        self._links: dict[Path, Path] = {}
        self._rebuilt: set[Path] = set()

    def show(self, path: Path) -> None:
        real = Path(os.path.realpath(path))
        self._add(real, "--ro-bind-try")
        if real != path:
            self._links[path] = real

    def show_own(self, folder: Path, *, writable: bool) -> None:
        self._add(folder, "--bind" if writable else "--ro-bind")

    def arguments(self) -> Iterator[str]:
        rebuilt = self._rebuilt - _MADE_AFRESH - {Path("/")}
        # The folders that lead to a mount in /tmp would otherwise be writable.
        shown = [path for path in (*self._mounts, *rebuilt) if _TMP in path.parent.parents]
        covers = sorted({Path(*path.parts[:3]) for path in shown} - self._mounts.keys())
        covers += [path for path in rebuilt if path.parent == _TMP and path not in covers]
        for folder in covers:
            yield from ("--tmpfs", str(folder))
        for folder in sorted(rebuilt):
            yield from ("--dir", str(folder))
        for path, option in sorted(self._mounts.items()):
            if option == "--bind" or not _is_inside(path, self._mounts):
                yield from (option, str(path), str(path))
        for path, target in sorted(self._links.items()):
            if not (_is_inside(path, self._mounts) or _is_inside(path, self._links)):
                yield from ("--symlink", str(target), str(path))
        for folder in covers:
            yield from ("--remount-ro", str(folder))

    def _add(self, path: Path, option: str) -> None:
        if path not in self._holders:
            self._mounts[path] = option
        elif path.is_dir():
            self._rebuilt.add(path)
            for entry in path.iterdir():
                if entry in _MADE_AFRESH or entry in self.hidden:
                    continue
                if entry.is_symlink():
                    self._links[entry] = entry.readlink()
                elif entry.is_dir() or entry.is_file():
                    self._add(entry, "--ro-bind-try")


def _is_inside(path: Path, folders: Container[Path]) -> bool:
    return any(parent in folders for parent in path.parents)


@cache
def _installed() -> list[Path]:
    """The system's programs and libraries, this Python, and the kit."""
    paths = [Path("/", name) for name in _SYSTEM]
    paths += [path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]
    paths += [Path(home, part) for home in (sys.base_prefix, sys.prefix) for part in _OF_A_PYTHON]
    paths += [*_packages(), *map(Path, _user_site())]
    paths += [path for folder in _import_path() for path in Path(folder).glob("*.*-info")]
    return [path for path in paths if path.exists()]


@cache
def _packages() -> list[Path]:
    """Ours, and those that add bots or games. An editable install keeps them outside Python."""
    added = [*entry_points(group="touchline.bots"), *entry_points(group="touchline.games")]
    names = {*_OUR_PACKAGES, *(entry.module.partition(".")[0] for entry in added)}
    specs = filter(None, map(find_spec, sorted(names)))
    places: list[str | None] = []
    for spec in specs:
        places += spec.submodule_search_locations or [spec.origin]
    return [Path(place) for place in places if place]


def _user_site() -> list[str]:
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []


def _import_path() -> list[str]:
    """Where our packages are, if Python would not find them without the host's environment."""
    folders = {str(package.parent) for package in _packages()} - set(site.getsitepackages())
    return sorted({*folders, *_user_site()})
