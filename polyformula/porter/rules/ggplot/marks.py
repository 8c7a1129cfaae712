"""The kinds that the translator still asks of plots. No rule here reads one."""

from polyformula.porter.translation.kinds import LAYER, PLOT, UNKNOWN, frame

__all__ = ["LAYER", "PLOT", "X_AND_Y"]

X_AND_Y = frame(columns=dict.fromkeys("xy", UNKNOWN))
