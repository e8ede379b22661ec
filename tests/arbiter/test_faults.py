"""Whatever a bot's process does, the verdict is fair, prompt and explained."""

import pytest
import trio

from tests.arbiter.stage import (
    FOR_EVER,
    SHORT,
    lines,
    per_move,
    play,
    play_pair,
    puppet,
    survivors,
    until,
    verdict,
)
from touchline.arbiter.play import play_game
from touchline.arbiter.spec import GameSpec, Terms
from touchline.errors import BotFault
from touchline.nurseries import background
from touchline.players.pool import open_link, open_pool


@pytest.mark.parametrize("trick", ["genmove hang", "genmove chatter", "genmove signal 19"])
async def test_a_bot_that_never_replies_loses_on_time(trick):
    record = await play(puppet("ann", trick, time=per_move(0.2)))
    assert verdict(record) == ("W+T", "time", "bob")
    assert "ann gave no reply in 0.2 s; request: genmove black" in record.detail


async def test_a_reply_without_its_empty_line_is_pointed_out():
    ann = puppet("ann", r"genmove raw = c3\n", time=per_move(1))
    record = await play(ann)
    assert verdict(record) == ("W+T", "time", "bob")
    assert "a reply ends with an empty line" in record.detail
    assert "reply: = c3" in record.detail


async def test_the_clock_also_runs_during_play():
    record = await play(puppet("bob"), puppet("ann", "play sleep 30", time=per_move(0.1)))
    assert verdict(record) == ("B+T", "time", "bob")
    assert "request: play black b2" in record.detail


@pytest.mark.parametrize(
    ("trick", "reason", "clue"),
    [
        ("genmove say = z99", "illegal", "illegal move: off-board"),
        ("genmove@2 say = c3", "illegal", "illegal move: occupied"),
        ("genmove@2 say = propose", "illegal", "only for a bot that lists all_phases"),
        ("genmove say = accept", "illegal", "wrong-phase"),
        ("genmove say = pass", "protocol", "request: genmove black; reply: = pass"),
        ("genmove say =", "protocol", "no move of the game's notation"),
        (r"genmove say = \xff\x00", "protocol", "no move of the game's notation"),
        ("genmove say ? no idea", "protocol", "request: genmove black; reply: ? no idea"),
        ("play say ? illegal move", "protocol", "request: play white b2; reply: ? illegal move"),
        ("clear_board say ? busy", "protocol", "request: clear_board"),
        (r"genmove say = c3\n\n= c2", "protocol", "replied unasked; reply: = c2"),
        ("genmove flood x", "protocol", "limit of 64 KiB"),
        (r"genmove flood \n", "protocol", "limit of 64 KiB"),
        (r"genmove flood debug\n", "protocol", "limit of 64 KiB"),
        (r"genmove flood =\n\n", "protocol", "request: genmove black"),
        ("genmove exit 3", "crash", "exited with status 3; request: genmove black"),
        ("genmove exit 0", "crash", "exited with status 0"),
        ("genmove signal 9", "crash", "killed by signal 9 (SIGKILL)"),
        ("start exit 1", "crash", "exited with status 1"),
    ],
)
async def test_a_fault_forfeits_at_once(trick, reason, clue):
    record = await play(puppet("ann", trick, time=FOR_EVER))
    assert verdict(record) == ("W+F", reason, "bob")
    assert clue in record.detail
    assert len(record.times_ms) == len(record.moves)


async def test_a_refusal_does_not_wait_for_the_rest_of_the_turn():
    record = await play(puppet("bob"), puppet("ann", "play say ?", "genmove hang", time=FOR_EVER))
    assert verdict(record) == ("B+F", "protocol", "bob")


async def test_a_bot_that_closes_its_stdout_forfeits():
    record = await play(puppet("ann", "genmove close 1", "genmove hang", time=FOR_EVER))
    assert verdict(record) == ("W+F", "crash", "bob")
    assert "closed its stdin or stdout" in record.detail


async def test_the_detail_alone_is_enough_to_mend_a_bot():
    tricks = [f"genmove@2 log line {n}" for n in range(20)]
    ann = puppet("ann", *tricks, r"genmove@2 print depth 3\n", "genmove@2 say = B2")
    detail = (await play(ann)).detail
    assert detail.startswith("ann made an illegal move: occupied (")
    assert "; request: genmove black; reply: = B2; stray output: depth 3; stderr: " in detail
    assert detail.endswith("line 18 | line 19")


async def test_a_death_is_seen_though_a_child_holds_the_pipes(tmp_path):
    pids = tmp_path / "pids"
    ann = puppet("ann", f"pids={pids}", "start child", "genmove exit 7", time=FOR_EVER)
    records = await play_pair(ann)
    assert [verdict(r) for r in records] == [("W+F", "crash", "bob"), ("B+F", "crash", "bob")]
    assert "exited with status 7" in records[0].detail
    assert len(lines(pids)) == 4
    await until(lambda: not survivors(pids))


async def test_a_death_does_not_wait_for_the_opponents_move(tmp_path):
    ann = puppet("ann", f"after-genmove wait {tmp_path}/asked", "after-genmove exit 4")
    bob = puppet("bob", f"genmove touch {tmp_path}/asked", "genmove hang", time=FOR_EVER)
    record = await play(ann, bob)
    assert verdict(record) == ("W+F", "crash", "bob")
    assert record.detail == "ann exited with status 4"


