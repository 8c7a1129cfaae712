"""Standard normal draws by inversion, with Wichura's quantile function (AS 241, 1988).

scipy's ndtri is another approximation, whose last bits differ from R's. The standard library has
AS 241 for one number; the same on arrays is here.
"""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from scipy.special import xlogy

from polyformula.functions.random.stream import BLOCK, STREAM, as_uniforms

# One uniform has only 32 bits, so it gives the top 27 of a probability and a second the rest.
_TOP = 2.0**27
_quantile = NormalDist().inv_cdf

# Numerator and denominator, from the highest power down.
_CENTRE = (
    (2.5090809287301226727e3, 3.3430575583588128105e4, 6.7265770927008700853e4,
     4.5921953931549871457e4, 1.3731693765509461125e4, 1.9715909503065514427e3,
     1.3314166789178437745e2, 3.3871328727963666080e0),
    (5.2264952788528545610e3, 2.8729085735721942674e4, 3.9307895800092710610e4,
     2.1213794301586595867e4, 5.3941960214247511077e3, 6.8718700749205790830e2,
     4.2313330701600911252e1, 1.0),
)  # fmt: skip
_TAIL = (
    (7.7454501427834140764e-4, 2.2723844989269184583e-2, 2.4178072517745061177e-1,
     1.2704582524523683826e0, 3.6478483247632046050e0, 5.7694972214606914055e0,
     4.6303378461565452959e0, 1.4234371107496835773e0),
    (1.0507500716444168432e-9, 5.4759380849953449460e-4, 1.5198666563616457197e-2,
     1.4810397642748007459e-1, 6.8976733498510000455e-1, 1.6763848301838038494e0,
     2.0531916266377588219e0, 1.0),
)  # fmt: skip


def next_normal(uniform: Callable[[], float]) -> float:
    """One draw."""
    return _quantile((int(_TOP * uniform()) + uniform()) / _TOP)


def normals(count: int) -> np.ndarray:
    """`count` draws."""
    if count <= BLOCK:
        return STREAM.draws(_from_words, count, 2)
    draws = np.empty(count)
    for start in range(0, count, BLOCK):
        draws[start : start + BLOCK] = normals(min(BLOCK, count - start))
    return draws


def _from_words(words: np.ndarray) -> np.ndarray:
    uniforms = as_uniforms(words)
    return normals_from(uniforms[::2], uniforms[1::2])


def normals_from(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The draw that each pair of uniforms gives."""
    p = np.floor(first * _TOP)
    p += second
    p *= 1 / _TOP
    return _quantiles(p) if len(p) > 400 else np.fromiter(map(_quantile, p.tolist()), float, len(p))


def _quantiles(p: np.ndarray) -> np.ndarray:
    q = p - 0.5
    r = 0.180625 - q * q
    x = _polynomial(_CENTRE[0], r)
    x *= q
    x /= _polynomial(_CENTRE[1], r)

    tails = np.flatnonzero(np.abs(q) > 0.425)
    p = p[tails]
    # xlogy calls the C library's log, as R does; NumPy's own can differ in the last bit.
    r = np.sqrt(xlogy(-1.0, np.minimum(p, 1 - p)))
    shifted = r - 1.6
    x[tails] = np.copysign(
        _polynomial(_TAIL[0], shifted) / _polynomial(_TAIL[1], shifted), q[tails]
    )
    for far in np.flatnonzero(r > 5):
        x[tails[far]] = _quantile(p[far])
    return x


def _polynomial(coefficients: tuple[float, ...], x: np.ndarray) -> np.ndarray:
    # In place: np.polyval makes two new arrays for each coefficient.
    total = coefficients[0] * x
    for coefficient in coefficients[1:-1]:
        total += coefficient
        total *= x
    total += coefficients[-1]
    return total
