import sys
from pathlib import Path

import pytest

from tests.server.peers import Peer, listening
from touchline.players.entrant import Entrant
from touchline.server.daemon import Daemon


@pytest.fixture
async def daemon():
    return Daemon()


@pytest.fixture
async def port(daemon):
    async with listening(daemon) as port:
        yield port


@pytest.fixture
async def client(port):
    async with await Peer.connect(port) as peer:
        yield peer


@pytest.fixture
async def other(port):
    async with await Peer.connect(port) as peer:
        yield peer


@pytest.fixture
def puppet(daemon, tmp_path):
    """Put a bot with these answers on the roster, and give a function for what it has heard."""

    def add(*answers, name="puppet"):
        heard, script = tmp_path / f"{name}.heard", Path(__file__).with_name("puppet.py")
        heard.touch()
        argv = sys.executable, "-IS", str(script), *answers
        daemon.roster.put(Entrant(name, argv=argv, env=(("HEARD", str(heard)),)))
        return lambda: heard.read_text().splitlines()

    return add
