"""`r.at(x)[i]` as `x[i - 1]`, a mask, `.iloc` or `.loc`."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from polyformula.functions.vectors.single_cells import has_only_column_names
from polyformula.porter.rewrites.conditions import (
    is_array,
    is_count,
    is_frame,
    is_label,
    is_mask,
    is_position,
    is_series,
    is_table,
)
from polyformula.porter.rewrites.patterns import Test, always, never, rewrite
from polyformula.values.to_python import SHARES_SAFELY


class Axis(NamedTuple):
    """One way to write an index, with I and K for its holes."""

    careful: str
    plain: str
    suits: Test
    sturdy: Test  # if the index is sure too: Python counts 0 from the end, and R gives NA for NA

    @property
    def holes(self) -> int:
        return sum(map(str.isupper, self.careful))


ALL = Axis(":", ":", always, always)
RANGE = Axis("I:K", "I - 1:K", lambda i, k: is_count(k) and is_count(i) and 1 <= i <= k, never)
POSITION = Axis("I", "I - 1", is_position, always)
ONE_ROW = Axis("I", "I - 1:I", lambda i: SHARES_SAFELY and is_position(i), never)
FRACTION = Axis("I", "int(I) - 1", lambda i: isinstance(i, float) and i >= 1, always)
MASK = Axis("I", "I", is_mask, always)
LABEL = Axis("I", "I", is_label, always)
CODES = Axis("I", "I.codes", lambda i: hasattr(i, "codes") and i.codes.min() >= 0, never)
COLUMN_CODES = Axis("I", "I.cat.codes", lambda i: i.cat.codes.min() >= 0, never)
COLUMNS = RANGE._replace(sturdy=always)  # other values lie in the same columns
BUT_FIRST = Axis("-1", "1:", always, always)
BUT_FIRST_FEW = Axis("-r.each(seq(1, I))", "I:", is_position, always)
BY_PLACE = (ALL, RANGE, POSITION, MASK, BUT_FIRST, BUT_FIRST_FEW, FRACTION)


def ways(
    careful: str, plain: str, suits: Callable[[Any], bool], *choices: tuple[Axis, ...]
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """A rewrite's patterns and terms, for each way to write the indexes `{0}` and `{1}` of X."""
    for axes in itertools.product(*choices):
        letters = [str.maketrans("IK", pair) for pair in ("IK", "JL")]
        ends = list(itertools.accumulate((x.holes for x in axes), initial=1))

        def each(tests: list[Test], first: Test, ends: list[int] = ends) -> Test:
            return lambda *values: (
                first(values[0]) and all(f(*values[a:b]) for f, a, b in zip(tests, ends, ends[1:]))
            )

        terms = {
            "when": each([x.suits for x in axes], suits),
            "sturdy": each([x.sturdy for x in axes], always),
            "steady": " ".join(own for x, own in zip(axes, ("I K", "J L")) if x != LABEL),
        }
        yield (
            careful.format(*(x.careful.translate(own) for x, own in zip(axes, letters))),
            plain.format(*(x.plain.translate(own) for x, own in zip(axes, letters))),
            terms,
        )


def _declare(plain: str, suits: Test, *choices: tuple[Axis, ...], at: str = "r.at(X)") -> None:
    careful = at + ("[{0}]" if len(choices) == 1 else "[{0}, {1}]")
    for pattern, spelling, terms in ways(careful, plain, suits, *choices):
        is_view = suits in (_is_sequence, is_matrix) and ":" in spelling and at == "r.at(X)"
        if pattern in ("r.at(X)[I, :]", "r.at(X)[:, J]"):
            terms["is_slow"] = lambda x, i, *_: has_only_column_names(x) and is_count(i)
        rewrite(pattern, spelling, is_view=is_view, **terms)
        if is_view:
            rewrite(pattern, f"{spelling}.copy()", **terms)


def is_matrix(x: Any) -> bool:
    return is_array(x, 2)


def _is_sequence(x: Any) -> bool:
    return is_array(x) or hasattr(x, "codes")


def _is_cell(x: Any, name: Any, i: Any) -> bool:
    return is_frame(x) and not x.attrs and is_count(i) and i >= 1 and x[name].dtype == float


# pandas makes a Series to read one cell, which in a long loop takes more time than all else.
_CELL = partial(rewrite, "r.at(r.member(X, NAME))[I]", when=_is_cell, sturdy=always, steady="I")
_CELL("X[NAME].iloc[I - 1]", is_slow=always)
_CELL("r.at(X)[I, NAME]")

