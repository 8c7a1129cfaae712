"""car's `influencePlot`: residuals, leverages and Cook's distances in one picture."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from polyformula.calls.effects import CHART, Effect
from polyformula.calls.function import r_function
from polyformula.inference.diagnostics.influence import cooks_distance, hatvalues, rstudent
from polyformula.models.arguments import ByName, Positive
from polyformula.models.protocols.factorised import FactorisedFit
from polyformula.plots.canvas import panel
from polyformula.plots.diagnostics.terms import label_count
from polyformula.plots.marks import draw_points, label_points
from polyformula.plots.style import read_style
from polyformula.values.labels import labels_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@r_function(
    "influencePlot", package="car", effects=Effect.STARTS_PLOT, effects_with={("id", False): CHART}
)
def influencePlot(
    model: FactorisedFit,
    scale: Positive = 10,
    *,
    id: bool | ByName = True,
    ax: "Axes | None" = None,
    **graphical: Any,
) -> pd.DataFrame | None:
    """Studentized residuals against hat values, in circles whose areas are Cook's distances.

    It labels and returns the rows that are most extreme by any of the three.

    Parameters
    ----------
    scale
        The size of the largest circle.
    id
        False for no labels, or {"n": 3} for other than two by each measure.
    """
    measures = {"StudRes": rstudent, "Hat": hatvalues, "CookD": cooks_distance}
    table = pd.DataFrame({name: measure(model) for name, measure in measures.items()}).dropna()
    y, x, distances = values = table.to_numpy().T
    far = np.unique(np.argsort(-np.abs(values), kind="stable")[:, : label_count(id)])
    sizes = scale * np.sqrt(distances / distances.max(initial=np.finfo(float).tiny))
    style = read_style({"cex": sizes} | graphical, "influencePlot")
    with panel(ax, style.defaults(xlab="Hat-Values", ylab="Studentized Residuals")) as ax:
        draw_points(ax, x, y, style)
        ax.margins(0.1)
        ax.autoscale_view()
        ax.autoscale(False)
        for height in (-2, 0, 2):
            ax.axhline(height, color="black", linestyle="--", linewidth=0.75)
        for times in (2, 3):
            ax.axvline(times * x.mean(), color="black", linestyle="--", linewidth=0.75)
        label_points(ax, x[far], y[far], labels_of(table.index[far]))
    return table.iloc[far] if len(far) else None
