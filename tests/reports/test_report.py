"""Reports, from stores that are made to order."""

import io

import pytest
from msgspec.structs import replace

from tests.league.leagues import picker
from tests.store.stored import add_pair, league, record
from tests.support import running, wait_for
from touchline.cli.report import print_summary
from touchline.league import standings
from touchline.league.formats.tuning import tuning
from touchline.league.reports import words
from touchline.league.reports.report import Reporter, report_of
from touchline.stats.elo import estimate
from touchline.store.description import Member, Parameter
from touchline.store.notes import BotNotes, Notes


def summary(store, **options):
    print_summary(store, text := io.StringIO(), **options)
    return text.getvalue()


def ranks(store):
    return [(row.rank, row.name, row.points) for row in report_of(store).rows]


def warnings(store):
    return list(words.warnings(report_of(store)))


# Two bots


def test_two_bots_have_one_elo_difference():
    with league("ab") as store:
        for points in [2] * 6 + [1] * 12 + [0]:  # Black wins most games.
            add_pair(store, "a", "b", points)
        best, worst = report_of(store).rows
        match = estimate([1, 0, 12, 0, 6])
        assert best.elo - worst.elo == pytest.approx(match.elo)
        assert best.elo_err95 + worst.elo_err95 == pytest.approx(match.elo_err95)
        assert summary(store).count("+/-") == 2  # The Elo, and the normalized Elo.


@pytest.mark.parametrize(("points", "bound"), [(2, "at least 1"), (0, "at most -1")])
def test_a_sweep_has_a_one_sided_bound(points, bound):
    with league("ab") as store:
        for _ in range(10):
            add_pair(store, "a", "b", points)
        assert f"Elo {bound}" in summary(store)
        assert "undefined" not in summary(store)


def test_an_sprt_warns_of_duplicates_while_it_runs():
    bots = (f"{name}={picker('first')}" for name in "ab")
    with running("match", *bots, "--size", 3, "--sprt", "0,0.01") as run:
        wait_for(lambda: "duplicate games" in run.stderr, "the warning")
        assert run.process.poll() is None


def test_the_summary_gives_endings_and_margins():
    with league("ab") as store:
        store.add(record(1, "a", "b", "a", result="B+7", reason="agreed"))
        store.add(record(2, "b", "a", "b", result="B+1", reason="agreed"))
        store.add(record(3, "b", "a", "a", result="W+", reason="no-action"), Notes(margin=-6))
        store.add(record(4, "a", "b", "a", result="B+T", reason="time"))
        seen = report_of(store).observations
        assert seen.reasons == {"agreed": 2, "no-action": 1, "time": 1}
        assert (seen.margins["a"].mean, seen.margins["b"].mean) == (4, -4)
        for phrase in ("agreed 2", "a led by 4.0", "from -1 to 7", "b time 1"):
            assert phrase in summary(store)


def test_the_summary_counts_the_calls_that_would_have_been_wrong():
    with league("ab", adjudicate="0.98,4") as store:
        add_pair(store, "a", "b", 2, reason="adjudicated")
        add_pair(store, "a", "b", 1, notes=Notes(called="a"))
        store.add(record(5, winner=None), Notes(called="a"))
        assert "ended 2 games; 2 of 3 calls" in summary(store)


# The machine


@pytest.mark.parametrize(
    ("used", "is_starved"),
    [
        (BotNotes(charged_seconds=10, starved_seconds=4), True),
        (BotNotes(charged_seconds=10, starved_seconds=0.06, refunded_seconds=0.05), True),
        (BotNotes(charged_seconds=10, starved_seconds=0.2), False),
    ],
)
def test_a_starved_bot_is_named_even_with_no_forfeit(used, is_starved):
    with league("ab") as store:
        add_pair(store, "a", "b", 1, notes=Notes({"a": BotNotes(charged_seconds=10), "b": used}))
        assert ["b waited" in each for each in warnings(store)] == [True] * is_starved
        assert "a waited" not in summary(store)


def test_frozen_time_is_added_up():
    with league("ab") as store:
        add_pair(store, "a", "b", 1, notes=Notes(frozen_seconds=1.25))
        (warning,) = warnings(store)
        assert "frozen" in warning
        assert "2.50 s" in warning


# Versions


def two_versions(**terms):
    store = league("abc", **terms)
    add_pair(store, "a", "b", 0, versions={"a": "1.0", "b": "x"})
    add_pair(store, "a", "b", 2, versions={"a": "2.0", "b": "x"})
    add_pair(store, "c", "b", 1, versions={"c": "y", "b": "x"})
    return store


def test_merged_versions_share_a_row_and_are_warned_of():
    with two_versions() as store:
        assert {row.name: row.games for row in report_of(store).rows} == {"a": 4, "b": 6, "c": 2}
        (warning,) = warnings(store)
        assert "a has played under 2 versions (1.0, 2.0)" in warning


def test_other_options_are_another_version():
    with league("ab") as store:
        for playouts in (10, 20):
            add_pair(store, "a", "b", 1, options={"a": {"playouts": playouts}})
        assert report_of(store).mixed_versions == {"a": ["playouts=10", "playouts=20"]}


