"""Exactly what a bot is sent, and which of its habits the referee puts up with."""

import json
import os
import shutil

import pytest

from tests.arbiter.stage import (
    BLIND,
    EVERYTHING,
    SHORT,
    check,
    lines,
    play,
    play_pair,
    puppet,
    verdict,
)
from tests.games.toy import Toy
from touchline.arbiter.bot import BotParticipant
from touchline.arbiter.play import play_game
from touchline.arbiter.referee import Referee
from touchline.arbiter.spec import GameSpec, Terms, derive_seed
from touchline.errors import BotFault, UserError
from touchline.games import GAMES, new_game
from touchline.players.entrant import Entrant
from touchline.players.pool import open_pool

PLAIN = "lists=game,komi,play,genmove"
ALL_PHASES = PLAIN + ",all_phases"
PIE = "edaraz size=3 pie=on limit=2"
GNUGO = shutil.which("gnugo", path=os.environ.get("PATH", "") + ":/usr/games")


def game_line(komi=0, pie="off", handicap=0, limit=4):
    return f"game edaraz size=3 komi={komi} pie={pie} handicap={handicap} lifeline=placed {limit=}"


@pytest.fixture
def overhear(tmp_path):
    """Play a game, and return its record and what each bot heard after `list_commands`."""

    async def overhear(ann, bob, **terms):
        diaries = tmp_path / "ann", tmp_path / "bob"
        first = puppet("ann", f"diary={diaries[0]}", *ann)
        record = await play(first, puppet("bob", f"diary={diaries[1]}", *bob), **terms)
        return record, lines(diaries[0])[1:], lines(diaries[1])[1:]

    return overhear


async def test_a_bot_that_lists_everything(overhear):
    record, _, bob = await overhear([], [EVERYTHING], game="edaraz size=3 komi=2 limit=4")
    assert bob == [
        *("protocol_version", "name", "version"),
        *(game_line(komi=2), "boardsize 3", "clear_board", "komi 2"),
        *(f"set_random_seed {derive_seed(0, False)}", "time_settings 0 1 0"),
        *("play black c3", "clock white -1 0 60000", "genmove white"),
        *("play black c2", "clock white -1 0 60000", "genmove white"),
        *(f"gameover {record.result} limit", "quit"),
    ]
    assert record.versions == {"ann": "1.0", "bob": "1.0"}


async def test_only_listed_commands_are_sent(overhear):
    _, ann, _ = await overhear(["lists=genmove,play,boardsize"], [])
    assert ann == ["boardsize 3", "genmove black", "play white b2", "genmove black"]


async def test_a_position_bot_gets_the_state_instead_of_moves(overhear):
    record, _, bob = await overhear([], [BLIND + ",play"])
    game = new_game(SHORT)
    states = [game.state() | {"can_propose": False} for _ in record.replay(game)]
    assert bob[1::2] == ["genmove white"] * 2
    assert [json.loads(line.removeprefix("position ")) for line in bob[::2]] == states[1::2]


async def test_belt_has_no_komi(overhear):
    lists = "lists=game,boardsize,clear_board,komi,play,genmove"
    record, ann, _ = await overhear([lists, "moves="], [lists], game="belt size=6")
    assert ann == [f"game {record.game}", "boardsize 6", "clear_board", "genmove black"]
    assert verdict(record) == ("W+R", "resign", "bob")


async def test_the_referee_decides_the_pie_for_plain_bots(overhear):
    record, ann, bob = await overhear([PLAIN], [PLAIN], game=PIE)
    assert record.moves == ["first komi:0", "second side:white", "black c3", "white b2"]
    assert record.times_ms[:2] == [0, 0]
    assert ann == [game_line(limit=2), "komi 0", "genmove black"]
    assert bob == [game_line(limit=2), "komi 0", "play black c3", "genmove white"]


async def test_a_plain_bot_is_set_up_with_the_agreed_komi(overhear):
    _, ann, bob = await overhear([ALL_PHASES, "moves=komi:5,c3"], [PLAIN], game=PIE)
    real = game_line(pie="on", limit=2)
    assert ann == [real, "genmove first", "play second side:white", "genmove black"]
    assert bob == [game_line(komi=5, limit=2), "komi 5", "play black c3", "genmove white"]


