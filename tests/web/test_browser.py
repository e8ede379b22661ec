"""The page as spectators meet it, in a real browser."""

import json
import shlex

import pytest
from playwright.sync_api import expect

from tests.web.hosting import (
    CRASH,
    Broadcast,
    Host,
    describe,
    eventually,
    puppet,
    record,
    touchline,
)
from touchline.players.clock import Reading
from touchline.store.record import MoveInfo, Record
from touchline.web import Site, publishing
from touchline.web.replay import Replay

GAME = "edaraz size=3"
TWINS = ("my_engine_v1.10", "my_engine_v1.11")
LONG = "W" * 64


@pytest.fixture
def host(store):
    with Host(Site(store)) as host:
        yield host


def middle(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def cell(page, name):
    return middle(page, f".cell[data-cell={name}]")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_watch_a_game_and_then_step_through_it(page, phone, tmp_path):
    go, end, never = (tmp_path / name for name in ("go", "end", "never"))
    alpha = f"alpha={shlex.join(puppet('c3', go, 'b3', end, 'c3'))}"
    beta = f"beta={shlex.join(puppet('b2', 'd4', never))}"
    words = ("match", alpha, beta, "--size", "3", "--rule", "pie=off", "--time", "600+0")
    with touchline(tmp_path, *words) as match:
        page.goto(match.url)
        expect(page.get_by_role("status")).to_have_text("Live")
        page.locator(".playing a").click()
        expect(page.locator(".stone")).to_have_count(2)
        clock = page.locator(".seat.to-move", has_text="alpha").locator(".clock")
        expect(clock).to_contain_text(":")
        expect(clock).not_to_have_text(clock.inner_text())
        go.touch()
        expect(page.locator(".stone")).to_have_count(4)
        end.touch()
        expect(page.locator(".outcome")).to_contain_text("beta won: alpha made an illegal move")

        page.get_by_role("link", name="Replay").click()
        expect(page.locator(".seat").first).to_contain_text("version <b>1</b>")
        assert "secret" not in page.content()
        page.wait_for_load_state()
        for key, stones in [("ArrowLeft", 3), ("Home", 0), ("ArrowRight", 1), ("End", 4)]:
            page.keyboard.press(key)
            expect(page.locator(".stone")).to_have_count(stones)
        page.get_by_role("slider").fill("1")
        expect(page.locator(".last")).to_have_attribute("data-cell", "c3")
        page.mouse.move(*cell(page, "c3"))
        expect(page.locator(".hint line")).to_have_count(6)
        page.keyboard.press("ArrowRight")
        expect(page.locator(".hint line")).to_have_count(5)
        page.locator(".moves a", has_text="b3").click()
        expect(page).to_have_url(f"{match.url}/games/1?move=3")
        page.reload()
        expect(page.locator(".stone")).to_have_count(3)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download record").click()
        moves = json.loads(download.value.path().read_text())["moves"]
        assert moves == ["black c3", "white b2", "black b3", "white d4"]

        eventually(lambda: match.get("/bot?name=alpha").status == 200)
        for path in ("/", "/bot?name=alpha", "/games/1"):
            phone.goto(match.url + path)
            assert fits(phone), path
        backgrounds = set()
        for scheme in ("light", "dark"):
            phone.emulate_media(color_scheme=scheme)
            backgrounds.add(phone.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2


def test_latest_results_lead_with_the_game_that_ended_last(page, host, store):
    for id in range(2, 20):
        store.add(record(id, "a", "b"))
    page.goto(host.url)
    newest = page.locator(".results tbody tr").first
    expect(newest).to_contain_text("#19")
    link = page.get_by_label("Replay game 19")
    link.focus()
    store.add(record(1, "slow", "b"))
    expect(newest).to_contain_text("#1 slow")
    expect(link).to_be_focused()


def test_on_a_phone_names_are_whole_reasons_show_and_live_games_come_first(phone, host, store):
    describe(store, *TWINS, LONG)
    store.add(record(1, *TWINS, **CRASH))
    store.add(record(2, LONG, TWINS[0]))
    Broadcast(host, 3, GAME, *TWINS)
    clipped = """names => names.filter((name) => {
        const range = new Range();
        range.selectNodeContents(name);
        const right = (box) => box.getBoundingClientRect().right;
        return right(range) > Math.min(right(name), right(name.parentNode)) + 1;
    }).map((name) => name.textContent)"""
    for path in ("/cross-table", f"/bot?name={TWINS[0]}", "/games?forfeits=1", "/"):
        phone.goto(host.url + path)
        for name in TWINS:
            expect(phone.locator(".name", has_text=name).first).to_be_visible()
        assert phone.locator(".name").evaluate_all(clipped) == [], path
        assert fits(phone), path
    expect(phone.locator(".results").get_by_text("crash")).to_be_visible()
    expect(phone.locator(".playing a")).to_be_in_viewport()

    phone.set_viewport_size({"width": 700, "height": 740})
    low, high = (label.bounding_box() for label in phone.locator(".interval text").all())
    assert low["x"] + low["width"] < high["x"]


def test_both_clocks_show_and_a_flag_stays_down(page, host):
    live = Broadcast(host, 1, GAME, clocks=(Reading(300.0, 400.0), Reading(500.0, 400.0)))
    page.goto(f"{host.url}/games/1")
    black, white = (page.locator(".seat", has_text=name) for name in ("alpha", "beta"))
    expect(white.locator(".clock")).to_have_text(["8:20", "6:40"])
    live.end("W+T", "time")
    expect(page.locator(".outcome")).to_contain_text("beta won: alpha ran out of time")
    expect(page.get_by_role("status")).to_have_text("Finished")
    expect(black.locator(".clock").first).to_have_text("0.0")
    expect(page.locator("[data-running]")).to_have_count(0)


def test_a_live_game_is_stepped_back_to_its_biggest_swing_and_then_caught_up_with(page, host):
    live = Broadcast(host, 1, GAME)
    for move, win in (("c3", 0.5), ("b2", 0.5), ("b3", 0.9), ("d4", 0.4)):
        live.play(move, win=win, pv=(f"<b>after-{move}",))
    page.goto(f"{host.url}/games/1")
    expect(page.locator(".plot .line")).to_have_count(2)
    page.get_by_role("link", name="Biggest swing").click()
    expect(page.locator(".stone")).to_have_count(3)
    live.play("a1")
    expect(page.locator(".counter")).to_have_text("3 / 5")
    expect(page.locator(".stone")).to_have_count(3)
    expect(page.locator(".thoughts code")).to_have_text(["<b>after-b3", "<b>after-b2"])
    page.keyboard.press("End")
    expect(page.locator(".stone")).to_have_count(5)
    live.play("e5")
    expect(page.locator(".stone")).to_have_count(6)


def test_after_a_restart_a_watched_address_shows_no_other_game(page, store):
    with Host(Site(store)) as host:
        Broadcast(host, 1, GAME)
        page.goto(f"{host.url}/games/1")
        expect(page.get_by_role("status")).to_have_text("Live")
    with Host(Site(store), port=host.port) as host:
        Broadcast(host, 1, GAME, "gamma", "delta", started="2027-01-05T11:00:00Z")
        expect(page.get_by_role("heading")).to_have_text("Not found")
        page.reload()
        expect(page.locator("main")).to_contain_text("restarted")


def test_a_published_replay_shows_the_referees_own_pictures_from_a_file(page, store, tmp_path):
    info = [MoveInfo(win=move / 60, comment="</script><b>") for move in range(60)]
    ending = {"moves": 60, "result": "W+R", "reason": "resign", "info": info}
    store.add(record(1, "a", "b", "edaraz size=6", **ending))
    store.add(record(2, "a", "b", "belt size=9", **ending))
    publishing.publish(store, tmp_path, lambda done, total: None)
    parsed = "html => Object.assign(document.createElement('div'), {innerHTML: html}).innerHTML"
    for id in (1, 2):
        page.goto((tmp_path / "index.html").as_uri())
        page.get_by_label(f"Replay game {id}").click()
        expect(page.locator("div.board svg")).to_be_visible()
        replay = Replay(store.get(id))
        for move in (0, 51, 49):
            page.get_by_role("slider").fill(str(move))
            for part, markup in replay.frame(move).items():
                shown = page.locator(f"[data-part={part}]").inner_html()
                assert shown == page.evaluate(parsed, markup)
        expect(page.locator("ol.moves [aria-current]")).to_be_in_viewport()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download record").click()
    assert Record.from_json(download.value.path().read_text()) == store.get(2)
