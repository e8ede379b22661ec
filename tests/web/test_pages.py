import re

import pytest

from tests.games.toy import Toy
from tests.web.hosting import (
    BLACK_WINS,
    CRASH,
    PATIENCE,
    Host,
    describe,
    eventually,
    record,
    text_of,
)
from touchline.games import GAMES, new_game
from touchline.league.reports.report import report_of
from touchline.store.record import STDERR_MARK, Record
from touchline.web import Site, league_pages
from touchline.web.rating_history import RatingHistory


@pytest.fixture
def league(store):
    """Alpha beats beta three times to one, and beta crashes against gamma."""
    describe(store, "alpha", "beta", "gamma", "idle", anchor=("beta", 1500))
    store.add(record(1, "alpha", "beta", moves=BLACK_WINS))
    store.add(record(2, "beta", "alpha"))
    store.add(record(3, "alpha", "beta"))
    store.add(record(4, "beta", "alpha"))
    store.add(record(5, "gamma", "beta", **CRASH, detail=f"beta exited{STDERR_MARK}a secret"))
    with Host(Site(store)) as host:
        yield host


def test_the_rules_are_those_of_the_leagues_game(store):
    describe(store, "alpha", game="belt size=9")
    with Host(Site(store)) as host:
        assert host.get("/rules").headers["location"] == "/rules/belt"


def test_the_server_renders_the_standings_with_their_intervals(league, store):
    html = league.get("/").text
    rows = [row for row in report_of(store).rows if row.games]
    alpha = next(row for row in rows if row.name == "alpha")
    assert f"alpha {alpha.elo:.0f} ±{alpha.elo_err95:.0f} 4 3–0–1 0" in text_of(html)
    assert "beta 1500 ±0 5 1–0–4 1" in text_of(html)
    assert "idle – 0 0–0–0 0" in text_of(html)
    bars = re.findall(r'class="bar" x1="([\d.]+)%" x2="([\d.]+)%"', html)
    widths = [float(high) - float(low) for low, high in bars]
    assert [width / max(widths) for width in widths] == pytest.approx(
        [row.elo_err95 / max(row.elo_err95 for row in rows) for row in rows], abs=0.001
    )


def test_the_cross_table_reads_from_the_row(league):
    text = text_of(league.get("/cross-table").text)
    assert re.search(r"alpha (· )*75% 3–0–1", text)
    assert "25% 1–0–3" in text
    assert "Black won 2, White won 3, and 0 were drawn" in text


def test_a_bot_has_its_rating_its_games_and_its_forfeits(league, monkeypatch):
    monkeypatch.setattr(league_pages, "HISTORY_SECONDS", PATIENCE)
    html = league.get("/bot?name=beta").text
    games, forfeits = html.split('id="forfeits"')
    assert set(re.findall(r'href="/games/(\d+)"', games)) == set("12345")
    assert set(re.findall(r'href="/games/(\d+)"', forfeits)) == {"5"}
    assert "Crash 1" in text_of(forfeits)
    assert len(re.search(r'class="line" points="(.*?)"', html)[1].split()) == 5
    assert "None yet" in league.get("/bot?name=idle").text


def test_a_bots_page_does_not_wait_long_for_its_rating_over_time(league, monkeypatch):
    monkeypatch.setattr(league_pages, "HISTORY_SECONDS", 0)
    html = league.get("/bot?name=beta").text
    assert "Replay game 5" in html
    assert "Reload" in html


def test_a_rating_over_time_is_the_fit_of_the_games_up_to_then(store):
    describe(store, "a", "b", "c")
    expected = []
    for id in range(1, 13):
        pair = [("a", "b"), ("c", "a"), ("b", "c")][id % 3]
        store.add(record(id, *pair, **({"moves": BLACK_WINS} if id % 4 else {})))
        if "a" in pair:
            row = next(row for row in report_of(store).rows if row.name == "a")
            expected.append(pytest.approx((row.games, row.elo, row.elo_err95)))
    assert RatingHistory(store).of(report_of(store), [row])[row.entry][:-1] == expected[:-1]


def test_a_game_that_finishes_out_of_order_is_counted_once(store):
    with Host(Site(store)) as host:
        for id in range(2, 130):
            store.add(record(id, "a", "b"))
        assert "128–0–0" in host.get("/").text
        store.add(record(1, "b", "a"))
        eventually(lambda: "128–0–1" in host.get("/").text)


def test_the_list_of_games_leads_to_every_game(store):
    for id in range(1, 102):
        store.add(record(id, "a", "b"))
    seen, path = [], ["/games"]
    with Host(Site(store)) as host:
        while path:
            html = host.get(path[0]).text
            seen += map(int, re.findall(r"Replay game (\d+)", html))
            path = re.findall(r'rel="next" href="(.*?)"', html)
    assert seen == list(range(101, 0, -1))


