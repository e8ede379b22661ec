"""People's games over HTTP."""

import re

from tests.web.hosting import eventually, text_of
from tests.web.play.playing import FRIEND, Table, alternate


def test_a_game_that_cannot_start_is_told_why(daemon):
    for fields, cause in [
        ({"game": "chess"}, "not found: there is no game 'chess'"),
        ({"size": "99"}, "unacceptable option: size must be"),
        ({"colour": "red"}, "no option 'colour'"),
        ({"bot": "/bin/true"}, "/bin/true"),
        ({"seat": "third"}, "seat must be first or second"),
        ({"clock": "soon"}, "soon"),
    ]:
        answer = daemon.post("/play", **{"bot": "random", **fields})
        assert (answer.status, cause in answer.text) == (400, True), answer.text
    assert daemon.post("/play", bot="x" * 5000).status == 413
    assert daemon.get("/play/unknown").status == 404


def test_another_site_cannot_start_a_game(daemon):
    answer = daemon.request("POST", "/play", "bot=random", Origin="http://other.example")
    assert answer.status == 403


def test_the_lobby_offers_every_size_and_links_the_rules(daemon):
    lobby = daemon.get("/play").text
    menus = re.findall(r'<select name="size">(.*?)</select>', lobby, re.DOTALL)
    sizes = [list(map(int, text_of(menu).split())) for menu in menus]
    assert list(range(2, 14)) in sizes and list(range(4, 41)) in sizes
    assert 'href="/rules/edaraz"' in lobby and 'href="/rules/belt"' in lobby
    assert 'href="/rules/belt"' in Table.start(daemon, "sleeper", "belt", 5).get().text


def test_a_refused_move_gives_its_reason_and_changes_nothing(daemon):
    table = Table.start(daemon, "sleeper")
    before = table.view()
    for move, cause in [("z9", "off-board"), ("release", "prison-empty"), ("c3\nquit", "syntax")]:
        answer = table.post("/move", move=move)
        assert (answer.status, cause in answer.text) == (400, True), answer.text
    assert table.view() == before
    table.play("c3")
    assert table.post("/move", move="b2").text == "not allowed: it is not your turn"
    table.post("/leave")
    assert "This game is closed" in table.ending()
    assert table.post("/move", move="b2").text == "not allowed: this game is closed"


def test_a_move_that_answers_an_older_position_is_refused(daemon):
    host, friend = Table.for_two(daemon)
    alternate(host, friend, "c3 a1")
    assert "moved on" in host.post("/move", move="b2", moves=0).text
    assert host.post("/move", move="b2", moves="two").status == 400
    assert host.post("/move", move="b2", moves=2).status == 200


def test_previews_and_drafts_make_no_move(daemon):
    table = Table.start(daemon, "sleeper", "belt", 7)
    before = table.view()
    assert table.get("/check?draft=2,2;3,2").text == ""
    assert table.get("/check?draft=2,2;2.999,2").text.startswith("overlap")
    assert table.get("/board?draft=2,2").text.count('data-point="2,2"') == 1
    assert "reach" in table.get("/hint?draft=2,2&at=2,2").text
    assert table.view() == before


def test_a_finished_game_is_stored_under_the_right_names_with_its_times(daemon):
    table = Table.start(daemon, "quitter", pie="on")
    table.play("komi:1")
    record = table.record()
    assert record["moves"] == ["first komi:1", "second side:black", "black resign"]
    assert [record[key] for key in ("first", "white", "winner")] == ["(guest)"] * 3
    assert [record[key] for key in ("second", "black")] == ["quitter"] * 2
    assert len(record["times_ms"]) == 3 and min(record["times_ms"][1:]) > 0


def test_a_bot_that_fails_closes_the_game_unstored_and_its_stderr_stays_private(daemon):
    table = Table.start(daemon, "cheat")
    table.play("c3")
    words = table.ending()
    assert "No result" in words and "occupied" in words
    assert "secret" not in words and "Replay" not in words


def test_a_bot_that_runs_out_of_time_on_a_chosen_clock_loses(daemon):
    assert Table.start(daemon, "sleeper", seat="second", clock="0.05").record()["result"] == "W+T"


