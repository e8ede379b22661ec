"""Games that stand still give their places up, and lose nothing by it. Time here is a mock."""

from contextlib import asynccontextmanager
from functools import partial

import pytest
import trio

from touchline.server.commands import REFEREE
from touchline.server.daemon import Daemon
from touchline.server.limits import Limits
from touchline.server.session import open_session
from touchline.web.play import tickets as tickets_module
from touchline.web.play.places import IDLE_SECONDS, PLACES
from touchline.web.play.snapshot import Setup
from touchline.web.play.tickets import Tickets
from touchline_protocol import Failure


@asynccontextmanager
async def hosting(**limits):
    daemon = Daemon(Limits(**limits))
    async with daemon.running(), trio.open_nursery() as nursery:
        yield daemon, Tickets(partial(open_session, daemon, REFEREE), nursery)
        nursery.cancel_scope.cancel()


async def between_friends(tickets, clock=None, moves=("c3", "a1")):
    """The host's ticket to a game in which these moves have been made."""
    ticket = await tickets.start(Setup("edaraz size=3", "first", None, clock))
    tickets.accept(tickets.invitation(ticket.game), "")
    for move in moves:
        await ticket.game.play(ticket.game.snapshot.seat_to_move, move)
    return ticket


async def test_a_long_thought_frees_the_place_and_the_game_goes_on(autojump_clock):
    async with hosting() as (daemon, tickets):
        game = (await between_friends(tickets)).game
        await trio.sleep(IDLE_SECONDS - 1)
        assert daemon.connections.used == 1
        await trio.sleep(24 * 3600)
        assert (daemon.connections.used, daemon.tables.used, daemon.moves.used) == (0, 0, 0)
        await game.play("first", "e5")
        assert game.snapshot.game.history == ["black c3", "white a1", "black e5"]


async def test_the_game_that_has_stood_still_longest_makes_room(autojump_clock):
    async with hosting() as (daemon, tickets):
        games = []
        for _ in range(PLACES + 1):
            games.append((await between_friends(tickets)).game)
            await trio.sleep(1)
        assert [game.has_place for game in games] == [False] + [True] * PLACES
        await games[0].play("first", "e5")
        assert not games[1].has_place and daemon.connections.used == PLACES


async def test_a_crowd_that_moves_at_once_shares_the_places():
    async with hosting(connections=3) as (daemon, tickets):
        games = [(await between_friends(tickets)).game for _ in range(6)]
        async with trio.open_nursery() as crowd:
            for game in games[:3]:
                crowd.start_soon(game.play, "first", "e5")
        assert [game.snapshot.game.turn for game in games] == [3, 3, 3, 2, 2, 2]
        assert daemon.connections.used == 3


async def test_a_player_on_the_clock_keeps_the_place_until_the_page_is_closed(autojump_clock):
    async with hosting(connections=1) as (_, tickets):
        game = (await between_friends(tickets, "1000+7")).game
        await game.play("first", "e5")
        with pytest.raises(Failure, match="connections"):
            await between_friends(tickets)
        clocks = game.snapshot.clocks

        await trio.sleep(60)
        await between_friends(tickets)
        assert game.snapshot.running_since is None and not game.snapshot.closed
        await game.play("second", "c5")
        assert game.snapshot.running_since is not None
        assert game.snapshot.clocks["first"] == pytest.approx(clocks["first"], abs=0.01)
        assert game.snapshot.clocks["second"] == pytest.approx(clocks["second"] + 7, abs=0.01)


async def test_games_on_the_clock_are_capped(autojump_clock):
    async with hosting() as (_, tickets):
        for _ in range(PLACES):
            await between_friends(tickets, "1000")
        with pytest.raises(Failure, match="people are playing 32 games"):
            await between_friends(tickets)


async def test_a_move_is_taken_back_if_the_bot_cannot_be_started():
    async with hosting(processes=0) as (daemon, tickets):
        game = (await tickets.start(Setup("edaraz", "first", "random"))).game
        with pytest.raises(Failure, match="bot processes"):
            await game.play("first", "c3")
        assert game.snapshot.seat_to_move == "first" and not game.snapshot.told
        with pytest.raises(Failure, match="bot processes"):
            await tickets.start(Setup("edaraz", "second", "random"))
        assert daemon.connections.used == 0


async def test_a_flood_of_new_games_does_not_push_out_one_that_is_under_way(monkeypatch):
    monkeypatch.setattr(tickets_module, "KEPT_GAMES", 5)
    async with hosting(connections=2) as (_, tickets):
        real = await between_friends(tickets)
        flood = [await between_friends(tickets, moves=()) for _ in range(10)]
        kept = [ticket for ticket in (real, *flood) if tickets.find(ticket.token)]
        assert kept == [real, *flood[-4:]]
