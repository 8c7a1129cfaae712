"""The order in which R sorts text on a desktop, the same on every machine.

It is the Unicode Collation Algorithm's root order. Strings are compared by their base characters
(spaces, punctuation, symbols, digits, letters); ties go to accents, and then to case, small first.
Outside the characters listed here, those of one class follow their code points.
"""

import unicodedata
from collections.abc import Sequence

# Control characters have no weight, so some serve as slots for the characters that are not listed.
_OTHER_PUNCTUATION, _OTHER_SYMBOL, _OTHER_CURRENCY, _OTHER_ALPHABET, _OTHER_SCRIPT = "\1\2\3\4\5"
_BASES = (
    "\t\n\v\f\r\x85 _‗-‐‒–—―,;:!¡?¿.·'‘’‚‛‹›\"“”„‟«»()[]{}‖§¶@*/\\&#%‰†‡•‣‧"
    f"{_OTHER_PUNCTUATION}`´^¯¨¸°©®←→↑↓+±÷×<=>¬|¦~−⁄√∞≈≤≥{_OTHER_SYMBOL}¤¢$£¥{_OTHER_CURRENCY}"
    f"0123456789abcdeəfghiıjklmnŋopqĸrstŧuvwxyzþ{_OTHER_ALPHABET}"
    f"абвгдђеєжзѕиійјклљмнњопрстћуфхцчџшщъыьэюя{_OTHER_SCRIPT}"
)
_ACCENTS = (
    "\u0332\u0313\u0314\u0301\u0300\u0306\u0302\u030c\u030a\u0342\u0308\u030b\u0303\u0307\u0338"
    "\u0327\u0328\u0304\u0335\u0305\u0309\u030f\u0310\u0311\u031b\u0321\u0322\u0323\u0324\u0325"
    "\u0326\u032d\u032e\u0330\u0331"
)
# Letters that sort as a variant of others, though Unicode gives them no decomposition.
_VARIANTS = {
    "æ": "a\u036fe",
    "œ": "o\u036fe",
    "ß": "s\u036fs",
    "ø": "o\u0338",
    "đ": "d\u0335",
    "ð": "d\u036f",
    "ħ": "h\u0335",
    "ł": "l\u0335",
    "ґ": "г\u036f",
    "ς": "σ",
}
_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}


class _Level(dict[int, str]):
    """A table for `str.translate` that gives each character's weight at one level."""

    def __init__(self, level: int):
        self.level = level

    def __missing__(self, code: int) -> str:
        weight = self[code] = _weights(chr(code))[self.level]
        return weight


_BY_BASE, _BY_ACCENT, _BY_CASE = map(_Level, range(3))


def desktop_order(strings: Sequence[str]) -> list[int]:
    """The positions of the strings, in sorted order."""
    composed = [unicodedata.normalize("NFC", string) for string in strings]
    keys = [string.translate(_BY_BASE) for string in composed]
    if len(set(keys)) < len(keys):
        keys = [
            f"{key}\0{string.translate(_BY_ACCENT)}\0{string.translate(_BY_CASE)}"
            for key, string in zip(keys, composed)
        ]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _weights(character: str) -> tuple[str, str, str]:
    """What a character adds to the sort key at each of the three levels."""
    small = character.lower()
    canonical = unicodedata.normalize("NFD", small)
    plain = unicodedata.normalize("NFKD", small).translate(_KATAKANA_TO_HIRAGANA)
    if small in _BASES:
        canonical = plain = small
    case = chr(1 + (plain != canonical) + 2 * (small != character) + 3 * (small == "ς"))
    bases = accents = cases = ""
    for part in "".join(_VARIANTS.get(part, part) for part in plain.lower()):
        category = unicodedata.category(part)
        if category in ("Cc", "Cf") and part not in "\t\n\v\f\r\x85":
            continue
        if unicodedata.combining(part):
            accents += chr(2 + _ACCENTS.index(part)) if part in _ACCENTS else part
        else:
            bases += _base_weight(part, category)
            accents += "\1"
        cases += case
    return bases, accents, cases


def _base_weight(character: str, category: str) -> str:
    if category == "Nd":
        character = str(unicodedata.digit(character))
    if character in _BASES:
        return chr(1 + _BASES.index(character))
    if category == "Sc":
        slot = _OTHER_CURRENCY
    elif category[0] in "PS":
        slot = _OTHER_PUNCTUATION if category[0] == "P" else _OTHER_SYMBOL
    else:
        slot = _OTHER_ALPHABET if character < "\u0400" else _OTHER_SCRIPT
    return chr(1 + _BASES.index(slot)) + character
