"""What binomial and Poisson draws share: inversion for small means, rejection for large ones."""

from collections.abc import Callable

import numpy as np

from polyformula.functions.random.stream import BLOCK, STREAM


def draw_counts(
    small: np.ndarray,
    parameters: tuple[np.ndarray, ...],
    invert: Callable[..., np.ndarray],
    reject: Callable[..., int],
) -> np.ndarray:
    """One count for each element: `invert(u, *parameters)` where `small`, else by `reject`.

    Inversion uses exactly one uniform, so it waits until all of them are known and then runs on
    arrays. Rejection uses a number that depends on the parameters, so it goes draw by draw.
    """
    if small.all():
        return _inverted(STREAM.take(len(small)), parameters, invert)
    large = np.flatnonzero(~small)
    gaps = (np.diff(large, prepend=-1) - 1).tolist()
    set_aside, drawn = [], []
    with STREAM.one_by_one() as uniform:
        for gap, values in zip(gaps, zip(*(array[large].tolist() for array in parameters))):
            for _ in range(gap):
                set_aside.append(uniform())
            drawn.append(reject(uniform, *values))
    uniforms = np.append(set_aside, STREAM.take(len(small) - 1 - int(large[-1])))
    counts = np.empty(len(small), np.int64)
    counts[large] = drawn
    counts[small] = _inverted(uniforms, tuple(array[small] for array in parameters), invert)
    return counts


def is_constant(parameter: np.ndarray) -> bool:
    """Whether the parameter is one number, broadcast to every draw."""
    return parameter.strides == (0,)


def _inverted(
    uniforms: np.ndarray, parameters: tuple[np.ndarray, ...], invert: Callable[..., np.ndarray]
) -> np.ndarray:
    counts = np.empty(len(uniforms), np.int64)
    for start in range(0, len(uniforms), BLOCK):
        block = slice(start, start + BLOCK)
        # A constant is passed as one element, so that its probabilities are worked out once.
        values = (array[:1] if is_constant(array) else array[block] for array in parameters)
        counts[block] = invert(uniforms[block], *values)
    return counts
