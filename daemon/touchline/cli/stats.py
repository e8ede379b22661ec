"""`touchline stats`"""

import re
from functools import partial

import click

from touchline.stats.elo import estimate
from touchline.stats.sprt import MODELS, Sprt
from touchline.stats.words import describe_estimate, describe_sprt

from .figures import write_json
from .options import Parsed


def _counts(how_many: int, text: str) -> list[int]:
    words = [word.strip() for word in text.strip("[] ").split(",")]
    if len(words) != how_many or not all(re.fullmatch("[0-9]{1,15}", word) for word in words):
        raise ValueError(f"expected {how_many} counts, separated by commas")
    return list(map(int, words))


@click.command()
@click.option(
    "--pairs",
    type=Parsed("A,B,C,D,E", partial(_counts, 5)),
    help="How many pairs scored 0, 0.5, 1, 1.5 and 2.",
)
@click.option("--wdl", type=Parsed("W,D,L", partial(_counts, 3)), help="Wins, draws and losses.")
@click.option("--sprt", metavar="ELO0,ELO1", help="Also run the sequential test.")
@click.option("--model", type=click.Choice(MODELS, case_sensitive=False), default=MODELS[0])
@click.option("--json", is_flag=True, help="Write one JSON object.")
def stats(
    pairs: list[int] | None, wdl: list[int] | None, sprt: str | None, model: str, json: bool
) -> None:
    """Work out Elo and an SPRT from counts of results."""
    if bool(pairs) == bool(wdl):
        raise click.UsageError("give one of --pairs and --wdl")
    counts = pairs or (wdl or [])[::-1]
    try:
        test = None if sprt is None else Sprt.parse(sprt, model)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--sprt") from None
    llr = test.llr(counts) if test else None
    if json:
        verdict = {"llr": llr, "verdict": test.verdict(llr)} if test else {}
        write_json([estimate(counts)._asdict() | verdict])
    else:
        print(describe_estimate(counts))
        if test:
            print(describe_sprt(test, llr))
