import pytest

from tests.web.hosting import serving


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    """One daemon for all, with a bot for each script. `never` is a file that a bot waits for."""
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
    with serving(folder, **scripts) as daemon:
        yield daemon
