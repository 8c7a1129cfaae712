"""What a value is: its length, names, dimensions and class."""

from polyformula.calls.arguments import ObjectLike
from polyformula.calls.function import Reach, r_function
from polyformula.values.indexing import length_of


@r_function("length", reach=Reach.SUMMARY)
def length(x: ObjectLike) -> int:
    """The number of elements; of a data frame, the number of columns."""
    return length_of(x)
