"""Playing in a real browser, by mouse and by touch."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.play.playing import FRIEND, Table, alternate


def start(page, daemon, game, bot, **choices):
    page.goto(f"{daemon.url}/play")
    form = page.get_by_role("form", name=game)
    form.get_by_text("More options").click()
    for name, value in {"bot": bot, **choices}.items():
        form.locator(f"[name={name}]").select_option(value)
    form.get_by_role("button").click()


def sit(page, table):
    page.goto(table.daemon.url + table.path)
    my_turn(page)


def my_turn(page):
    expect(page.locator(".player.to-move strong")).to_have_text("You")


def button(page, name):
    return page.get_by_role("button", name=re.compile(f"^{name}"))


def press(page, name, question=None):
    """Press a button, and say yes to the question that it should ask."""
    button(page, name).click()
    if question:
        expect(page.get_by_role("dialog")).to_contain_text(question)
        button(page.get_by_role("dialog"), name).click()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def cell(page, name):
    return middle(page.locator(f".cell[data-cell={name}]"))


def spot(page, x, y, size=7):
    box = page.locator("rect.board").bounding_box()
    return box["x"] + box["width"] * x / size, box["y"] + box["height"] * (1 - y / size)


def place_of(piece):
    return pytest.approx(tuple(map(float, piece.get_attribute("data-point").split(","))), abs=0.1)


def slide(phone, start, end, steps=6):
    """Move a finger over the screen."""
    touch = phone.context.new_cdp_session(phone)
    for step in range(steps + 1):
        x, y = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
        kind = "touchMove" if step else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def assert_all_in_view(phone):
    assert phone.evaluate("document.documentElement.scrollWidth") <= phone.viewport_size["width"]
    for part in (".players", "div.board", ".controls"):
        expect(phone.locator(part)).to_be_in_viewport(ratio=1)


def test_edaraz_by_mouse_with_the_pie_proposals_and_typed_moves(page, daemon):
    start(page, daemon, "Edaraz", "chooser", size="3", pie="on")
    page.get_by_role("spinbutton").fill("1")
    press(page, "Offer komi")
    expect(page.locator(".news")).to_contain_text("chooser took White")
    expect(button(page, "Release")).to_be_disabled()
    page.mouse.click(*cell(page, "c3"))
    expect(page.locator(".stone.white")).to_have_attribute("data-cell", "a1")

    button(page, "Propose").dblclick()
    press(page, "Cancel")
    expect(page.locator(".told li")).to_have_count(4)
    press(page, "Propose", "you lose by 1.5")
    expect(page.locator(".news")).to_contain_text("declined")

    box = page.get_by_label("A move, typed")
    box.fill("a1")
    box.press("Enter")
    expect(page.locator(".refusal")).to_have_text("That cell holds a stone.")
    box.fill("D4")
    box.press("Enter")
    expect(button(page, "Decline")).to_be_visible()
    expect(box).to_be_focused()
    expect(box).to_be_empty()
    press(page, "Decline")
    expect(page.locator(".stone")).to_have_count(4)

    press(page, "Resign", "chooser wins")
    expect(page.locator(".verdict")).to_contain_text("chooser won")
    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".stone")).to_have_count(4)


def test_edaraz_by_touch_with_a_side_a_release_and_an_agreed_end(phone, daemon):
    start(phone, daemon, "Edaraz", "offerer", size="3", pie="on", seat="second")
    expect(phone.locator(".prompt")).to_contain_text("The komi is 3")
    press(phone, "Take White")
    expect(phone.locator(".stone.black")).to_have_count(1)
    assert_all_in_view(phone)
    press(phone, "Release", "uses your turn")
    expect(phone.locator(".stone.black")).to_have_count(2)
    phone.touchscreen.tap(*cell(phone, "b2"))
    expect(phone.locator(".ghost.white")).to_be_visible()
    expect(phone.locator(".stone.white")).to_have_count(0)
    phone.touchscreen.tap(*cell(phone, "b2"))
    expect(phone.locator(".stone.white")).to_have_attribute("data-cell", "b2")
    press(phone, "Accept", "you win by 2.5")
    expect(phone.locator(".verdict")).to_contain_text("You won by 2.5")


def test_belt_by_mouse_with_previews_clicks_and_a_drag(page, daemon):
    sit(page, Table.start(daemon, "belter", "belt", 7, seat="second"))
    mine = page.locator(".piece.white")
    page.mouse.move(*spot(page, 2.8, 2))
    expect(page.locator(".preview.refused")).to_be_visible()
    expect(page.locator(".refusal")).to_contain_text("overlap")
    page.mouse.move(*spot(page, 3.5, 2))
    expect(page.locator(".preview.free")).to_be_visible()
    page.mouse.click(*spot(page, 2, 2))
    expect(page.locator(".refusal")).to_contain_text("belted")

    for count, point in enumerate([(3.5, 2), (4, 4)], 1):
        page.mouse.click(*spot(page, *point))
        expect(mine).to_have_count(count)
    page.mouse.click(*spot(page, 1, 6))
    expect(page.locator(".refusal")).to_contain_text("two pieces at most")
    press(page, "End turn")
    expect(page.locator(".piece.black")).to_have_count(2)
    page.mouse.move(*spot(page, 2, 2))
    expect(page.locator(".hint .neighbour")).to_have_count(1)

    page.mouse.move(*spot(page, 4, 4))
    page.mouse.down()
    page.mouse.move(*spot(page, 1, 5), steps=3)
    page.mouse.up()
    expect(button(page, "End turn")).to_be_enabled()
    page.mouse.click(*spot(page, 3.5, 2))
    press(page, "To the supply")
    press(page, "End turn")
    expect(page.locator(".news")).to_contain_text("belter passed")
    assert place_of(mine) == (1, 5)


def test_belt_keeps_its_buttons_still_and_turns_a_belted_piece_over(page, daemon):
    page.set_viewport_size({"width": 320, "height": 740})  # prompts take one to three lines
    host, friend = Table.for_two(daemon, game="belt", size=7)
    alternate(host, friend, "1.4,4.8;1.4,3.2 0.6,4")
    sit(page, host)
    back = middle(button(page, "Take back"))
    page.mouse.click(*spot(page, 5, 5))
    expect(page.locator(".piece.black")).to_have_count(3)
    assert middle(button(page, "Take back")) == back
    for _ in range(3):
        page.mouse.click(*back)
        expect(page.locator(".piece.black")).to_have_count(2)
        assert middle(button(page, "Take back")) == back
    press(page, "Pass")
    page.keyboard.press("Enter")  # Cancel has the focus

    page.mouse.click(*spot(page, 0.6, 4))
    expect(page.locator(".held")).to_be_visible()
    assert middle(button(page, "Take back")) == back
    press(page, "Turn over")
    press(page, "End turn")
    expect(page.locator(".told li")).to_have_count(3)
    expect(page.locator(".piece.black")).to_have_count(3)


def test_on_a_phone_a_swipe_scrolls_a_tap_places_and_a_piece_is_dragged(phone, daemon):
    sit(phone, Table.start(daemon, "sleeper", "belt", 7))
    pieces = phone.locator(".piece")
    assert_all_in_view(phone)
    phone.touchscreen.tap(*spot(phone, 2, 2))
    expect(pieces).to_have_count(1)
    slide(phone, spot(phone, 2, 2), spot(phone, 4, 6))
    expect(phone.locator(".prompt:visible")).to_contain_text("That is all")
    assert place_of(pieces) == (4, 6) and phone.evaluate("scrollY") == 0

    press(phone, "Take back")
    expect(phone.locator(".prompt:visible")).to_contain_text("new piece")
    slide(phone, spot(phone, 5, 1), spot(phone, 5, 5))
    phone.wait_for_function("() => scrollY > 0")
    press(phone, "Take back")
    expect(pieces).to_have_count(0)


def test_a_friend_joins_by_the_link_and_the_clocks_run(page, phone, daemon):
    start(page, daemon, "Edaraz", FRIEND, size="3", clock="600+5")
    link = page.get_by_label("The invitation")
    expect(link).to_have_value(re.compile("^http"))
    address = link.input_value()
    phone.goto(address)
    press(phone, "Accept and play")
    my_turn(page)
    expect(link).to_be_hidden()
    page.mouse.click(*cell(page, "c3"))
    my_turn(phone)
    expect(phone.get_by_role("timer")).to_have_text(["10:00", "10:00"])
    for _ in range(2):
        phone.touchscreen.tap(*cell(phone, "a1"))
    expect(page.locator(".stone")).to_have_count(2)
    expect(page.locator(".to-move .timer")).to_contain_text("9:")

    phone.goto(address)  # the link leads back to the seat
    press(phone, "Resign", "Your friend wins")
    expect(page.locator(".verdict")).to_contain_text("You won")


def test_an_installed_game_is_played_by_its_cells_and_its_list(page, daemon):
    host, friend = Table.for_two(daemon, game="hex", size=2, seat="second")
    friend.play("b1")
    sit(page, host)
    page.get_by_label("Legal moves").select_option("swap")
    press(page, "Make this move")
    friend.play("a1")
    expect(page.locator(".stone")).to_have_count(2)
    page.mouse.click(*cell(page, "b2"))
    expect(page.locator(".verdict")).to_contain_text("You won by connection")


def test_a_game_outlasts_a_lost_connection_and_a_visit_to_the_lobby(page, daemon):
    host, friend = Table.for_two(daemon)
    sit(page, host)
    page.route("**/play/*/*", lambda route: route.abort())
    page.mouse.click(*cell(page, "c3"))
    expect(page.locator(".connection")).to_contain_text("cannot be reached")
    page.unroute("**/play/*/*")
    expect(page.locator(".connection")).to_be_empty()
    page.mouse.click(*cell(page, "c3"))
    friend.wait_for_turn()

    page.get_by_role("link", name="Lobby").click()
    page.get_by_role("link", name="Edaraz against a friend").click()
    expect(page.locator(".stone")).to_have_count(1)
    press(page, "Abandon", "closed for good")
    assert "closed" in friend.ending()
