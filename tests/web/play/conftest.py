from contextlib import ExitStack

import pytest

from tests.games.packages import add_package
from tests.support import ROOT
from tests.web.hosting import serving


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    """One daemon for all, with Hex and a bot for each script. A bot waits for the file `never`."""
    folder = tmp_path_factory.mktemp("daemon")
    never = folder / "never"
    scripts = {
        "sleeper": [never],
        "cheat": ["c3"],
        "quitter": ["side:black"],
        "chooser": ["side:white", "a1", "decline", "propose", "e5", never],
        "offerer": ["komi:3", "c3", "e5", "propose"],
        "captor": ["b1", "a2", "d4", never],
        "belter": ["2,2", "6,6", "off>off", never],
    }
    source = (ROOT / "examples/hex/touchline_hex.py").read_text()
    add_package(folder, "touchline_hex", {"hex": "touchline_hex:Hex"}, source)
    with ExitStack() as running:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONPATH", str(folder))
            daemon = running.enter_context(serving(folder, **scripts))
        yield daemon
