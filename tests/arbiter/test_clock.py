"""Time controls, the time that is charged, and what bots are told of it."""

import os
import re
import time

import pytest
import trio

from tests.arbiter.stage import EVERYTHING, check, lines, per_move, play, puppet, verdict
from touchline.errors import BotFault, UserError
from touchline.players.clock import Clock, TimeControl
from touchline.players.link import Link
from touchline.players.timekeeper import timekeeper
from touchline.processes.channel import PipeChannel


def clock_after(control, *turns):
    clock = Clock(TimeControl.parse(control))
    for turn, seconds in enumerate(turns):
        clock.begin(turn)
        clock.charge(seconds)
        clock.end_turn()
    return clock


@pytest.mark.parametrize(
    ("control", "settings"),
    [
        (TimeControl(), (0, 1, 0)),
        (TimeControl.parse("60+0.5"), (60, 0, 0)),
        (TimeControl.parse("600/30x5"), (600, 30, 5)),
        (TimeControl.parse("0/.5X1"), (0, 1, 1)),
        (TimeControl.parse(" 0.2 + 1 "), (1, 0, 0)),
        (per_move(2.9), (0, 2, 1)),
        (per_move(0.1), (0, 1, 1)),
    ],
)
def test_time_settings(control, settings):
    assert control.as_time_settings() == settings


@pytest.mark.parametrize(
    "text", ["", "0", "0+0", "-5", "5+", "1e3", "nan", "5/0x1", "5/3x0", "5/3"]
)
def test_a_bad_time_control_is_refused(text):
    with pytest.raises(ValueError, match="is not a time control"):
        TimeControl.parse(text)


@pytest.mark.parametrize(
    ("text", "control"),
    [("0+5", (0, 5)), ("1:00+0.1", (60, 0.1)), ("1:00:30", (3630, 0))],
)
def test_increments_alone_and_minutes_are_read(text, control):
    assert TimeControl.parse(text) == TimeControl(*control)
    assert clock_after(text).allowance > 0


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("40/60", "0/60x40"),
        ("tc=1m+500ms", "60+0.5"),
        ("600 30 5", "600/30x5"),
        ("st=2", "move-time"),
    ],
)
def test_another_tools_spelling_gets_ours(theirs, ours):
    with pytest.raises(ValueError, match=re.escape(ours)):
        TimeControl.parse(theirs)


@pytest.mark.parametrize(
    ("control", "turns", "allowance", "time_left"),
    [
        ("60+0.5", [], 60, (60, 0)),
        ("60+0.5", [10, 0.25], 50.75, (50, 0)),
        ("1+0.5", [1.04], 0.5, (0, 0)),  # What the margin forgave is no debt.
        ("10/30x2", [4], 36, (6, 0)),
        ("10/30x2", [14], 26, (26, 1)),
        ("10/30x2", [14, 20], 30, (30, 2)),
        ("10/30x2", [14, 20, 1], 29, (29, 1)),
        ("0/5x1", [], 5, (5, 1)),
        ("0/5x1", [4], 5, (5, 1)),
    ],
)
def test_what_is_left(control, turns, allowance, time_left):
    clock = clock_after(control, *turns)
    assert (clock.allowance, clock.as_time_left()) == (allowance, time_left)


def test_the_decisions_of_a_turn_share_its_limit():
    clock = Clock(TimeControl(main=60, increment=1, move=2))
    for left in (2, 1.5):
        clock.begin("turn")
        assert clock.allowance == left
        clock.charge(0.5)
    assert clock.as_milliseconds() == (59_000, 1000, 1000)
    clock.end_turn()
    assert clock.as_milliseconds() == (60_000, 1000, 2000)


def test_without_a_clock_a_move_has_a_minute():
    assert Clock(TimeControl()).allowance == 60


# The timekeeper, on trio's mock clock, where a jump is a stall of the referee.


@pytest.fixture
async def wire():
    """A link, and the end of its pipe that the bot would write to."""
    timekeeper().stopwatch = None  # It keeps real time.
    (replies, stdout), (stdin, requests) = os.pipe(), os.pipe()
    link = Link("ann", PipeChannel(replies, requests), msgpack=False)
    yield link, stdout
    link.close()
    os.close(stdin)
    os.close(stdout)


async def ask(link, seconds):
    """The answer to `genmove`, and the time charged for it."""
    (reply,) = await link.exchange([("genmove", "black")], seconds)
    return reply.value, link.arrived - link.sent


async def test_output_does_not_extend_the_deadline(wire, nursery, autojump_clock):
    link, stdout = wire

    async def chatter():
        while True:
            os.write(stdout, b"thinking\n")
            await trio.sleep(0.3)

    nursery.start_soon(chatter)
    with pytest.raises(BotFault, match=r"gave no reply in 2\.005 s"):
        await ask(link, 2.005)
    assert trio.current_time() == pytest.approx(2.005)


