"""What a reader was asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from polyformula.errors import PolyformulaError


@dataclass(frozen=True)
class Reading:
    """The arguments of `read_csv`. What is None is found from the file."""

    searches: bool = False  # for titles, summary rows and other spellings of numbers, unlike R
    header: bool | None = True
    sep: str | None = None
    quote: str = '"'
    dec: str | None = "."
    fill: bool = True
    comment_char: str = ""
    row_names: Any = ...
    col_names: Sequence[str] | None = None
    as_is: Any = None
    na_strings: Sequence[str] = ("NA",)
    colClasses: Any = None
    nrows: int | None = None
    skip: int | None = None
    check_names: bool = True
    strip_white: bool | None = None
    stringsAsFactors: bool = False
    fileEncoding: str | None = None
    encoding: str | None = None
    thousands: str | None = None
    date_format: str | None = None
    skip_lines: Sequence[float] = ()
    sheet: Any = None

    def __post_init__(self) -> None:
        marks = ["NA" if mark is None else mark for mark in self.na_strings]
        object.__setattr__(self, "na_strings", marks)
        for name, mark in {"sep": self.sep or "", "comment_char": self.comment_char}.items():
            if len(mark) > 1 or not mark.isascii() or mark in ("\n", "\r", *self.quote):
                raise PolyformulaError(f'{name} must be one ASCII character or "", not {mark!r}.')
        if not self.quote.isascii() or any(map(str.isspace, self.quote)):
            raise PolyformulaError(f'quote must be ASCII marks or "", not {self.quote!r}.')
        if self.dec not in (None, ".", ",") or self.thousands not in (None, *"., '"):
            raise PolyformulaError('dec is "." or ",". thousands is one of those, " " or "\'".')
        if self.dec is not None and self.dec == self.thousands:
            raise PolyformulaError("dec and thousands must differ.")
        if not 0 <= (self.skip or 0) < 2**62:
            raise PolyformulaError(f"skip must be a whole number, 0 or more, not {self.skip}.")

    @property
    def stated_mark(self) -> str | None:
        """The decimal mark, if the arguments say which it is."""
        return self.dec or {".": ",", ",": "."}.get(self.thousands or "")

    @cached_property
    def absent(self) -> frozenset[str]:
        """The cells that are missing among numbers."""
        return frozenset(["", *self.na_strings])

    @property
    def drops_rows(self) -> bool:
        """Whether rows of bare separators are left out."""
        return self.searches and (self.nrows or 0) >= 0

    @property
    def row_limit(self) -> int | None:
        return None if self.nrows is None or not 0 <= self.nrows < 2**62 else self.nrows

    @property
    def charset(self) -> str:
        return self.fileEncoding or (self.encoding or "").removeprefix("unknown")
