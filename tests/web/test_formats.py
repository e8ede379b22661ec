"""What the page shows of a roster that changes, of each format, and of the bots' evaluations."""

import json
import re

from tests.web.hosting import BLACK_WINS, Broadcast, Host, describe, record, text_of
from touchline.league.reports.report import report_of
from touchline.store.description import Member, Parameter
from touchline.store.record import STDERR_MARK, MoveInfo, Record
from touchline.web import Site
from touchline.web.evaluations import Evaluations


def visit(store, *paths):
    with Host(Site(store)) as host:
        answers = [host.get(path) for path in paths]
    assert [answer.status for answer in answers] == [200] * len(paths)
    return [answer.text for answer in answers]


def test_every_state_is_shown_with_its_cause_but_no_stderr(store):
    states = ("playing", "ready", "absent", "paused")
    store.put_members(Member(name=f"bot-{state}", state=state) for state in states)
    cause = f"no build{STDERR_MARK}secret"
    store.put_members([Member(name="bad", state="broken", cause=cause, build_log="secret")])
    front, bot = visit(store, "/", "/bot?name=bad")
    for state in states:
        assert f"{state} bot-{state}" in text_of(front)
    assert "broken bad no build" in text_of(front)
    assert "no build" in bot
    assert "secret" not in front + bot


def test_a_removed_bot_keeps_its_page_and_its_opponents_totals_add_up(store):
    describe(store, "a", "b", "gone")
    for id, players in enumerate([("a", "b"), ("a", "gone"), ("gone", "a")], 1):
        store.add(record(id, *players))
    describe(store, "a", "b")
    front, own, gone = visit(store, "/", "/bot?name=a", "/bot?name=gone")
    assert "gone removed" in text_of(front)
    assert "was removed" in gone
    assert set(re.findall(r"Replay game (\d+)", gone)) == {"2", "3"}
    assert "Games counted 1 of 3" in text_of(own)
    assert "Removed bots 50% 1–0–1" in text_of(own)


def test_separate_versions_are_listed_on_the_bots_page(store):
    describe(store, versions="separate")
    store.put_members([Member(name="a", version="2"), Member(name="b", version="1")])
    store.add(record(1, "a", "b", versions={"a": "1", "b": "1"}))
    store.add(record(2, "b", "a", versions={"a": "2", "b": "1"}))
    (html,) = visit(store, "/bot?name=a")
    assert re.search(r"Versions .* 2 newest .* 1–0–0 1 .* 0–0–1", text_of(html))


def test_ranking_by_points_shows_them(store):
    describe(store, "a", "b", "c", rank_by="points")
    store.add(record(1, "a", "c"))
    store.add(record(2, "b", "c"))
    assert "# Bot Points Elo" in (text := text_of(visit(store, "/")[0]))
    assert re.search(r"Forfeits 1 c 2 ", text)


def test_a_knockout_has_its_bracket(store):
    seeds = ("top", "middle", "low")
    describe(store, *seeds, format="knockout", seeds=seeds, games=2)
    assert "1 top Bye 2 middle 3 low Final 1 top To be decided" in text_of(visit(store, "/")[0])
    for id, loser in ((1, "middle"), (3, "top")):
        store.add(record(id, loser, "low"))
        store.add(record(id + 1, "low", loser, moves=BLACK_WINS))
    text = text_of(visit(store, "/")[0])
    assert "Won by low" in text
    assert "2 middle 0 3 low 2 Final 1 top 0 3 low 2" in text


def test_a_tuning_plots_each_parameter_and_gives_the_values_to_use(store):
    parameters = (Parameter("<explore>", 0.5, 0, 2), Parameter("depth", 5, 1, 20, whole=True))
    describe(store, "x-plus", "x-minus", parameters=parameters, planned=10, seed=1)
    assert visit(store, "/")[0].count('class="line"') == 2
    for id in (1, 3, 5):
        store.add(record(id, "x-minus", "x-plus"))
        store.add(record(id + 1, "x-plus", "x-minus", moves=BLACK_WINS))
    (html,) = visit(store, "/")
    lines = re.findall(r'class="line" points="(.*?)"', html)
    assert [len(line.split()) for line in lines] == [4, 4]
    best = report_of(store).tuned.best
    assert f"&lt;explore&gt; {best['<explore>']} from 0.5" in text_of(html)
    assert f"depth {best['depth']} from 5" in text_of(html)


def test_evaluations_are_blacks_chances_whoever_gave_them():
    moves = ["first komi:1", "second side:black", "black c3", "white b2", "black b3", "white d4"]
    info = [MoveInfo(win=win) if win else None for win in (0.4, None, 0.5, 0.5, 0.55, 0.125)]
    players = {"first": "one", "second": "two", "black": "two", "white": "one"}
    seen = Evaluations(Record(game="edaraz", moves=moves, info=info, **players))
    assert seen.plot().lines["white"] == [(1, 60), (4, 50), (6, 87.5)]
    assert [move for move, _ in seen.plot().lines["black"]] == [3, 5]
    assert seen.greatest_swing() == 6
    assert seen.latest(2) == {"black": None, "white": (1, info[0])}


def test_any_figure_and_any_text_of_a_bot_is_safe_to_show(store):
    text = "<i a='b'>"
    said = {"lead": -1.7e308, "depth": -1, "nodes": 10**18, "pv": (text,), "comment": text}
    info = [MoveInfo(**said), MoveInfo(lead=1.7e308), MoveInfo(lead=0)]
    store.add(record(1, "a", "b", info=info))
    with Host(Site(store)) as host:
        Broadcast(host, 2, "edaraz size=3").play("c3", **said)
        frame = json.loads(host.get("/games/1/frame?move=1").text)
        for html in (host.get("/games/1?move=1").text, host.get("/games/2").text):
            assert "lead, as each bot saw it" in html
            assert html.count("&lt;i a=&#39;b&#39;&gt;") == 2
            assert not re.search(r"<i |\b(inf|nan)\b", html + frame["thoughts"])


def test_a_game_that_is_not_installed_lacks_only_its_board(store):
    describe(store, "a", "b", game="absent size=3")
    ending = {"result": "B+", "reason": "three-in-a-row", "winner": "a"}
    store.add(Record(id=1, game="absent size=3", black="a", white="b", moves=["black x"], **ending))
    paths = ("/", "/cross-table", "/bot?name=a", "/games", "/games/1/record", "/games/1")
    front, *_, replay = map(text_of, visit(store, *paths))
    assert "Black won (three in a row)" in front
    assert re.search("The board cannot be drawn: .*absent", replay)
