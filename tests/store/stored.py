"""Stored leagues for the tests: copies of the fixtures, and ones that are made to order."""

import shutil
import sqlite3
from contextlib import closing

from tests.support import ROOT, json_lines
from touchline.store.database import Store
from touchline.store.description import Description, Member
from touchline.store.notes import Notes
from touchline.store.record import Record

FIXTURES = ROOT / "tests/fixtures"


def fixture(name, folder):
    """Copy a fixture. Returns its database, and the records that it must hold."""
    shutil.copytree(FIXTURES / name, folder, dirs_exist_ok=True)
    return folder / "league.db", json_lines((folder / "records.jsonl").read_text())


def records_in(db):
    with Store.read(db) as store:
        return [record.to_dict() for record in store.records()]


def sql(db, query):
    with closing(sqlite3.connect(db)) as connection:
        return connection.execute(query).fetchall()


def record(id, black="a", white="b", winner="a", **fields):
    result = {black: "B+R", white: "W+R", None: "0"}[winner]
    usual = {
        "game": "edaraz size=3",
        "round": (id + 1) // 2,
        "result": result,
        "reason": "resign" if winner else "limit",
    }
    return Record(id=id, black=black, white=white, winner=winner, **usual | fields)


def league(names, path=None, **terms):
    """A store with these bots, and no games."""
    store = Store.open(path) if path else Store.temporary()
    store.describe(Description(**{"game": "edaraz size=3"} | terms))
    store.put_members(Member(name=name) for name in names)
    return store


def add_pair(store, one, other, points, pair=None, notes=None, **fields):
    """Two games with the colours swapped, in which `one` scores 0, 1 or 2."""
    first = 2 * pair - 1 if pair else store.count() + 1
    winners = [one] * points + [other] * (2 - points)
    for id, bots, winner in zip(
        (first, first + 1), ((one, other), (other, one)), winners, strict=True
    ):
        store.add(record(id, *bots, winner, **{"moves": [str(id)]} | fields), notes or Notes())
