"""R's console layouts for vectors and matrices, wrapped to the width option.

Cells arrive formatted; names are escaped here. Every result ends in a newline.
"""

from collections.abc import Iterable, Sequence

from polyformula.options import current
from polyformula.text.strings import all_escaped, display_width, padded


def named_vector(names: Iterable[object], cells: Sequence[str], gap: int = 1) -> str:
    """Each name above its cell, all in columns of one width."""
    count = len(cells)
    if not count:
        return "\n"
    texts = padded([*_labels(names), *cells])
    rows = texts[:count], texts[count:]
    per_line = max(1, current().width // (display_width(texts[0]) + gap))
    space = " " * gap
    return "".join(
        space.join(row[start : start + per_line]) + space + "\n"
        for start in range(0, count, per_line)
        for row in rows
    )


def plain_vector(cells: Sequence[str], right: bool = True) -> str:
    """Cells in lines that each start with the position of their first cell, as in "[1]"."""
    cells = padded(cells, right)
    label_width = len(str(len(cells))) + 2
    per_line = max(1, (current().width - label_width) // (display_width(cells[0]) + 1))
    return "".join(
        f"[{start + 1}]".rjust(label_width) + " " + " ".join(cells[start : start + per_line]) + "\n"
        for start in range(0, len(cells), per_line)
    )


def grid(
    row_names: Iterable[object],
    column_names: Iterable[object],
    columns: Iterable[Sequence[str]],
    right: bool = True,
    gap: int = 1,
    corner: str = "",
    title: str | None = None,
) -> str:
    """R's print of a matrix: columns that do not fit go to further blocks below.

    `corner` stands above the row names, and `title` above the column names.
    """
    stub = padded([corner, *_labels(row_names)], right=False)
    room = current().width - display_width(stub[0])
    blocks, used = [[stub]], 0
    for name, cells in zip(_labels(column_names), columns):
        column = padded([name, *cells], right)
        width = display_width(column[0]) + gap
        if used and used + width >= room:
            blocks.append([stub])
            used = 0
        blocks[-1].append(column)
        used += width
    space = " " * gap
    top = "" if title is None else f"{' ' * display_width(stub[0])}{title}\n"
    return "".join(top + "".join([space.join(row) + "\n" for row in zip(*b)]) for b in blocks)


def _labels(names: Iterable[object]) -> list[str]:
    return all_escaped(list(map(str, names)))
