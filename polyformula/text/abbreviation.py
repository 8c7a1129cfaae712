"""R's abbreviate(), by the rule on its help page."""

from collections import Counter
from collections.abc import Sequence


def abbreviated(names: Sequence[str], length: int = 4) -> list[str]:
    """The names cut to `length` characters, or to more where that keeps them distinct."""
    short = {name: _shortened(name, length) for name in names}
    while True:
        uses = Counter(short.values())
        clashing = [name for name, cut in short.items() if uses[cut] > 1 and len(name) > length]
        if not clashing:
            return [short[name] for name in names]
        length += 1
        short |= {name: _shortened(name, length) for name in clashing}


def _shortened(name: str, length: int) -> str:
    """Drop from the right: vowels, then other lower-case letters, then anything but initials."""
    letters = list(name.strip())
    spaces = letters.count(" ")
    for kind, at_word_end in (
        (_is_vowel, True),
        (_is_vowel, False),
        (str.islower, True),
        (str.islower, False),
        (" ".__ne__, False),
    ):
        for place in range(len(letters) - 1, 0, -1):
            if len(letters) - spaces <= length:
                break
            is_last = letters[place + 1 : place + 2] in ([], [" "])
            if kind(letters[place]) and letters[place - 1] != " " and (is_last or not at_word_end):
                del letters[place]
    short = "".join(letters)
    return short.replace(" ", "") if len(short) > length else short


def _is_vowel(letter: str) -> bool:
    return letter in "aeiou"
