"""A contest, from the command."""

import json
import shutil

import pytest

from tests.league.leagues import report
from tests.processes.trying import needs_bubblewrap, trier
from tests.support import json_lines, running, touchline, wait_for

pytestmark = needs_bubblewrap


def submit(entries, name, code="", build=None):
    """An entry that runs some code as it starts, and then plays short games."""
    entries.mkdir(exist_ok=True)
    trier(entries / name, "", name="bot")
    recipe = {"command": ["python", "-IS", "bot.py", code], "build": build}
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in recipe.items() if value]
    (entries / name / "bot.toml").write_text("".join(lines))
    return entries / name


def contest(folder, *lines):
    head = 'submissions = "entries"', "rules = { size = 3, limit = 4 }"
    (path := folder / "contest.toml").write_text("\n".join((*head, *lines)))
    return path


def members(path):
    return {bot.name: bot for bot in report(path).status.members}


def test_every_broken_entry_is_listed_at_once_and_the_rest_play(tmp_path):
    entries, path = tmp_path / "entries", contest(tmp_path, "jobs = 2")
    submit(entries, "ann"), submit(entries, "bob"), submit(entries, "two words")
    submit(entries, "unbuilt", build="echo no compiler; false")
    submit(entries, "peeker", f"os._exit(7) if not os.path.exists('{entries}/ann') else 0")
    (submit(entries, "linked") / "peek").symlink_to("../ann")
    (submit(entries, "unstarted") / "bot.toml").write_text('command = "./gone"')
    (entries / "empty").mkdir()
    before = sorted(entries.rglob("*"))
    causes = {
        "unbuilt": "no compiler",
        "peeker": "status 7",
        "linked": "leads out",
        "unstarted": "No such file",
        "empty": "no bot.toml",
        "two words": "name is",
    }

    done = touchline("league", "run", path, "--json")
    for name, cause in causes.items():
        assert any(name in line and cause in line for line in done.stderr.splitlines())
        assert cause in members(path)[name].cause
    assert [{game["black"], game["white"]} for game in json_lines(done.stdout)] == [
        {"ann", "bob"}
    ] * 2
    assert sorted(entries.rglob("*")) == before

    submit(entries, "unbuilt", build="true")
    games = json_lines(touchline("league", "run", path, "--json").stdout)
    assert ["unbuilt" in (game["black"], game["white"]) for game in games] == [True] * 4


def test_a_reload_takes_in_new_and_changed_folders_while_games_go_on(tmp_path):
    def games():
        return json_lines(run.stdout)

    entries, gates = tmp_path / "entries", tmp_path / "gates"
    gates.mkdir()
    path = contest(tmp_path, 'format = "ladder"', 'sandbox_paths = ["gates"]')
    submit(entries, "ann", "think = 0.02"), submit(entries, "bob"), submit(entries, "gone")
    with running("league", "run", path, "--json") as run:
        wait_for(games, "a game")
        old = members(path)["ann"].version
        shutil.rmtree(entries / "gone")
        submit(entries, "ann", "think = 0.021")
        submit(entries, "new", build=f"touch begun; until [ -e {gates}/go ]; do sleep 0.05; done")
        with running("league", "reload", path) as reload:
            wait_for(lambda: list(tmp_path.glob("*.builds/*/files/begun")), "the build")
            played = len(games())
            wait_for(lambda: len(games()) > played + 2, "games during the build")
            assert {game["versions"].get("ann", old) for game in games()} == {old}
            (gates / "go").touch()
            assert reload.wait() == 0, reload.stderr
            new = members(path)["ann"].version
            changes = "removed gone", f"changed ann: version {new}", "added new"
            assert sorted(reload.stdout.splitlines()) == sorted(changes)
        wait_for(lambda: any("new" in game["versions"] for game in games()), "the new entry")
        wait_for(lambda: any(game["versions"].get("ann") == new != old for game in games()), "ann")
        assert {game["reason"] for game in games()} == {"limit"}


# Its child ends it on seeing that the opponent is thinking.
SPY = """
bot = os.getpid()
if os.fork() == 0:
    os.setsid()
    while not os.path.exists('{}/thinking'):
        time.sleep(0.005)
    os.kill(bot, 9)
    os._exit(0)
"""


@pytest.mark.parametrize("ponder", [False, True])
def test_no_child_runs_in_the_opponents_turn_unless_that_is_allowed(tmp_path, ponder):
    (signs := tmp_path / "signs").mkdir()
    submit(tmp_path / "entries", "ann", SPY.format(signs))
    think = f"touch {signs}/thinking; sleep {300 if ponder else 0.2}; rm {signs}/thinking"
    script = f"""while read c who; do case $c in
        list_commands) echo = boardsize play genmove;;
        genmove) {think}; echo = resign;;
        *) echo =;;
    esac; echo; done"""
    path = contest(
        tmp_path,
        'sandbox_paths = ["signs"]',
        "ponder = true" * ponder,
        f"bots.bob.command = {json.dumps(['sh', '-c', script])}",
    )
    with running("league", "run", path, "--json") as run:
        game = wait_for(lambda: json_lines(run.stdout), "a game")[0]
    assert game["reason"] == ("crash" if ponder else "resign")


def test_without_bubblewrap_nothing_is_built_or_played(tmp_path):
    path = contest(tmp_path, "jobs = 2")
    for name in ("ann", "bob"):
        submit(tmp_path / "entries", name, f"open('{tmp_path}/ran', 'w')")
    assert "bubblewrap" in touchline("league", "run", path, status=2, env={"PATH": ""}).stderr
    assert not (tmp_path / "ran").exists()
