"""Column names as R's make.names(unique = TRUE) makes them."""

import re
import unicodedata

from polyformula.syntax.grammar import CONSTANTS, KEYWORDS

# True and False are constants in our formulas, but ordinary names in R.
_RESERVED = (CONSTANTS | KEYWORDS) - {"True", "False"}


def make_names(names: list[str]) -> list[str]:
    """Names that a formula can use without backticks, none of them repeated."""
    made = [_valid(name) for name in names]
    taken, used = set(made), set()
    # Names that were valid as they stood have the first claim.
    for place in sorted(range(len(names)), key=lambda place: made[place] != names[place]):
        stem = made[place]
        if stem in used:
            number = 1
            while f"{stem}.{number}" in taken:
                number += 1
            made[place] = f"{stem}.{number}"
            taken.add(made[place])
        used.add(stem)
    return made


def _valid(name: str) -> str:
    if not (name[:1].isalpha() or re.match(r"\.(?!\d)", name)):
        name = "X" + name
    name = "".join(character if _is_allowed(character) else "." for character in name)
    return name + "." if name in _RESERVED else name


def _is_allowed(character: str) -> bool:
    # Many scripts write their vowels as marks.
    category = unicodedata.category(character)
    return character == "_" or category[0] in "LM" or category == "Nd"
