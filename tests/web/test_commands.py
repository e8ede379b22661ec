"""The page's commands and flags, as they are typed."""

import json
import shlex
import shutil

from tests.support import ROOT, json_lines, running, touchline
from tests.web.hosting import Visitor, eventually, puppet, text_of


def visitor(command):
    return Visitor(command.port("web page at"))


def test_a_run_sends_its_verdict_before_it_ends_and_says_how_to_view_it_again(tmp_path):
    go, db = tmp_path / "go", tmp_path / "a test.db"
    loser = f"old={shlex.join(puppet(go))}"
    terms = ("--size", 3, "--rule", "pie=off", "--sprt", "0,200", "--openings", "random:2")
    with running("match", "random", loser, *terms, "--db", db, "--web", 0) as run:
        with visitor(run).feed("/events") as events:
            go.touch()
            standings = [event["html"] for event in events if event["slot"] == "standings"]
        assert "H1 accepted" in standings[-1]
        assert run.wait() == 0
        hint = run.stderr.partition("to view the page again: touchline")[2].splitlines()[0]
    with running(*shlex.split(hint)) as view:
        page = visitor(view)
        assert "H1 accepted" in page.get("/").text
        rows = json_lines(touchline("league", "standings", db, "--json").stdout)
        assert json.loads(page.get("/api/standings").text) == rows


def test_view_follows_a_run_and_stay_outlasts_it(tmp_path):
    go, file = tmp_path / "go", tmp_path / "spring.toml"
    bots = f'[bots.a]\ncommand = "random"\n[bots.b]\ncommand = {json.dumps(puppet(go))}\n'
    file.write_text(f'rules = {{ size = 3, pie = "off" }}\n{bots}')
    with running("league", "view", file, "--web", 0) as view:
        follower = visitor(view)
        assert "not running" in follower.get("/").text
        with (
            follower.feed("/api/events") as events,
            running("league", "run", file, "--web", 0, "--stay") as run,
        ):
            own = visitor(run)
            eventually(lambda: "playing a , b" in text_of(follower.get("/").text))
            go.touch()
            assert [next(events)["game"] for _ in range(2)] == [1, 2]
            eventually(lambda: "Standings 2 games" in text_of(follower.get("/").text))
            eventually(lambda: "stays up" in run.stderr)
            assert "Standings 2 games" in text_of(own.get("/").text)
            assert "Endings" in run.stdout
        assert "Traceback" not in view.stderr


def test_a_database_of_the_first_release_is_published_and_reported(tmp_path):
    db = shutil.copy(min((ROOT / "tests/fixtures/v1").glob("*.db")), tmp_path)
    touchline("league", "publish", db, tmp_path / "site")
    assert list(tmp_path.glob("site/games/*.html"))
    touchline("league", "report", db, tmp_path / "reports")
    assert list(tmp_path.glob("reports/*/index.html"))
    refusal = touchline("league", "publish", db, tmp_path / "site/index.html/in", status=2)
    assert "index.html" in refusal.stderr