async def test_a_plain_position_bot_sees_no_trace_of_the_pie(overhear):
    _, _, bob = await overhear([ALL_PHASES, "moves=komi:5,c3"], [BLIND], game=PIE)
    game = new_game("edaraz size=3 komi=5 limit=2")
    game.play("c3")
    assert json.loads(bob[0].removeprefix("position ")) == game.state() | {"can_propose": False}


@pytest.mark.parametrize(("side", "result"), [("black", "B+F"), ("white", "W+F")])
async def test_the_right_bot_wins_whichever_side_it_takes(overhear, side, result):
    chooser = [ALL_PHASES, f"moves=side:{side},b2"]
    record, _, _ = await overhear([PLAIN, "moves=z99"], chooser, game=PIE)
    assert verdict(record) == (result, "illegal", "bob")
    assert (record.first, record.second, getattr(record, side)) == ("ann", "bob", "bob")


async def test_in_a_forfeit_during_the_pie_first_is_black(overhear):
    record, _, _ = await overhear([PLAIN], [ALL_PHASES, "moves=resign"], game=PIE)
    assert verdict(record) == ("B+F", "illegal", "ann")
    assert (record.black, record.white) == ("ann", "bob")


async def test_a_handicap_is_genmoves_in_a_row(overhear):
    game = "edaraz size=3 handicap=2 limit=2"
    _, ann, bob = await overhear([PLAIN], [PLAIN], game=game)
    assert ann == [game_line(handicap=2, limit=2), "komi 0", "genmove black", "genmove black"]
    assert bob[2:] == ["play black c3", "play black c2", "genmove white"]


async def test_a_plain_bot_declines_without_hearing_of_it(overhear):
    record, ann, bob = await overhear([ALL_PHASES, "moves=c3,propose,c2"], [PLAIN])
    assert record.moves[2:5] == ["black propose", "white decline", "black c2"]
    assert ann[3:] == ["play white b2", "genmove black", "play white decline", "genmove black"]
    assert bob[2:] == ["play black c3", "genmove white", "play black c2", "genmove white"]


async def test_an_all_phases_bot_is_asked_about_a_proposal(overhear):
    record, ann, _ = await overhear([ALL_PHASES, "moves=c3,accept"], [ALL_PHASES, "moves=propose"])
    assert ann[2:] == ["genmove black", "play white propose", "genmove black"]
    assert verdict(record) == ("B+18.5", "agreed", "ann")


async def test_both_bots_are_told_the_opening(overhear):
    record, ann, bob = await overhear([PLAIN], [PLAIN], opening=("b3", "d3"))
    assert ann[2:] == ["play black b3", "play white d3", "genmove black"]
    assert bob[2:] == ["play black b3", "play white d3", "play black c3", "genmove white"]
    assert (record.opening, record.times_ms[:2]) == (2, [0, 0])


async def test_a_bot_that_cannot_forget_is_started_afresh_and_may_finish_quitting(tmp_path):
    diary, saved = tmp_path / "diary", tmp_path / "saved"
    lists = "lists=boardsize,play,genmove,quit"
    await play_pair(puppet("ann", lists, f"diary={diary}", f"end touch {saved}"))
    assert [lines(diary).count(request) for request in ("list_commands", "quit")] == [2, 2]
    assert len(lines(saved)) == 2


@pytest.mark.parametrize(
    "habit",
    [
        r"genmove@1 raw = c3\r\n\r\n",
        "genmove@1 say = C3",
        "genmove@1 say =c3",
        r"genmove@1 say =\tc3  ",
        r"after-play print \n\n\r\n",
        r"start print Engine 1.0\nby somebody\n\n",
        r"* print info depth 3\n",
        r"after-genmove print =====\n",
        "list_commands say = BOARDSIZE Play genmove",
        "protocol_version say = 2.0",
        "version say ? unknown command",
    ],
)
async def test_the_habits_of_real_engines_are_put_up_with(habit):
    record = await play(puppet("ann", EVERYTHING, habit))
    assert record.moves == ["black c3", "white b2", "black c2", "white d4"]