def test_a_person_can_resign_while_the_bot_thinks(daemon):
    table = Table.start(daemon, "sleeper")
    table.play("c3")
    table.post("/resign")
    record = table.record()
    assert (record["result"], record["winner"]) == ("W+R", "sleeper")


def test_playing_again_keeps_the_terms(daemon):
    table = Table.start(daemon, "sleeper", komi=2, clock="600+5")
    table.play("resign")
    assert table.record()["moves"] == ["black resign"]
    words = table.again().words()
    assert "komi 2" in words and "10 min each" in words and "sleeper" in words


def test_two_friends_who_both_play_again_meet_in_one_game(daemon):
    host, friend = Table.for_two(daemon)
    invitation = host.invitation()
    alternate(host, friend, "c3 resign")
    assert invitation.post("/again").status == 403
    second = friend.again()
    assert friend.again().path == second.path, "a double click"
    first = host.again()
    alternate(first, second, "a1 e5")
    assert first.view()["moves"] == 2


def test_an_invitation_seats_one_friend_and_then_only_watches(daemon):
    host = Table.start(daemon, FRIEND, seat="second")
    invitation = host.invitation()
    assert "You move first, as Black" in text_of(invitation.get().text)
    assert host.view()["inviting"], "looking at the link, as a chat program does, takes no seat"
    assert "not joined" in host.post("/move", move="c3").text
    assert host.post("/accept").status == 400

    friend = invitation.accept("a")
    assert friend.path not in (host.path, invitation.path)
    assert invitation.accept("a").path == friend.path, "a double click"
    assert {invitation.accept(claim).path for claim in ("b", "", "é")} == {invitation.path}
    assert "not your turn" in host.post("/move", move="c3").text
    for route in ("/move", "/resign", "/leave"):
        assert invitation.post(route, move="c3").status == 403

    alternate(friend, host, "c3 a1")
    assert "The friend played c3" in invitation.words()
    seen = invitation.get().text + str(invitation.view())
    assert host.path not in seen and friend.path not in seen
    friend.post("/leave")
    record = host.record()
    assert (record["black"], record["winner"], record["reason"]) == (
        "(guest 2)",
        "(guest)",
        "resign",
    )


def test_a_withdrawn_invitation_seats_nobody(daemon):
    host = Table.start(daemon, FRIEND)
    invitation = host.invitation()
    host.post("/leave")
    assert "closed" in invitation.accept().words()


def test_the_clocks_start_once_both_have_moved_and_a_flag_ends_the_game(daemon):
    host, friend = Table.for_two(daemon, clock="0.2")
    host.play("c3")
    assert friend.view()["clocks"] == {"first": 0.2, "second": 0.2}
    friend.play("a1")
    assert "ran out of time" in friend.ending()
    assert host.view()["clocks"] == {"first": 0, "second": 0.2}
    assert host.record()["result"] == "W+T"


def test_the_lobby_leads_back_to_the_browsers_own_games(daemon):
    def lobby(cookie):
        return daemon.get("/play", Cookie=cookie).text

    def visit(table, cookie):
        return daemon.get(table.path, Cookie=cookie).headers["set-cookie"].partition(";")[0]

    one, two = (Table.start(daemon, "sleeper") for _ in range(2))
    cookie = visit(two, visit(one, 'touchline-games="<junk>"'))
    assert one.path in lobby(cookie) and two.path in lobby(cookie)
    assert one.path not in lobby("")
    one.post("/leave")
    assert one.path not in lobby(cookie)
    two.post("/resign")
    assert "sleeper won" in lobby(cookie), "a game can end while its player is away"


def test_abandoned_games_keep_nobody_out_and_can_be_taken_up_again(daemon):
    table = Table.start(daemon, "random", size=5)
    table.play("e5")
    table.wait_for_turn()
    for _ in range(40):
        Table.start(daemon, "random")
    table.play("a1" if table.get("/check?draft=a1").text == "" else "i9")
    eventually(lambda: table.view()["moves"] == 4)
    table.post("/resign")
    record = table.record()
    assert record["moves"][0] == "black e5" and record["times_ms"][1] > 0