def test_separate_versions_are_rated_apart_and_only_the_newest_has_a_rank():
    with two_versions(versions="separate") as store:
        table = report_of(store).standings
        newest, *_, oldest = table.all_versions
        assert (newest.name, newest.version, newest.rank, newest.wins) == ("a", "2.0", 1, 2)
        assert (oldest.name, oldest.version, oldest.rank, oldest.wins) == ("a", "1.0", None, 0)
        assert table.rows == table.all_versions[:-1]
        assert " 1.0 " not in summary(store)
        assert " 1.0 " in summary(store, all_versions=True)
        assert warnings(store) == []


def test_a_bot_cannot_add_rows_without_bound():
    with league("ab", versions="separate") as store:
        for version in range(100):
            add_pair(store, "a", "b", 1, versions={"a": str(version)})
        rows = [row for row in report_of(store).standings.all_versions if row.name == "a"]
        assert (len(rows), sum(row.games for row in rows)) == (standings.MOST_VERSIONS + 1, 200)


# Ranking by points


def test_points_rank_a_bot_above_one_with_a_better_rating():
    def after_games(rank_by):
        with league("abcd", rank_by=rank_by) as store:
            for one, other, points in [("a", "d", 1)] * 3 + [("b", "c", 2), ("c", "d", 1)]:
                add_pair(store, one, other, points)
            return [name for _, name, _ in ranks(store)]

    assert after_games("elo")[0] == "b"
    assert after_games("points") == ["d", "a", "b", "c"]


def test_a_tie_on_points_goes_to_the_games_among_the_tied_and_then_to_elo():
    with league("abcd", rank_by="points") as store:
        for one, other, points in [("b", "a", 2), ("a", "c", 2), *[("b", "d", 0)] * 2]:
            add_pair(store, one, other, points)
        assert ranks(store) == [(1, "d", 4), (2, "b", 2), (3, "a", 2), (4, "c", 0)]
    with league("abcd", rank_by="points") as store:
        for one, other, points in [("a", "c", 2), ("a", "d", 0), ("a", "d", 0), ("b", "d", 2)]:
            add_pair(store, one, other, points)
        assert ranks(store) == [(1, "d", 4), (2, "b", 2), (3, "a", 2), (4, "c", 0)]


def test_in_swiss_a_bye_is_a_won_meeting_and_buchholz_breaks_a_tie():
    with league("abcde", format="swiss", rank_by="points") as store:
        for one, other, points in [("a", "b", 2), ("c", "d", 2), ("a", "e", 2), ("b", "c", 2)]:
            add_pair(store, one, other, points)
        store.set_bye(1, "e")
        store.set_bye(2, "d")
        # The opponents of b have 6 points, those of c and e have 4, and that of d has 2.
        found = ranks(store)
        assert found[:2] + found[4:] == [(1, "a", 4), (2, "b", 2), (5, "d", 2)]
        assert "Buchholz" in summary(store)


# Knockouts and tunings


def test_a_knockout_is_ranked_by_the_place_reached_and_drawn_as_a_bracket():
    with league("abcde", format="knockout", seeds=tuple("abcde"), games=2, tiebreak=0) as store:
        reporter = Reporter(store)
        assert reporter.refresh().bracket.stages[-1][0].winner is None
        assert "(1) a  bye" in summary(store)
        ties = [("d", "e", 0), ("a", "e", 0), ("b", "c", 1), ("b", "e", 2)]
        for pair, tie in enumerate(ties, 1):
            add_pair(store, *tie, pair=pair)
        places = [(row.rank, row.name) for row in reporter.refresh().rows]
        assert sorted(places) == [(1, "b"), (2, "e"), (3, "a"), (3, "c"), (5, "d")]
        assert [rank for rank, _ in places] == [1, 2, 3, 3, 5]
        lines = [" ".join(line.split()) for line in summary(store).splitlines()]
        assert "(2) b 1-1 (3) c b wins as the better seed" in lines
        assert lines[lines.index("Final") + 1] == "(2) b 2-0 (5) e b wins"


def test_a_tuning_gives_its_values_and_no_elo():
    terms = {"format": "tuning", "parameters": (Parameter("greed", 0.5, 0, 1),), "planned": 10}
    with league(["x-plus", "x-minus"], **terms) as store:
        for _ in range(3):
            add_pair(store, "x-plus", "x-minus", 2)
        best = tuning(store.description(), store.all_results()).best
        assert report_of(store).tuned.best == best != {"greed": 0.5}
        text = summary(store)
        assert "6 of 20 games" in text
        assert f"{best['greed']:g}" in text
        assert "Elo" not in text


# Keeping up


def test_a_reporter_that_follows_a_league_agrees_with_a_fresh_one():
    with two_versions() as store:
        reporter = Reporter(store)
        assert reporter.refresh() is reporter.refresh()
        for change in (
            lambda: store.put_members([Member(name="d")]),
            lambda: add_pair(store, "d", "a", 2),
            lambda: store.describe(replace(store.description(), versions="separate")),
            lambda: store.put_members([Member(name="a", version="3.0")]),
            lambda: store.put_members([Member(name="b", state="removed")]),
            lambda: store.describe(replace(store.description(), anchor=("d", 1000))),
        ):
            before = reporter.refresh().standings.all_versions
            change()
            now = reporter.refresh().standings.all_versions
            assert before != now == report_of(store).standings.all_versions


def test_a_removed_bots_games_are_told_apart():
    with two_versions() as store:
        store.put_members([Member(name="c", state="removed")])
        report = report_of(store)
        assert (report.games, [row[:3] for row in report.removed]) == (4, [("c", 2, 1)])
        assert report.against_removed == {"b": (1, 0, 1)}