@pytest.mark.skipif(not GNUGO, reason="GNU Go (gnugo) is not installed")
async def test_gnu_go_passes_the_handshake_and_set_up():
    gnugo = Entrant("gnugo", argv=(GNUGO, "--mode", "gtp", "--level", "1"))
    assert {"genmove", "play", "time_left"} <= await check(gnugo, "edaraz komi=3 limit=9")
    record = await play(puppet("ann", "moves=resign"), gnugo, game="edaraz")
    assert verdict(record) == ("W+R", "resign", "gnugo")
    assert record.versions["gnugo"].startswith("3.")
    with pytest.raises(UserError, match="gnugo cannot hear that the game is belt"):
        await check(gnugo, "belt")


@pytest.mark.parametrize(
    ("game", "argument", "cause"),
    [
        ("belt", "moves=", "that the game is belt: it does not list game"),
        ("edaraz lifeline=before", "moves=", "lifeline=before: it does not list game"),
        ("edaraz handicap=2", "moves=", "handicap=2: it does not list game"),
        ("edaraz size=5", "lists=play,genmove", "size=5: it does not list boardsize"),
        ("edaraz komi=1", "lists=play,genmove", "komi=1: it does not list komi"),
        ("edaraz pie=on", "lists=play,genmove,all_phases", "pie=on: it does not list game"),
        ("edaraz", "lists=play", "must list genmove, and play or position"),
        ("edaraz", "lists=genmove", "must list genmove, and play or position"),
        ("edaraz", "list_commands say ? what", "refused a request; request: list_commands"),
        ("edaraz", "boardsize say ? too big", "request: boardsize 9; reply: ? too big"),
    ],
)
async def test_a_match_that_a_bot_cannot_play_is_refused(game, argument, cause):
    with pytest.raises(UserError) as refusal:
        await check(puppet("ann", argument), game)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("game", "lists"),
    [("edaraz limit=7 pie=on", "lists=play,genmove"), ("belt size=5", BLIND)],
)
async def test_a_bot_need_not_hear_what_it_has_no_use_for(game, lists):
    assert "genmove" in await check(puppet("ann", lists), game)


async def test_a_third_game_needs_nothing_of_the_arbiter(monkeypatch):
    monkeypatch.setitem(GAMES, "toy", Toy)
    record = await play(puppet("one", BLIND), puppet("two", BLIND), game="toy size=3")
    assert record.moves == ["black 1", "white 2", "black 3"]
    assert verdict(record) == ("B+", "no-action", "one")


async def test_an_endless_game_is_ended_as_by_limit(monkeypatch):
    monkeypatch.setattr("touchline.arbiter.referee.MOVES_IN_A_GAME", 3)
    record = await play(puppet("ann"), game="edaraz size=3")
    game = new_game("edaraz size=3 limit=3")
    for move in ("c3", "b2", "c2"):
        game.play(move)
    assert (record.moves, record.result, record.reason) == (game.history, *game.outcome)


async def test_one_move_at_a_time_tells_a_bot_only_the_news(tmp_path):
    game, ann = new_game(SHORT), puppet("ann", PLAIN, f"diary={tmp_path}/diary", "moves=c3,b2,c3")

    async def genmove():
        bot = BotParticipant(ann, Terms(SHORT), pool, 0)
        return (await Referee(game, bot, bot).play_one()).move

    async with open_pool() as pool:
        assert [await genmove(), await genmove()] == ["c3", "b2"]
        with pytest.raises(BotFault, match="illegal"):
            await genmove()
    assert (game.history, game.outcome) == (["black c3", "white b2"], None)
    assert lines(tmp_path / "diary").count(game_line()) == 1


async def test_onlookers_are_told_every_move():
    events = []
    async with open_pool() as pool:
        spec = GameSpec(Terms(SHORT), puppet("ann"), puppet("bob"), opening=("b3",))
        record = (await play_game(spec, pool, events.append)).record
    assert events[0].moves + [event.move for event in events[1:]] == record.moves