_ROWS, _COLUMNS = BY_PLACE[1:], (COLUMNS, *BY_PLACE[2:])
rewrite("r.at(X)[I]", "X[I]", when=lambda x, i: is_array(x) and is_mask(i), sturdy=always)
_declare("X[{0}]", _is_sequence, (*_ROWS, CODES, COLUMN_CODES))
_declare("X[{0}, 0]", lambda x: is_matrix(x) and x.shape[1] == 1, (POSITION,))
_declare("X[{0}]", is_series, (MASK, LABEL))
_declare("X.iloc[{0}]", is_series, (*_ROWS, CODES, COLUMN_CODES))
_declare("X[[{0}]]", lambda x: is_series(x) or is_frame(x), (LABEL,))
_declare("X.iloc[[{0}]]", is_series, (POSITION,))  # it keeps the name
_declare("X[{0}]", is_frame, (LABEL,))
_declare("X.iloc[:, {0}]", is_frame, _COLUMNS)
# With other data a mask may pick just one row or column, which R then takes for a vector.
_OF_MATRIX = tuple(x._replace(sturdy=never) if x is MASK else x for x in BY_PLACE)
_declare("X[{0}, {1}]", is_matrix, _OF_MATRIX, _OF_MATRIX)
_declare("X[{0}]", is_frame, (MASK,), (ALL,))
_declare("X[{1}]", is_table, (ALL,), (LABEL,))
_declare("X.loc[:, {1}]", is_table, (ALL,), (LABEL,))
_declare("X[{1}].values", is_frame, (ALL,), (LABEL,))
_declare("X.iloc[{0}]", is_table, (RANGE, POSITION, BUT_FIRST, BUT_FIRST_FEW, FRACTION), (ALL,))
_declare("X.iloc[{0}]", is_frame, (ONE_ROW,), (ALL,))  # a sixth of the time of the next
_declare("X.iloc[[{0}]]", is_frame, (POSITION,), (ALL,))
_declare("X.loc[{0}]", is_table, (LABEL,), (ALL,))
_declare("X.loc[{0}, {1}]", is_table, (MASK, LABEL), (LABEL, ALL))
_declare("X.iloc[{0}, {1}]", is_table, BY_PLACE, (ALL, *_COLUMNS))
_declare("X[{1}].iloc[[{0}]]", is_frame, (POSITION,), (LABEL,))
_declare("X.iloc[{0}, {1}].values", is_frame, BY_PLACE, (POSITION,))
_declare("X[{1}].iloc[{0}]", is_table, (RANGE, POSITION), (LABEL,))
_declare("X[{1}].values[{0}]", is_frame, (RANGE, MASK), (LABEL,))
_declare("X[{0}].iloc[:, {1}]", is_table, (MASK,), _COLUMNS)
_declare("X.loc[{0}].iloc[{1}]", is_table, (LABEL,), (RANGE, POSITION))
_WHOLE = "r.at(X, drop=False)"
_declare("X[[{1}]]", is_table, (ALL,), (LABEL,), at=_WHOLE)
_declare("X[[{1}]].iloc[{0}]", is_table, (RANGE, POSITION), (LABEL,), at=_WHOLE)
_declare("X.iloc[{0}, [{1}]]", is_table, (ALL, RANGE), (POSITION,), at=_WHOLE)
_declare("X.iloc[[{0}], {1}]", is_table, (POSITION,), (ALL, COLUMNS), at=_WHOLE)
_declare("X[[{0}], :]", is_matrix, (POSITION,), (ALL,), at=_WHOLE)
_declare("X[:, [{1}]]", is_matrix, (ALL,), (POSITION,), at=_WHOLE)


def _leaves_out(suits: Test, x: Any, i: Any) -> bool:
    return suits(x) and is_position(i)


for index, plain, suits in (
    ("{}", "np.delete(X, I - 1)", is_array),
    ("{}", "X.drop(X.index[I - 1])", is_series),
    ("{}, :", "np.delete(X, I - 1, axis=0)", is_matrix),
    (":, {}", "np.delete(X, I - 1, axis=1)", is_matrix),
    ("{}, :", "X.drop(X.index[I - 1])", is_table),
    ("{}", "X.drop(columns=X.columns[I - 1])", is_frame),
    (":, {}", "X.drop(columns=X.columns[I - 1])", is_table),
):
    # Labels may repeat in other data, and `drop` would then take more than one row.
    sturdy = never if ".index" in plain else always
    for negative in ("-r.each(I)", "-I"):
        careful = f"r.at(X)[{index.format(negative)}]"
        rewrite(careful, plain, when=partial(_leaves_out, suits), sturdy=sturdy, steady="I")
