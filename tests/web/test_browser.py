"""The real command, in a real browser."""

import json
import shlex

import pytest
from playwright.sync_api import expect

from tests.web.hosting import eventually, puppet, serving, touchline


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    scripts = {
        "chooser": ["side:white", "a1", "decline", "propose", "e5"],
        "offerer": ["komi:2", "c3", "e5", "propose"],
        "belter": ["2,2", "6,6", "off>off"],
    }
    with serving(tmp_path_factory.mktemp("daemon"), **scripts) as daemon:
        yield daemon


def start(page, daemon, game, bot, **choices):
    page.goto(f"{daemon.url}/play")
    form = page.get_by_role("form", name=game)
    for name, value in {"bot": bot, **choices}.items():
        form.locator(f"[name={name}]").select_option(value)
    form.get_by_role("button").click()
    expect(page.locator(".seat.to-move")).to_contain_text("(guest)")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def middle(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def cell(page, name):
    return middle(page, f".cell[data-cell={name}]")


def spot(page, x, y, size=7):
    box = page.locator("rect.board").bounding_box()
    return box["x"] + box["width"] * x / size, box["y"] + box["height"] * (1 - y / size)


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


def test_edaraz_by_mouse_with_the_pie_a_refusal_and_proposals(page, daemon):
    start(page, daemon, "Edaraz", "chooser", size="3", pie="on")
    page.get_by_role("spinbutton").fill("99")
    press(page, "Offer komi")
    expect(page.get_by_role("alert")).to_contain_text("bad-komi (komi runs from 0 to 19)")
    page.get_by_role("spinbutton").fill("1")
    press(page, "Offer komi")
    expect(page.get_by_role("button", name="Release")).to_be_disabled()
    page.mouse.click(*cell(page, "c3"))
    expect(page.locator(".stone.white")).to_have_attribute("data-cell", "a1")
    page.mouse.click(*cell(page, "a1"))
    expect(page.get_by_role("alert")).to_contain_text("occupied (a1 holds a stone)")
    press(page, "Propose the end")
    expect(page.locator(".prompt")).to_contain_text("declined")
    page.get_by_label("A move, typed").fill("D4")
    press(page, "Play")
    press(page, "Decline")
    expect(page.locator(".stone")).to_have_count(4)
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Resign")
    expect(page.locator(".outcome")).to_contain_text("chooser won W+R")
    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".moves a")).to_have_count(11)


def test_edaraz_by_touch_with_a_side_a_release_and_an_agreed_end(phone, daemon):
    start(phone, daemon, "Edaraz", "offerer", size="3", pie="on", seat="second")
    expect(phone.locator(".prompt")).to_contain_text("The komi is 2")
    press(phone, "Take White")
    press(phone, "Release a prisoner")
    expect(phone.locator(".stone.black")).to_have_count(2)
    expect(phone.locator(".prisoners.black")).to_have_text("1")
    phone.evaluate("scrollTo(0, 0)")
    phone.touchscreen.tap(*cell(phone, "b2"))
    expect(phone.locator(".ghost.white")).to_be_visible()
    expect(phone.locator(".stone.white")).to_have_count(0)
    phone.touchscreen.tap(*cell(phone, "b2"))
    expect(phone.locator(".stone.white")).to_have_attribute("data-cell", "b2")
    press(phone, "Accept")
    expect(phone.locator(".outcome")).to_contain_text("You won W+1.5, agreed count")
    assert fits(phone)


def test_belt_by_mouse_with_previews_and_both_relocations(page, daemon):
    start(page, daemon, "Belt", "belter", size="7", seat="second")
    page.mouse.move(*spot(page, 2.8, 2))
    expect(page.locator(".preview.refused")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("overlap")
    page.mouse.move(*spot(page, 3.5, 2))
    expect(page.locator(".preview.free")).to_be_visible()
    page.mouse.click(*spot(page, 2, 2))
    expect(page.get_by_role("alert")).to_contain_text("not-belted")

    for count, point in enumerate([(3.5, 2), (4, 4)], 1):
        page.mouse.click(*spot(page, *point))
        expect(page.locator(".piece.white")).to_have_count(count)
    page.mouse.click(*spot(page, 1, 6))
    expect(page.get_by_role("alert")).to_contain_text("too-many")
    press(page, "End turn")
    expect(page.locator(".piece.black")).to_have_count(2)
    page.mouse.move(*spot(page, 2, 2))
    expect(page.locator(".hint .neighbour")).to_have_count(1)

    page.mouse.click(*spot(page, 4, 4))
    expect(page.locator(".held")).to_be_visible()
    page.mouse.click(*spot(page, 1, 5))
    expect(page.locator(".held")).to_have_count(0)
    page.mouse.click(*spot(page, 3.5, 2))
    press(page, "To the supply")
    press(page, "End turn")
    expect(page.locator(".caption")).to_contain_text("turn 5")
    x, y = page.locator(".piece.white").get_attribute("data-point").split(",")
    assert (float(x), float(y)) == pytest.approx((1, 5), abs=0.05)


def test_belt_by_touch_with_a_relocation_taken_back(phone, daemon):
    start(phone, daemon, "Belt", "greedy", size="7")
    for count, point in enumerate([(2, 5), (5, 5)], 1):
        phone.touchscreen.tap(*spot(phone, *point))
        expect(phone.locator(".piece.black")).to_have_count(count)
    press(phone, "Take back")
    expect(phone.locator(".piece.black")).to_have_count(1)
    press(phone, "End turn")
    expect(phone.locator(".caption")).to_contain_text("turn 2")
    expect(phone.locator(".piece.white").first).to_be_visible()
    assert fits(phone)