async def test_a_stall_is_not_charged(wire, nursery, autojump_clock):
    link, stdout = wire

    async def think():
        await trio.sleep(0.5)
        autojump_clock.jump(100)
        await trio.sleep(0.25)
        os.write(stdout, b"= c3\n\n")

    nursery.start_soon(think)
    assert await ask(link, 1) == ("c3", pytest.approx(0.75, abs=0.016))


async def test_a_stall_does_not_save_a_silent_bot(wire, nursery, autojump_clock):
    async def stall():
        await trio.sleep(0.5)
        autojump_clock.jump(100)

    nursery.start_soon(stall)
    with pytest.raises(BotFault, match="gave no reply"):
        await ask(wire[0], 1)
    assert trio.current_time() == pytest.approx(101, abs=0.016)


async def test_the_pipe_is_looked_at_before_a_bot_is_flagged(wire, nursery, autojump_clock):
    link, stdout = wire

    async def reply():
        os.write(stdout, b"= c3\n\n")

    nursery.start_soon(reply)
    assert (await ask(link, -1))[0] == "c3"


# Real bots, on real time. No test needs a bot to be quick, only to be slow.


async def test_a_busy_referee_flags_nobody(tmp_path, nursery):
    async def block():
        while not (tmp_path / "asked").exists():  # noqa: ASYNC110
            await trio.sleep(0.001)
        (tmp_path / "go").touch()
        time.sleep(1.5)  # noqa: ASYNC251 - the point of the test

    nursery.start_soon(block)
    tricks = f"genmove touch {tmp_path}/asked", f"genmove wait {tmp_path}/go"
    record = await play(puppet("ann", *tricks, time=TimeControl(main=1)))
    assert record.reason == "limit"


async def test_the_increment_comes_too_late_to_save_a_bot():
    record = await play(puppet("ann", "genmove sleep 30", time=TimeControl.parse("0.1+100")))
    assert verdict(record) == ("W+T", "time", "bob")


async def test_the_margin_forgives_and_leaves_no_debt(tmp_path):
    arguments = EVERYTHING, f"diary={tmp_path}/diary", "genmove@1 sleep 0.1"
    record = await play(puppet("ann", *arguments, time=TimeControl.parse("0.01+2")), margin=30)
    assert record.reason == "limit"
    assert record.times_ms[0] > 10
    told = [line for line in lines(tmp_path / "diary") if line.startswith("clock")]
    assert told == ["clock black 10 2000 -1", "clock black 2000 2000 -1"]


async def test_a_bot_is_told_what_is_left_now_whatever_its_colour(tmp_path):
    bob = puppet(
        "bob",
        *(EVERYTHING + ",all_phases", f"diary={tmp_path}/diary", "genmove sleep 0.02"),
        "moves=side:black,b2,propose,d4",
        time=TimeControl.parse("100+10"),
    )
    record = await play(puppet("ann"), bob, game="edaraz size=3 pie=on limit=3")
    choice, move, proposal = (record.times_ms[index] for index in (1, 2, 4))
    diary = [line.split() for line in lines(tmp_path / "diary")]
    clocks = [words[1:] for words in diary if words[0] == "clock"]
    assert [who for who, *_ in clocks] == ["second", "black", "black", "black"]
    spent = [0, choice, choice + move - 10_000, choice + move - 10_000 + proposal]
    left = [int(words[1]) for words in clocks]
    assert left == pytest.approx([100_000 - ms for ms in spent], abs=1.1)
    assert [words[1:] for words in diary if words[0] == "time_left"] == [
        ["black", str(ms // 1000), "0"] for ms in left[1:]
    ]
    assert ["time_settings", "100", "0", "0"] in diary


@pytest.mark.parametrize("game", ["edaraz size=3 limit=1", "edaraz size=3 limit=1 pie=on"])
async def test_start_up_and_set_up_are_off_the_clock(tmp_path, game):
    slow = "start sleep 0.1", "clear_board sleep 0.1", f"diary={tmp_path}/diary"
    record = await play(puppet("ann", EVERYTHING, *slow, time=TimeControl(main=50)), game=game)
    assert record.reason == "limit"
    assert "clock black 50000 0 -1" in lines(tmp_path / "diary")


async def test_a_gtp_bot_is_told_a_limit_that_it_can_trust(tmp_path):
    lists = "lists=game,time_settings,time_left,play,genmove"
    control = TimeControl(main=6000, move=20)
    await play(puppet("ann", lists, f"diary={tmp_path}/diary", time=control))
    told = [line for line in lines(tmp_path / "diary") if line.startswith("time_")]
    assert told == ["time_settings 0 20 1", *["time_left black 20 1"] * 2]


async def test_start_up_has_an_allowance_of_its_own():
    with pytest.raises(UserError, match=r"handshake failed: ann gave no reply in 0\.2 s"):
        await check(puppet("ann", "start hang"), startup=0.2)
