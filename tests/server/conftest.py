import pytest

from tests.server.peers import Peer, listening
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
