import re
from urllib.parse import urlsplit

import pytest

from tests.web.hosting import CRASH, describe, record, text_of
from touchline.errors import UserError
from touchline.store.description import Member
from touchline.store.record import STDERR_MARK, Record
from touchline.web import publishing
from touchline.web.publishing.folder import MANIFEST

ODD_NAMES = ("..", "Alpha", "index.html")


@pytest.fixture
def league(store):
    describe(store, "alpha", "beta", *ODD_NAMES)
    cause = f"no build{STDERR_MARK}secret of bad"
    store.put_members([Member(name="bad", state="broken", cause=cause, build_log="<secret log>")])
    store.add(record(1, "alpha", "beta", **CRASH, detail=f"exited{STDERR_MARK}secret of beta"))
    store.add(record(2, "beta", "alpha", **CRASH, detail=f"exited{STDERR_MARK}secret of alpha"))
    for id, name in enumerate(ODD_NAMES, 3):
        store.add(record(id, name, "beta"))
    return store


def publish(store, folder, progress=lambda done, total: None):
    return publishing.publish(store, folder, progress)


def files(folder):
    return {path: path.stat() for path in folder.rglob("*") if path.is_file()}


def rewritten(folder, before):
    now = files(folder)
    changed = (p for p in now if p not in before or now[p].st_mtime_ns != before[p].st_mtime_ns)
    return {str(path.relative_to(folder)) for path in changed}


def crawl(folder):
    """Every file that links lead to. Each link must be relative, and stay in the folder."""
    seen, due = set(), [folder / "index.html"]
    while due:
        if (path := due.pop()) not in seen:
            seen.add(path)
            links = re.findall(r'(?:href|src)="([^"?][^"]*)"', path.read_text())
            for link in map(urlsplit, links if path.suffix == ".html" else ()):
                assert not (link.scheme or link.path.startswith("/")), link
                due.append((path.parent / link.path).resolve())
                assert due[-1].is_relative_to(folder)
    return seen


def test_a_site_is_whole_by_itself_and_has_no_stderr(league, tmp_path):
    for id in range(6, 121):
        league.add(record(id, "alpha", "beta"))
    assert publish(league, tmp_path) == (120, 120, set())
    reached = crawl(tmp_path)
    assert reached == files(tmp_path).keys() - {tmp_path / MANIFEST}
    assert len({str(path).lower() for path in reached if path.parent.name == "bots"}) == 6
    assert not [path for path in reached if "secret" in path.read_text()]
    assert "no build" in (tmp_path / "index.html").read_text()


def test_publishing_again_writes_only_what_is_new(league, tmp_path):
    publish(league, tmp_path)
    before = files(tmp_path)
    assert publish(league, tmp_path).drawn == 0
    assert not rewritten(tmp_path, before)
    league.add(record(6, "alpha", "beta"))
    (tmp_path / "games/1.html").unlink()
    assert publish(league, tmp_path).drawn == 2
    changed = rewritten(tmp_path, before)
    assert {name for name in changed if name.startswith(("games/", "static/"))} == {
        "games/1.html",
        "games/6.html",
    }
    assert "index.html" in changed


def test_an_interrupted_publishing_goes_on_where_it_stopped(league, tmp_path):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        publish(league, tmp_path, interrupt)
    assert publish(league, tmp_path).drawn == 2


def test_only_its_own_files_are_replaced_or_removed(league, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UserError, match=r"index\.html"):
        publish(league, tmp_path)
    (tmp_path / "index.html").rename(tmp_path / "mine.html")
    publish(league, tmp_path)
    league.forget(1)
    league.forget(2)
    league.add(record(2, "beta", "alpha"))
    assert publish(league, tmp_path).drawn == 1
    assert not (tmp_path / "games/1.html").exists()
    assert "resigned" in (tmp_path / "games/2.html").read_text()
    assert (tmp_path / "mine.html").read_text() == "mine"


@pytest.mark.parametrize("damage", [b"", b"\xff\xfe", b"[1]", b'{"games/../../mine": "0"}'])
def test_a_damaged_manifest_costs_only_time(league, tmp_path, damage):
    (tmp_path / "mine").touch()
    publish(league, site := tmp_path / "site")
    (site / MANIFEST).write_bytes(damage)
    assert publish(league, site).drawn == 5
    assert (tmp_path / "mine").exists()


def test_a_game_that_is_not_installed_is_published_without_its_board(store, tmp_path):
    store.add(Record(id=1, game="absent", black="a", white="b", result="0", reason="limit"))
    for _ in range(2):
        _, drawn, (problem,) = publish(store, tmp_path)
        assert (drawn, "absent" in problem) == (1, True)
    assert tmp_path / "games/1.html" in crawl(tmp_path)


def test_an_author_gets_its_own_stderr_and_nobody_elses(league, tmp_path):
    root = tmp_path / "reports"
    folders = publishing.write_author_reports(league, root)
    assert len(set(folders)) == 6
    assert {folder.resolve().parent for folder in folders} == {root}
    for folder in folders:
        text = "".join(path.read_text() for path in files(folder))
        own = {folder.name} & {"alpha", "beta", "bad"}
        assert set(re.findall(r"secret of (\w+)", text)) == own
        assert ("&lt;secret log&gt;" in text) == (folder.name == "bad")
    assert "Game 2: crash As White against beta" in text_of((root / "alpha/index.html").read_text())
    games = (root / "alpha/games.jsonl").read_text().splitlines()
    assert list(map(Record.from_json, games)) == [league.get(1).public(), league.get(2)]


def test_reports_and_a_public_site_never_share_a_folder(league, tmp_path):
    publish(league, tmp_path / "site")
    with pytest.raises(UserError, match="published"):
        publishing.write_author_reports(league, tmp_path / "site/reports")
    publishing.write_author_reports(league, tmp_path / "out/reports")
    for folder in ("out", "out/reports"):
        with pytest.raises(UserError, match="stderr"):
            publish(league, tmp_path / folder)
