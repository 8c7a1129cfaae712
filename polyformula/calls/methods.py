"""Methods of base R's functions for one kind of result, which are defined beside that kind."""

from collections.abc import Callable
from typing import Any, TypeVar

Method = TypeVar("Method", bound=Callable[..., Any])


def method_of(generic: Any, kind: type | tuple[type, ...]) -> Callable[[Method], Method]:
    """The R function hands its bare arguments to this method, if the first is of that kind."""

    def register(method: Method) -> Method:
        generic.definition.methods[kind] = method
        return method

    return register
