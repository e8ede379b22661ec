"""Check the statistics and the ladder on simulated bots whose true strengths are known.

Exits with status 1 if an interval's coverage or an SPRT's error rate is out of bounds, or if a loss
raises a rating in a game that is not lopsided.
"""

import math
import sys
from collections import defaultdict
from itertools import combinations, islice, product
from random import Random
from statistics import fmean, median
from typing import NamedTuple

from touchline.league.formats.fixed import RoundRobin, gauntlet
from touchline.league.formats.matchmaker import Matchmaker
from touchline.stats.elo import estimate, expected_score, nelo_per_deviation
from touchline.stats.ratings import fit
from touchline.stats.sprt import ALPHA, MODELS, Sprt, Trial


class Game(NamedTuple):
    """A simulated game: how often equal sides draw, and what the first move is worth in Elo."""

    draws: float = 0
    first_move: float = 0

    def __str__(self):
        return f"draws {self.draws:.0%}, first move {self.first_move}"

    def chances(self, lead):
        """Of Black's win, a draw and White's win, when Black is `lead` Elo stronger."""
        score = expected_score(lead + self.first_move)
        draw = 2 * self.draws * min(score, 1 - score)
        return score - draw / 2, draw, 1 - score - draw / 2

    def pair_chances(self, lead):
        """Of 0, ½, 1, 1½ and 2 points from one game with each colour."""
        chances = [0.0] * 5
        as_black, as_white = self.chances(lead)[::-1], self.chances(-lead)
        for (one, p), (other, q) in product(enumerate(as_black), enumerate(as_white)):
            chances[one + other] += p * q
        return chances

    def true_elo(self, lead, model):
        """What a match of endless pairs would measure."""
        chances = self.pair_chances(lead)
        mean = sum(p * halves / 4 for halves, p in enumerate(chances))
        if model == "logistic":
            return 400 * math.log10(mean / (1 - mean))
        variance = sum(p * (halves / 4 - mean) ** 2 for halves, p in enumerate(chances))
        return nelo_per_deviation(chances) * (mean - 0.5) / math.sqrt(variance)

    def lead_for(self, elo, model):
        low, high = -1000, 1000
        while high - low > 1e-6:
            middle = (low + high) / 2
            low, high = (middle, high) if self.true_elo(middle, model) < elo else (low, middle)
        return low


DECISIVE, DRAWISH, LOPSIDED = Game(), Game(draws=0.5, first_move=60), Game(first_move=-500)


class League:
    """Bots whose strengths are spread evenly over `spread` Elo, and their results so far."""

    def __init__(self, rng, game, bots, spread):
        self.rng, self.game = rng, game
        strengths = [spread * (i / (bots - 1) - 0.5) for i in rng.sample(range(bots), bots)]
        self.strength = {f"bot{i}": strength for i, strength in enumerate(strengths)}
        self.names = list(self.strength)
        self.results = defaultdict(lambda: [0, 0, 0])

    def play(self, meeting, pairs=1):
        for black, white in (meeting, meeting[::-1]):
            for _ in range(pairs):
                self.play_game(black, white)

    def play_game(self, black, white):
        """Returns 0 if Black won, 1 for a draw, and 2 if White won."""
        chances = self.game.chances(self.strength[black] - self.strength[white])
        (outcome,) = self.rng.choices(range(3), chances)
        self.results[black, white][outcome] += 1
        return outcome

    def ratings(self, anchor=None):
        return fit(self.names, self.results, anchor)

    def misordered(self):
        """The share of all twos of bots that the ratings put in the wrong order, or level."""
        elo = {name: rating or 0 for name, rating in self.ratings().elo.items()}
        weakest_first = sorted(self.names, key=self.strength.get)
        return fmean(elo[weak] >= elo[strong] for weak, strong in combinations(weakest_first, 2))


def match_coverage(game, lead, pairs, runs):
    """How often the intervals of `estimate` hold the true Elo, and the true normalized Elo."""
    rng = Random(1)
    chances = game.pair_chances(lead)
    elo, nelo = game.true_elo(lead, "logistic"), game.true_elo(lead, "normalized")
    samples = (rng.choices(range(5), chances, k=pairs) for _ in range(runs))
    found = [estimate([sample.count(halves) for halves in range(5)]) for sample in samples]
    # A match with no interval counts as a miss.
    return (
        fmean(bool(one.elo_err95) and abs(one.elo - elo) <= one.elo_err95 for one in found),
        fmean(bool(one.nelo_err95) and abs(one.nelo - nelo) <= one.nelo_err95 for one in found),
    )


def league_coverage(game, schedule, bots, spread, rounds, runs, anchored=False):
    """How often the intervals of `fit` hold the true ratings, and the true first move."""
    rng = Random(2)
    ratings_held, first_move_held = [], []
    for _ in range(runs):
        league = League(rng, game, bots, spread)
        for meeting in schedule(league.names):
            league.play(meeting, rounds)
        first, *others = league.names
        found = league.ratings((first, league.strength[first]) if anchored else None)
        ratings_held += [abs(found.elo[n] - league.strength[n]) <= found.err95[n] for n in others]
        first_move_held.append(abs(found.first_move - game.first_move) <= found.first_move_err95)
    return fmean(ratings_held), fmean(first_move_held)


def sprt_errors(game, sprt, runs):
    """How often the test accepts H1 when H0 is true, and H0 when H1 is."""
    rng = Random(3)
    rates = []
    for elo, wrong in ((sprt.elo0, "H1"), (sprt.elo1, "H0")):
        chances = game.pair_chances(game.lead_for(elo, sprt.model))
        trials = [Trial(sprt) for _ in range(runs)]
        for trial in trials:
            while not trial.verdict:
                trial.add(rng.choices((0, 0.5, 1, 1.5, 2), chances)[0])
        rates.append(fmean(trial.verdict == wrong for trial in trials))
    return rates


