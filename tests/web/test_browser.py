"""The real command, in a real browser."""

import json
import shlex

from playwright.sync_api import expect

from tests.web.hosting import eventually, puppet, touchline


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
