"""Checking bots in this process, several at once, since a check mostly waits."""

from pathlib import Path

import trio

from tests.support import python_bot
from touchline.check.checkup import check_up
from touchline.players.entrant import Entrant


def novice(habits=""):
    return python_bot(Path(__file__).with_name("novice.py"), *habits.split())


def check_all(bots, **options):
    """The findings for each bot."""
    findings = {bot: [] for bot in bots}

    async def one(bot):
        await check_up(Entrant.parse(bot), findings[bot].append, **options)

    async def main():
        async with trio.open_nursery() as nursery:
            for bot in bots:
                nursery.start_soon(one, bot)

    trio.run(main)
    return list(findings.values())


def check(bot, **options):
    return check_all([bot], **options)[0]


def titles(findings, verdict):
    return [finding.title for finding in findings if finding.verdict == verdict]


def failures(findings):
    return [finding for finding in findings if finding.verdict == "FAIL"]
