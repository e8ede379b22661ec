"""People's games over HTTP, and under the daemon's limits."""

import json
import re
import socket
from functools import partial

import pytest
import trio

from tests.web.hosting import PATIENCE, eventually, serving
from touchline.server.commands import REFEREE
from touchline.server.daemon import Daemon
from touchline.server.limits import Limits
from touchline.server.session import open_session
from touchline.store.record import Record
from touchline.web import tables
from touchline_protocol import Failure


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("daemon")
    with serving(
        folder, cheat=["c3"], sleeper=[folder / "never"], quitter=["side:black"]
    ) as daemon:
        log = folder / "stderr"
        port = eventually(lambda: re.search(r"listening on [\d.]+:(\d+)", log.read_text()))[1]
        daemon.referee_port = int(port)
        yield daemon


def start(daemon, bot, game="edaraz", size=3, **fields):
    answer = daemon.post("/play", game=game, size=size, bot=bot, **fields)
    assert answer.status == 303, answer.text
    return answer.headers["location"]


def view(daemon, table):
    return json.loads(daemon.get(f"{table}/view").text)


def ending(daemon, table):
    return eventually(lambda: (now := view(daemon, table))["closed"] and now["panel"])


def test_a_game_that_cannot_start_is_told_why(daemon):
    for fields, cause in [
        ({"game": "chess"}, "no game 'chess'"),
        ({"size": "99"}, "size must be"),
        ({"colour": "red"}, "no option 'colour'"),
        ({"bot": "/bin/true"}, "/bin/true"),
        ({"seat": "third"}, "seat must be first or second"),
    ]:
        answer = daemon.post("/play", **{"bot": "random", **fields})
        assert (answer.status, cause in answer.text) == (400, True), answer.text
    assert daemon.post("/play", bot="x" * 5000).status == 413
    assert daemon.get("/play/unknown").status == 404


def test_another_site_cannot_start_a_game(daemon):
    assert (
        daemon.request("POST", "/play", "bot=random", Origin="http://other.example").status == 403
    )


def test_a_refused_move_gives_its_reason_and_changes_nothing(daemon):
    table = start(daemon, "sleeper")
    before = view(daemon, table)
    for move, cause in [("z9", "off-board"), ("release", "prison-empty"), ("c3\nquit", "syntax")]:
        answer = daemon.post(f"{table}/move", move=move)
        assert (answer.status, cause in answer.text) == (400, True), answer.text
    assert view(daemon, table) == before
    assert daemon.post(f"{table}/move", move="c3").status == 200
    assert daemon.post(f"{table}/move", move="b2").text == "not allowed: it is not your turn"
    daemon.post(f"{table}/leave")
    assert "This game is closed" in ending(daemon, table)


def test_previews_and_drafts_make_no_move(daemon):
    table = start(daemon, "sleeper", "belt", 7)
    before = view(daemon, table)
    assert daemon.get(f"{table}/check?draft=2,2;3,2").text == ""
    assert daemon.get(f"{table}/check?draft=2,2;2.999,2").text.startswith("overlap")
    assert daemon.get(f"{table}/board?draft=2,2").text.count('data-point="2,2"') == 1
    assert view(daemon, table) == before


def test_a_finished_game_is_archived_under_the_right_names(daemon):
    table = start(daemon, "quitter", pie="on", seat="first")
    daemon.post(f"{table}/move", move="komi:1")
    replay = re.search(r'href="(/games/\d+)"', ending(daemon, table))[1]
    record = Record.from_json(daemon.get(f"{replay}/record").text)
    assert record.moves == ["first komi:1", "second side:black", "black resign"]
    assert (record.first, record.white, record.winner) == ("(guest)",) * 3
    assert (record.second, record.black) == ("quitter",) * 2


def test_a_bot_that_fails_closes_the_game_and_its_stderr_stays_private(daemon):
    table = start(daemon, "cheat")
    daemon.post(f"{table}/move", move="c3")
    assert "cheat made an illegal move: occupied" in ending(daemon, table)
    assert "secret" not in ending(daemon, table)
    assert daemon.post(f"{table}/move", move="b2").text == "not allowed: this game is closed"


def test_a_background_match_is_archived(daemon):
    with socket.create_connection(("127.0.0.1", daemon.referee_port), PATIENCE) as client:
        client.sendall(b"game edaraz size=3 pie=on\nmatch random greedy games=2\n")
        eventually(lambda: daemon.get("/games?bot=greedy").text.count("Replay game") == 2)
    newest = re.search(r'href="(/games/\d+)"', daemon.get("/games?bot=greedy").text)[1]
    assert "side:white" in daemon.get(newest).text


def hosted(nursery, **limits):
    daemon = Daemon(Limits(**limits))
    return daemon, tables.Tables(partial(open_session, daemon, REFEREE), None, nursery)


async def test_a_game_holds_one_of_the_daemons_connections_until_it_expires(
    nursery, autojump_clock
):
    daemon, people = hosted(nursery, connections=1)
    table = people.get(await people.open(["belt"], "random", person_first=True))
    await trio.sleep(tables.IDLE_SECONDS - 1)
    with pytest.raises(Failure, match=r"too large: .*connections"):
        await people.open(["belt"], "random", person_first=True)
    await trio.sleep(2)
    assert table.closed and "10 minutes" in table.notice
    assert daemon.connections.used == 0


async def test_peoples_games_are_capped(nursery):
    _, people = hosted(nursery)
    for _ in range(tables.MOST_GAMES):
        await people.open(["belt"], "random", person_first=True)
    with pytest.raises(Failure, match="too large: people are playing 32 games"):
        await people.open(["belt"], "random", person_first=True)
