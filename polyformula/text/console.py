"""Text for a console that may lack some characters, as cp437 and ASCII do."""

import codecs
import sys

_PLAIN = {"‘": "'", "’": "'", "“": '"', "”": '"', "×": "x", "…": "~"}  # those that we write


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start]
    return _PLAIN.get(lacking) or ascii(lacking)[1:-1], error.start + 1


codecs.register_error("polyformula", _spell)


def for_console(text: str) -> str:
    """What standard output lacks becomes a straight quote, or an escape such as \\xe9."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "polyformula").decode(encoding)


def write(text: str) -> None:
    print(for_console(text), end="")
