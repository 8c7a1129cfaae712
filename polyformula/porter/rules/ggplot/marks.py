"""The kinds that the translator still asks of plots. No rule here reads one."""

from polyformula.porter.translation.kinds import LAYER, PLOT, UNKNOWN, frame

__all__ = ["ANY_FRAME", "LAYER", "PLOT", "X_AND_Y"]

ANY_FRAME, X_AND_Y = frame(), frame(columns=dict.fromkeys("xy", UNKNOWN))
