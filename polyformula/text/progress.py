"""A progress bar for work that turns out to be long."""

import sys
from collections.abc import Iterable, Iterator, Sized
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

PATIENCE_SECONDS = 2.0


def progress(iterable: Iterable[Item], label: str) -> Iterator[Item]:
    """Yield the items. After two seconds, show a bar if there is a terminal or a notebook."""
    items = iter(iterable)
    deadline = monotonic() + PATIENCE_SECONDS
    for done, item in enumerate(items, 1):
        yield item
        if monotonic() >= deadline and _is_watched():
            # tqdm has a delay of its own, but importing it takes longer than most of our loops.
            from tqdm import tqdm

            total = len(iterable) if isinstance(iterable, Sized) else None
            with tqdm(items, desc=label, total=total, initial=done, leave=False) as bar:
                yield from bar


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