async def test_a_last_move_counts_though_the_bot_then_dies():
    record = await play(puppet("ann", "after-genmove exit 1"), game="edaraz size=3 limit=1")
    assert verdict(record) == ("B+18.5", "limit", "ann")


@pytest.mark.parametrize(
    "trick",
    [
        "gameover exit 1",
        "gameover hang",
        "gameover flood x",
        r"gameover say =\n\n= c3",
        "after-gameover exit 0",
    ],
)
async def test_nothing_after_the_result_changes_it_or_the_next_game(trick):
    records = await play_pair(puppet("ann", trick))
    assert [(record.reason, record.detail) for record in records] == [("limit", "")] * 2


async def test_a_crash_in_a_later_set_up_is_no_leaving():
    ann = puppet("ann", "clear_board@2 log double free", "clear_board@2 signal 9")
    first, second = await play_pair(ann)
    assert (first.reason, second.reason, second.winner) == ("limit", "crash", "bob")
    assert "SIGKILL); request: clear_board; stderr: double free" in second.detail


async def test_a_bot_that_fails_on_its_way_out_is_started_again():
    ann = puppet("ann", "after-gameover sleep 0.1", "after-gameover exit 1")
    assert [record.reason for record in await play_pair(ann)] == ["limit"] * 2


async def test_a_late_reply_cannot_reach_the_next_game(tmp_path):
    pids = tmp_path / "pids"
    ann = puppet("ann", f"pids={pids}", f"genmove wait {tmp_path}/late", time=per_move(0.1))
    async with open_pool() as pool:
        spec = GameSpec(Terms(SHORT), ann, puppet("bob"))
        assert (await play_game(spec, pool)).record.reason == "time"
        await until(lambda: not survivors(pids))
        await play_game(spec, pool)
    assert len(set(lines(pids))) == 2


@pytest.mark.parametrize(("trick", "processes"), [("genmove say = z99", 2), ("genmove log ok", 1)])
async def test_a_process_is_replaced_only_after_a_fault(tmp_path, trick, processes):
    ann, bob = tmp_path / "ann", tmp_path / "bob"
    await play_pair(puppet("ann", f"pids={ann}", trick), puppet("bob", f"pids={bob}"))
    assert (len(lines(ann)), len(lines(bob))) == (processes, 1)


async def test_megabytes_of_stderr_are_drained_and_their_end_is_kept(tmp_path):
    ann = puppet("ann", "genmove spew 8", "genmove@2 log last words", "genmove@2 exit 1")
    record = await play(ann, logs=str(tmp_path))
    assert record.moves == ["black c3", "white b2"]
    assert record.detail.endswith("last words")
    assert len(record.detail) < 1200
    log = (tmp_path / "game-000001.ann.stderr.log").read_text()
    assert len(log) < 300_000
    assert "bytes left out]" in log
    assert log.endswith("last words\n")


async def exchange(bot, calls, seconds):
    async with background() as nursery:
        link = await open_link(bot, 30, nursery)
        try:
            await link.exchange([("name",)], 30)
            return await link.exchange(calls, seconds)
        finally:
            link.close()


async def test_a_write_to_a_bot_that_stopped_reading_has_the_deadline():
    with pytest.raises(BotFault, match=r"gave no reply in 0\.1 s") as caught:
        await exchange(puppet("ann", "after-name hang"), [("play", "x" * 200_000)], 0.1)
    assert caught.value.reason == "time"


async def test_a_reply_does_not_excuse_a_request_that_was_never_read():
    ann = puppet("ann", r"play print =\n\n=\n\n", "play hang")
    with pytest.raises(BotFault, match="ann did not read its requests in") as caught:
        await exchange(ann, [("play",), ("play", "x" * 200_000)], 1)
    assert caught.value.reason == "time"


async def test_reading_goes_on_during_a_long_write():
    ann = puppet("ann", "play say = " + "y" * 10_000)
    replies = await exchange(ann, [("play", "x" * 10_000)] * 40, 60)
    assert [reply.value for reply in replies] == ["y" * 10_000] * 40


async def test_no_process_of_a_stubborn_bot_outlives_its_match(tmp_path):
    pids = tmp_path / "pids"
    record = await play(puppet("ann", f"pids={pids}", "start stubborn", "start child", "quit hang"))
    assert record.reason == "limit"
    assert len(lines(pids)) == 2
    await until(lambda: not survivors(pids))


async def test_the_children_of_a_bot_that_quits_go_with_it(tmp_path):
    pids = tmp_path / "pids"
    await play(puppet("ann", f"pids={pids}", "start child"))
    assert len(lines(pids)) == 2
    await until(lambda: not survivors(pids))


async def test_a_stop_during_gameover_keeps_the_finished_game(tmp_path):
    over = tmp_path / "over"
    spec = GameSpec(
        Terms(SHORT), puppet("ann", f"gameover touch {over}", "gameover hang"), puppet("bob")
    )
    finished = []

    async def referee():
        finished.append(await play_game(spec, pool))

    async with open_pool() as pool, trio.open_nursery() as nursery:
        nursery.start_soon(referee)
        await until(over.exists)
        nursery.cancel_scope.cancel()
    assert finished[0].record.reason == "limit"
