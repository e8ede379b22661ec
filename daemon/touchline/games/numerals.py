"""Decimal numbers in moves, options and results, read exactly."""

import re

# At most 32 characters, and nothing but zeros after the third decimal. Not \d, which takes the
# digits of every script.
NUMBER = r"(?![-.0-9]{33})-?(?=\.?[0-9])[0-9]*+(?:\.[0-9]{0,3}+0*+)?+"


def read_thousandths(text: str) -> int | None:
    """`3.25` as 3250, or None if the text is no such number."""
    if not re.fullmatch(NUMBER, text):
        return None
    whole, _, decimals = text.partition(".")
    return int(whole + decimals[:3].ljust(3, "0"))


def read_integer(text: str) -> int | None:
    """`5` or `5.0` as 5, or None if the text is no whole number."""
    thousandths = read_thousandths(text)
    return None if thousandths is None or thousandths % 1000 else thousandths // 1000
