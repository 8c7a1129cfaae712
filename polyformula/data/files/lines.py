"""A text file as its lines."""

import re

from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.data.files.sources import FileLike, contents, decoded
from polyformula.values.coercion import text_of
from polyformula.values.kinds import Value


@r_function("readLines", effects=Effect.READS, pairs=False)
def readLines(con: FileLike, n: int = -1, *, warn: bool = True, encoding: str = "") -> Value:
    """The first `n` lines of a file, or all of them."""
    text = decoded(contents(con), "" if encoding == "unknown" else encoding)
    *lines, last = re.split("\r\n|\r|\n", text.removeprefix("\ufeff"))
    return text_of([*lines, *[last] * bool(last)][: None if n < 0 else n])
