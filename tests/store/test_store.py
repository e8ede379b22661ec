import sqlite3
from contextlib import closing

import pytest

from tests.league.leagues import play, write_league
from tests.store.stored import FIXTURES, record
from touchline.errors import RefereeError, UserError
from touchline.store.database import Store


@pytest.mark.parametrize("opener", [Store.open, Store.read])
@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE games (x); PRAGMA user_version = 3", "schema version 3"),
        ("CREATE TABLE recipes (x)", "not Touchline's"),
    ],
)
def test_a_newer_or_foreign_database_is_refused_untouched(tmp_path, opener, script, message):
    path = tmp_path / "other.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)
    before = path.read_bytes()
    with pytest.raises(UserError, match=message):
        opener(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_database_is_reported(tmp_path, start):
    path = tmp_path / "league.db"
    whole = (FIXTURES / "v1/league.db").read_bytes()
    path.write_bytes(whole[:start] + b"\xff" * (len(whole) - start))
    with pytest.raises(RefereeError, match=r"league\.db is damaged"):
        Store.open(path)


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [(b"CREATE TABLE games", b"CREATE \xffABLE games"), (b'"seed":1', b'"seed":?')],
)
async def test_damage_that_sqlite_does_not_name_is_reported(tmp_path, sound, damaged):
    await play(path := write_league(tmp_path, "a b"))
    db = path.with_suffix(".db")
    db.write_bytes(db.read_bytes().replace(sound, damaged))
    with pytest.raises(RefereeError, match=r"league\.db is damaged"):
        await play(path)


def test_looking_at_a_missing_database_does_not_create_it(tmp_path):
    with Store.read(tmp_path / "none.db") as store:
        assert store.count() == 0
    assert not list(tmp_path.iterdir())


def test_results_are_filtered_and_records_are_paged():
    with Store.temporary() as store:
        for id in range(1, 1202):
            store.add(record(id, reason="time" if id % 400 == 0 else "resign"))
        assert [each.id for each in store.records()] == list(range(1, 1202))
        assert [each.id for each in store.results("b", forfeits=True)] == [1200, 800, 400]
        assert store.results("a", forfeits=True) == store.results("a' OR 1 --") == []
        assert [each.id for each in store.results(before=5, limit=2)] == [4, 3]


def test_duplicates_are_repeats_between_the_same_players():
    with Store.temporary() as store:
        for id, white, move in [(1, "b", "a1"), (2, "b", "a1"), (3, "c", "a1"), (4, "b", "b1")]:
            store.add(record(id, white=white, moves=[f"black {move}"]))
        assert [each.id for each in store.all_results() if each.repeats] == [2]
