"""Files of paired R and Python cases.

A case starts at "=== name" and has sections that start at "--- kind": R and Python hold code,
prints holds R's exact standard output, and raises or warns holds a pattern that polyformula's own
error or warning must contain.
"""

import re
from decimal import Decimal
from pathlib import Path

Case = dict[str, str]

NUMBER = re.compile(r"(\d+\.\d+(?:e[-+]\d+)?)")


def read_cases(path: Path) -> list[Case]:
    parts = re.split(r"^=== (.*)\n", path.read_text(encoding="utf-8"), flags=re.M)
    cases = []
    for name, body in zip(parts[1::2], parts[2::2]):
        pieces = re.split(r"^--- (R|Python|prints|raises|warns)\n", body, flags=re.M)
        cases.append({"name": name, **dict(zip(pieces[1::2], pieces[2::2]))})
    return cases


def write_cases(path: Path, cases: list[Case]) -> None:
    text = "".join(
        f"=== {body}\n" if kind == "name" else f"--- {kind}\n{body}"
        for case in cases
        for kind, body in case.items()
    )
    path.write_text(text, encoding="utf-8")


def same_print(got: str, expected: str) -> bool:
    """Equal bytes, but a last digit may be off by one: R's own BLAS moves rounding ties."""
    ours, theirs = NUMBER.split(got), NUMBER.split(expected)
    if ours[::2] != theirs[::2]:
        return False
    moved = [(a, b) for a, b in zip(ours[1::2], theirs[1::2]) if a != b]
    return len(moved) <= 2 + len(theirs) // 100 and all(
        len(a) == len(b)
        and abs(Decimal(a) - Decimal(b)) <= Decimal(1).scaleb(Decimal(b).as_tuple().exponent)
        for a, b in moved
    )
