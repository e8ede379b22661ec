import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.web.hosting import CRASH, Broadcast, Host, describe, eventually, record
from touchline.league.reports.report import report_of
from touchline.store.database import Store
from touchline.store.description import Member
from touchline.store.record import STDERR_MARK
from touchline.web import Site, event_stream
from touchline.web.event_stream import EventStream


@pytest.fixture
def host(store):
    describe(store, "a", "b", "c")
    store.put_members([Member(name="d", state="broken", cause=f"it exited{STDERR_MARK}secret")])
    store.add(record(1, "a", "b"))
    store.add(record(2, "b", "c"))
    store.add(record(3, "c", "a", **CRASH, detail=f"a exited{STDERR_MARK}secret"))
    with Host(Site(store)) as host:
        yield host


def test_standings_and_bots_are_the_rows_of_the_commands(host, store):
    standings = json.loads(host.get("/api/standings").text)
    assert standings == [row.to_dict() for row in report_of(store).rows]
    bots = json.loads(host.get("/api/bots").text)
    assert [bot["state"] for bot in bots] == ["ready", "ready", "ready", "broken"]
    assert bots[-1] == {"name": "d", "version": "", "state": "broken", "cause": "it exited"}


def test_games_are_chosen_and_paged_without_moves_or_stderr(host):
    def ids(query):
        return [game["id"] for game in json.loads(host.get(f"/api/games?{query}").text)]

    assert ids("") == ids("bot=&before=") == [3, 2, 1]
    assert (ids("bot=a"), ids("bot=a&before=3"), ids("limit=1")) == ([3, 1], [1], [3])
    assert ids("bot=%27+OR+1--") == []
    newest = json.loads(host.get("/api/games").text)[0]
    assert (newest["winner"], newest["result"], newest["reason"]) == ("c", "B+F", "crash")
    assert not {"moves", "detail"} & newest.keys()
    for query in ("before=x", "before=-1", "limit=0", "limit=1001"):
        answer = host.get(f"/api/games?{query}")
        assert (answer.status, query.partition("=")[0] in answer.text) == (400, True)


def test_events_tell_every_move_and_end_with_the_run(host):
    with host.feed("/api/events") as events:
        live = Broadcast(host, 7, "edaraz size=3")
        live.play("c3", win=0.5)
        live.end("B+T", "time")
        Broadcast(host, 8, "edaraz size=3")
        host.finish()
        start, move, end, _, broken_off = events
    assert (start["event"], start["game"], start["first"]) == ("start", 7, "alpha")
    assert (move["move"], move["info"], move["to_move"]) == ("c3", {"win": 0.5}, "white")
    assert move["clocks"] == {"black": 600_000, "white": 500_000}
    assert end == {"event": "end", "game": 7, "result": "B+T", "reason": "time"}
    assert (broken_off["game"], broken_off["reason"]) == (8, "aborted")


def test_a_reader_that_falls_behind_is_lost_and_holds_no_memory(monkeypatch):
    monkeypatch.setattr(event_stream, "MOST_BEHIND", 100)
    stream = EventStream()
    with stream.reading() as slow, stream.reading() as quick:
        for number in range(1000):
            stream.add({"n": number})
            event = stream.read(quick)
            assert event == b'data: {"n":%d}\n\n' % number
            quick += len(event)
        assert stream.read(slow) is None
        assert len(stream._buffer) <= 200


def test_metrics_are_in_the_format_of_prometheus(host):
    Broadcast(host, 4, "edaraz size=3").play("c3")
    samples = {
        (sample.name.removeprefix("touchline_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(host.get("/metrics").text)
        for sample in family.samples
    }
    assert samples[("games_total",)] == 3
    assert samples[("games_in_progress",)] == samples[("moves_total",)] == 1
    assert samples["bots", "broken"] == samples["bot_forfeits_total", "a"] == 1


def test_health_fails_with_the_run_or_the_database_and_names_no_file(tmp_path):
    trouble, db = [], tmp_path / "private.db"
    with Store.open(db) as store, Host(Site(store, trouble=lambda: "".join(trouble))) as host:
        assert host.get("/healthz")[:2] == (200, "ok\n")
        trouble.append("games cannot be stored")
        assert host.get("/healthz")[:2] == (503, "games cannot be stored\n")
        trouble.clear()
        db.rename(tmp_path / "moved.db")
        eventually(lambda: host.get("/healthz").status == 503)
        assert "private" not in host.get("/healthz").text
        (tmp_path / "moved.db").rename(db)
