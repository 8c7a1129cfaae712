"""Plots on matplotlib, which loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING


class _OnFirstUse:
    def __getattr__(self, name: str) -> object:
        return getattr(import_module("polyformula.plots._mpl"), name)


if TYPE_CHECKING:
    from polyformula.plots import _mpl as mpl
else:
    mpl = _OnFirstUse()