def rises_after_losses(game, runs):
    """In leagues of 5 that are rated after every game: by how much each loss moved the loser."""
    rng = Random(4)
    changes = []
    for _ in range(runs):
        league = League(rng, game, 5, 800)
        before = league.ratings()
        for meeting in [rng.sample(league.names, 2) for _ in range(25)]:
            for black, white in (meeting, meeting[::-1]):
                loser = (white, None, black)[league.play_game(black, white)]
                after = league.ratings()
                if loser and after.groups == before.groups:  # Or the mean is of other bots.
                    changes.append(after.elo[loser] - before.elo[loser])
                before = after
    return changes


def by_ladder(league):
    """Endless meetings, one at a time, with the ratings fitted again after every third."""
    ladder = Matchmaker()
    while True:
        ratings = league.ratings()
        for _ in range(3):
            yield ladder.choose(league.names, (), ratings.elo, ratings.err95)


def by_round_robin(league):
    """Endless rounds, begun again when a bot joins."""
    while True:
        bots = len(league.names)
        for meeting in RoundRobin(league.names):
            yield meeting
            if len(league.names) != bots:
                break


def ranking(matchmaker, spread, games, runs):
    """For 20 bots: the share misordered after each 20 games, as a mean over the runs."""
    curves = defaultdict(list)
    for seed in range(runs):
        league = League(Random(seed), DECISIVE, 20, spread)
        meetings = matchmaker(league)
        for played in range(2, games + 1, 2):
            league.play(next(meetings))
            if played % 20 == 0:
                curves[played].append(league.misordered())
    return {played: fmean(shares) for played, shares in curves.items()}


def placing(matchmaker, spread, seed):
    """The games, its own and everyone's, until a newcomer among 20 is rated to ±150 Elo."""
    league = League(Random(seed), DECISIVE, 20, spread)
    meetings = matchmaker(league)
    for _ in range(380):
        league.play(next(meetings))
    league.names.append("new")
    league.strength["new"] = league.rng.uniform(-spread / 2, spread / 2)
    own = everyones = 0
    for meeting in islice(meetings, 2000):
        league.play(meeting)
        everyones += 2
        if "new" in meeting:
            own += 2
            if league.ratings().err95["new"] <= 150:
                return own, everyones
    raise AssertionError("the newcomer was never placed")


def report_coverage():
    shares = []
    print("Coverage of a match's intervals (Elo, normalized Elo), 10,000 matches each (93-97%)")
    matches = (0, 50), (30, 500), (150, 100), (400, 200)
    for game, (lead, pairs) in product((DECISIVE, DRAWISH), matches):
        elo, nelo = match_coverage(game, lead, pairs, 10_000)
        print(f"  {game}, lead {lead}, {pairs} pairs: {elo:.1%} {nelo:.1%}")
        shares += [elo, nelo]
    print("Coverage of a league's intervals (ratings, first move), 1,500 leagues each (93-97%)")
    for game, (schedule, bots, spread, rounds, anchored) in product(
        (DECISIVE, DRAWISH),
        (
            (RoundRobin, 2, 100, 100, False),
            (RoundRobin, 6, 400, 10, False),
            (RoundRobin, 20, 1000, 2, False),
            (gauntlet, 8, 400, 25, True),
        ),
    ):
        rated, first = league_coverage(game, schedule, bots, spread, rounds, 1500, anchored)
        setting = f"{schedule.__name__} of {bots} over {spread} Elo, {rounds} rounds"
        print(f"  {game}, {setting}: {rated:.1%} {first:.1%}")
        shares += [rated, first]
    return all(0.93 <= share <= 0.97 for share in shares)


def report_sprt():
    runs, rates = 1000, []
    print(f"Errors of the SPRT of 0,50 (false H1, false H0), {runs:,} tests each (about 5%)")
    for model, game in product(MODELS, (DECISIVE, DRAWISH)):
        false_h1, false_h0 = sprt_errors(game, Sprt(0, 50, model), runs)
        print(f"  {model}, {game}: {false_h1:.1%} {false_h0:.1%}")
        rates += [false_h1, false_h0]
    return max(rates) <= ALPHA + 3 * math.sqrt(ALPHA * (1 - ALPHA) / runs)


def report_losses():
    """The lopsided game measures a limit of the model: a larger first move stretches the scale."""
    runs, rises = 200, {}
    print(f"Losses that raised the loser's rating, {runs} leagues each (none, unless lopsided)")
    for game in (DECISIVE, DRAWISH, LOPSIDED):
        changes = rises_after_losses(game, runs)
        rises[game] = [change for change in changes if change > 0]
        most = max(rises[game], default=0)
        print(f"  {game}: {len(rises[game])} of {len(changes):,}, by at most {most:.1f} Elo")
    return not (rises[DECISIVE] or rises[DRAWISH])


def report_ladder():
    runs = 20
    print(f"Ranking 20 bots, then placing a newcomer, {runs} leagues each")
    for spread, matchmaker in product((1000, 2000), (by_ladder, by_round_robin)):
        curve = ranking(matchmaker, spread, 1400, runs)
        needed = next((games for games, share in curve.items() if share <= 0.03), "over 1400")
        own, everyones = zip(*(placing(matchmaker, spread, s) for s in range(runs)), strict=True)
        print(
            f"  over {spread} Elo, {matchmaker.__name__}: 97% in order after {needed} games;"
            f" newcomer placed in {median(own):g} games of its own, {median(everyones):g} in all"
        )


if __name__ == "__main__":
    kept = [report_coverage(), report_sprt(), report_losses()]
    report_ladder()
    sys.exit(0 if all(kept) else "A figure is out of bounds.")
