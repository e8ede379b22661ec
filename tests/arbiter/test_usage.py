"""Memory caps, and what each bot is reported to have used."""

import pytest

from tests.arbiter.stage import BLIND, FOR_EVER, play, play_pairings, puppet, verdict
from touchline.errors import BotFault
from touchline.nurseries import background
from touchline.players.pool import open_link


@pytest.mark.parametrize(
    "tricks",
    [["genmove hog 80"], ["genmove hog 80", "genmove hang"], ["play child 80", "play hang"]],
)
async def test_a_bot_past_its_memory_cap_forfeits(tricks):
    record = await play(puppet("ann", *tricks, memory_mb=50, time=FOR_EVER))
    assert verdict(record) == ("W+F", "crash", "bob")
    assert "past its cap of 50 MB" in record.detail


async def test_a_cap_is_enforced_on_a_bot_that_needs_no_set_up():
    ann = puppet("ann", BLIND, "after-genmove hog 80", memory_mb=50)
    async with background() as nursery:
        link = await open_link(ann, 30, nursery)
        await link.exchange([("name",)], 30)
        link.channel.write(b"genmove black\n")
        await link.process.ended.wait()
        link.channel.read()
        with pytest.raises(BotFault, match="past its cap"):
            await link.exchange([], 30)
        link.close()


async def test_usage_is_measured_for_each_game():
    ann = puppet("ann", "start hog 40", "genmove@1 burn 0.2", memory_mb=100)
    crasher = puppet("bob", "genmove@3 exit 1")
    one, two = await play_pairings((ann, crasher), (crasher, ann))
    assert one.record.reason == "limit"
    assert one.usage["ann"].cpu_seconds >= 0.18 > two.usage["ann"].cpu_seconds
    assert 40 < one.usage["ann"].peak_mb < 100
    assert 0 < two.usage["bob"].peak_mb < 40


async def test_a_bot_that_crashes_young_still_has_its_memory_measured():
    (played,) = await play_pairings(
        (puppet("ann", "start hog 30", "genmove exit 1"), puppet("bob"))
    )
    assert played.usage["ann"].peak_mb > 30
