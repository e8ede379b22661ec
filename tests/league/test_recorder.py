"""When finished games are stored and announced."""

from types import SimpleNamespace

import trio

from touchline.league.recorder import Recorder


async def record(*pauses):
    """The batches in which games are stored, with their times, if one ends after each pause."""
    batches, announced, began = [], [], trio.current_time()

    async def keep(games):
        batches.append((round(trio.current_time() - began, 3), [game.record for game in games]))

    recorder = Recorder(keep, announced.append, lambda: None)
    async with recorder.working():
        for id, pause in enumerate(pauses):
            await trio.sleep(pause)
            assert not recorder.is_behind
            recorder.add(SimpleNamespace(record=id))
    assert announced == list(range(len(pauses)))
    assert recorder.unstored == recorder.unannounced == 0
    return batches


async def test_a_lone_game_is_stored_at_once(autojump_clock):
    assert await record(1, 1, 1) == [(1, [0]), (2, [1]), (3, [2])]


async def test_quick_games_are_stored_together_and_none_waits_long(autojump_clock):
    assert await record(1, 0.01, 0.01, 1) == [(1, [0]), (1.05, [1, 2]), (2.02, [3])]


async def test_the_last_game_does_not_wait_for_more(autojump_clock):
    assert await record(1, 0.01) == [(1, [0]), (1.01, [1])]


async def test_gathering_never_holds_up_the_games(autojump_clock):
    assert max(len(games) for _, games in await record(*[0.001] * 100)) == 8
