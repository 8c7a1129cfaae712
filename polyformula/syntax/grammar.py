"""What the parser and the deparser agree on: R's precedence (`?Syntax`) and its names."""

import re

# fmt: off
TILDE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SPECIAL, RANGE, SIGN, POWER, POSTFIX = range(1, 13)

_BINARY = {
    "~": TILDE,
    "|": OR, "||": OR,
    "&": AND, "&&": AND,
    **dict.fromkeys(["<", ">", "<=", ">=", "==", "!="], COMPARISON),
    "+": SUM, "-": SUM,
    "*": PRODUCT, "/": PRODUCT,
    "|>": SPECIAL,
    ":": RANGE,
    "^": POWER,
}
UNARY = {"~": TILDE, "!": NOT, "+": SIGN, "-": SIGN}

TYPED_MISSING = frozenset(["NA_integer_", "NA_real_", "NA_character_"])
CONSTANTS = TYPED_MISSING | {"TRUE", "FALSE", "True", "False", "NULL", "NA", "NaN", "Inf"}
KEYWORDS = frozenset(["if", "else", "for", "in", "while", "repeat", "break", "next", "function"])
# fmt: on

# Beyond ASCII this takes in too much, because `\w` leaves out the vowel signs of Hindi and Thai.
_FOREIGN = r"[^\x00-\x7f\s]"
NAME_PATTERN = rf"(?:[A-Za-z]|\.(?![0-9])|{_FOREIGN})(?:[A-Za-z0-9._]|{_FOREIGN})*+"
SPECIAL_PATTERN = r"%[^%\s]*%"
DECIMAL_PATTERN = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NAME = re.compile(NAME_PATTERN)
_SPECIAL = re.compile(SPECIAL_PATTERN)


def binary_precedence(operator: str) -> int | None:
    """How tightly a binary operator binds; None if it is not one."""
    return _BINARY.get(operator) or (SPECIAL if _SPECIAL.fullmatch(operator) else None)


def right_precedence(precedence: int) -> int:
    """The loosest operator that a right operand can hold. Only `^` groups from the right."""
    return precedence if precedence == POWER else precedence + 1


def is_name_character(character: str) -> bool:
    return character == "." or f"a{character}".isidentifier()


def is_plain_name(name: str) -> bool:
    """Whether a name can be written without backticks."""
    return (
        _NAME.fullmatch(name) is not None
        and name not in KEYWORDS
        and (name.isascii() or all(map(is_name_character, name)))
    )