def test_the_sprt_is_plotted_from_before_its_first_pair_to_its_verdict(store):
    describe(store, "new", "old", sprt=(0, 100, "logistic"))
    with Host(Site(store)) as host:
        text = text_of(host.get("/").text)
        assert "Verdict None yet LLR 0.00 Pairs 0" in text
        assert "H1 favours new" in text
        for id in range(0, 80, 2):
            store.add(record(id + 1, "new", "old", **({"moves": BLACK_WINS} if id % 8 else {})))
            store.add(record(id + 2, "old", "new"))
        duel = report_of(store).duel
        trial, lead = duel.trial, duel.estimate
        summary = f"H1 accepted LLR {trial.llr:.2f} Pairs {trial.pairs}"
        eventually(lambda: summary in text_of(host.get("/").text))
        html = host.get("/").text
    assert f"Elo difference {lead.elo:.0f} ±{lead.elo_err95:.0f}" in text_of(html)
    assert len(re.search(r'class="line" points="(.*?)"', html)[1].split()) == trial.pairs + 1


def test_an_unrated_site_shows_no_elo(store):
    store.add(record(1, "a", "b"))
    describe(store, "a", "b", rated=False)
    with Host(Site(store)) as host:
        for path in ("/", "/bot?name=b"):
            assert "1–0–0" in host.get(path).text
            assert "Elo" not in host.get(path).text


def test_a_replay_shows_any_position_in_any_order(league):
    game = new_game("edaraz size=3")
    pictures = [game.svg()]
    for move in ("c3", "b2", "resign"):
        game.play(move)
        pictures.append(game.svg())
    for move in (2, 0, 3, 1):
        assert league.get(f"/games/2/board?move={move}").text == pictures[move]
        assert pictures[move] in league.get(f"/games/2?move={move}").text
    assert "B+F (crash)" in league.get("/games/5/board").text


def test_hints_show_lifelines_and_neighbours(store):
    store.add(record(1, "a", "b"))
    store.add(record(2, "a", "b", "belt size=9", ["4,4;5,4", "4,5.5;8,8", "resign"]))
    with Host(Site(store)) as host:
        assert host.get("/games/1/hint?move=1&at=c3").text.count("<line") == 6
        assert host.get("/games/1/hint?move=2&at=c3").text.count("<line") == 5
        assert host.get("/games/1/hint?move=1&at=b2").text == ""
        assert host.get("/games/2/hint?at=4,4").text.count('"neighbour"') == 2
        assert '"reach"' in host.get("/games/2/hint?at=8,8").text
        assert host.get("/games/2/hint?at=2,2").text == ""
        assert host.get("/games/1/hint?at=z99")[:2] == (200, "")
        assert "is not a point" in host.get("/games/2/hint?at=z99").text


def test_stderr_is_in_neither_the_replay_nor_the_record(league, store):
    page, download = league.get("/games/5"), league.get("/games/5/record")
    assert "beta exited" in page.text
    assert "secret" not in page.text + download.text
    assert Record.from_json(download.text) == store.get(5).public()
    assert download.headers["content-disposition"] == 'attachment; filename="game-5.json"'


def test_names_versions_and_details_stay_text(store):
    name = '<i a="b">&'
    store.add(record(1, "a", name, **CRASH, versions={name: name}, detail=name))
    with Host(Site(store, title=name)) as host:
        link = re.search(r'href="(/bot\?name=%3C.*?)"', host.get("/").text)[1]
        for path in ("/", "/cross-table", "/games", "/games/1", link):
            html = host.get(path).text
            assert "&lt;i a=&#34;b&#34;&gt;&amp;" in html
            assert "<i " not in html


def test_bad_requests_are_told_their_cause(league):
    for path, status, cause in [
        ("/games/6", 404, "No game 6 is stored"),
        ("/games/one", 400, "id must be a whole number"),
        (f"/games/{10**30}", 400, "id must be a whole number"),
        ("/games/1?move=3", 404, "ends at move 2"),
        ("/games/1/board?move=-1", 400, "move must be a whole number"),
        ("/games/1/events", 404, "not in progress"),
        ("/games?before=%00", 400, "before must be a whole number"),
        ("/bot?name=nobody", 404, "No bot called"),
        ("/static/nothing.js", 404, "Not Found"),
        ("/play", 404, "Not Found"),
    ]:
        for accept in ("text/html", "*/*"):
            answer = league.get(path, Accept=accept)
            assert (answer.status, cause in answer.text) == (status, True), path
            assert ("<html" in answer.text) == (accept == "text/html")


def test_a_game_that_the_store_forgets_leaves_the_page(store):
    store.add(record(1, "old", "b"))
    store.add(record(2, "a", "b"))
    with Host(Site(store)) as host:
        assert "name=old" in host.get("/").text
        assert host.get("/games/1").status == 200
        store.forget(1)
        eventually(lambda: "name=old" not in host.get("/").text)
        assert [host.get(f"/games/{id}").status for id in (1, 2)] == [404, 200]


def test_a_third_game_needs_nothing_of_the_page(store, monkeypatch):
    monkeypatch.setitem(GAMES, "toy", Toy)
    store.add(record(1, "a", "b", "toy size=2", ["1", "2"]))
    with Host(Site(store)) as host:
        assert "Toy, turn 1: white to move" in host.get("/games/1?move=1").text
