"""Log odds and back, under the names that boot, faraway and arm give them."""

from polyformula.calls.arguments import ArrayLike
from polyformula.calls.function import Reach, r_function
from polyformula.calls.registry import required_function
from polyformula.values.kinds import Value


# The logit of car and that of faraway treat 0 and 1 otherwise, so the bare name is not defined.
@r_function("boot::logit", package="boot", reach=Reach.ROW)
def logit(p: ArrayLike) -> Value:
    """As `qlogis`."""
    return required_function("qlogis").body(p)


@r_function("inv.logit", "ilogit", "invlogit", package="boot", reach=Reach.ROW)
def inv_logit(x: ArrayLike) -> Value:
    """As `plogis`."""
    return required_function("plogis").body(x)
