"""`WithScores`: a model whose estimates make a sum over its rows zero, and so has sandwiches."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeAlias, get_args

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError, departs_from_r, suggestion, warn
from polyformula.models.arguments import ByName, Data
from polyformula.models.beside import cluster_keys
from polyformula.models.protocols.model import needs
from polyformula.models.protocols.parametric import Parametric
from polyformula.models.protocols.uncertainty import Uncertainty, signed_root
from polyformula.models.robust import cluster_meat, leverage_inflation
from polyformula.solver.rows import Floats

WhiteType: TypeAlias = Literal["HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5"]
_NAMES = {name.lower(): name for name in get_args(WhiteType)} | {"classical": "const"}


class WithScores(Parametric):
    """`root` is that of the bread. A row's score is its column of the basis times its residual."""

    @abstractmethod
    def score_blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Some rows, and their weighted gradients times `root`, columns by rows."""

    @property
    def score_residuals(self) -> Floats:
        return self.weighted_residuals

    def score_basis(self) -> Floats:
        return np.hstack([part for _, part in self.score_blocks()])

    @property
    def leverages(self) -> Floats:
        return np.concatenate([np.square(part).sum(axis=0) for _, part in self.score_blocks()])

    def chosen_uncertainty(self, choice: object) -> Uncertainty:
        if not isinstance(choice, str):
            return super().chosen_uncertainty(choice)
        if "~" in choice:
            return self.clustered(choice, Caller())
        if choice.lower() not in _NAMES:
            raise PolyformulaError(
                f'`vcov` must be "classical", "HC0" to "HC5", or a formula of clusters such as '
                f'"~ firm", not {choice!r}.{suggestion(choice, _NAMES.values())}'
            )
        return self.white(_NAMES[choice.lower()])

    def white(self, type: str) -> Uncertainty:
        """For unequal variances."""
        from statsmodels.stats.sandwich_covariance import S_white_simple

        self.check_residuals()
        if type == "const":
            return self.uncertainty_from_meat(np.eye(self.rank) * self.dispersion, "Classical")
        inflation: Any = self.observations / self.df_residual if type == "HC1" else 1.0
        if type not in ("HC", "HC0", "HC1"):
            hat = np.nan_to_num(self.leverages)
            if hat.max() > 1 - 1e-14:
                warn(
                    f"{type} covariances are undefined, since row "
                    f'{self.frame.labels[int(hat.argmax())]} has a hat value of 1. Use "HC1".'
                )
                return self.uncertainty_from_meat(np.full((self.rank,) * 2, np.nan), type)
            inflation = leverage_inflation(hat, self.rank / self.observations, type)
        residuals = self.score_residuals * np.sqrt(inflation)
        meat: Any = sum(
            S_white_simple((part * residuals[rows]).T) for rows, part in self.score_blocks()
        )
        return self.uncertainty_from_meat(meat, "HC0" if type == "HC" else type)

    def clustered(
        self,
        cluster: object,
        caller: Caller,
        type: str | None = None,
        cadjust: bool = True,
        multi0: bool = False,
        data: Data = None,
        env: ByName = None,
    ) -> Uncertainty:
        """By the rules of `vcovCL`."""
        self.check_residuals()
        by = cluster.strip("~ ") if isinstance(cluster, str) else getattr(cluster, "name", None)
        name = "Clustered" + f" by {by}" * bool(by) + f" ({type})" * bool(type)
        type = type or ("HC1" if getattr(self, "R_CLASS", ())[:1] == ("lm",) else "HC0")
        if type in ("HC2", "HC3") and not (
            self.frame.weights is None and self.family.is_least_squares
        ):
            departs_from_r("With weights or for a glm, clustered HC2 and HC3 are not sandwich's.")
        rows = self.counted
        keys = [key[rows] for key in cluster_keys(self, cluster, caller, data, env)]
        basis, residuals = self.score_basis()[:, rows], self.score_residuals[rows]
        meat = cluster_meat(basis, residuals, keys, type, cadjust, multi0)
        return self.uncertainty_from_meat(meat, name)

    def uncertainty_from_meat(self, meat: Floats, name: str) -> Uncertainty:
        part, negative = signed_root(meat)
        roots = self.root @ part, self.stable_root @ part
        return Uncertainty(*roots, 1.0, self.df_tests, name=name, negative=negative)

    def check_residuals(self) -> None:
        if not (self.df_residual and self.rank):
            raise PolyformulaError("Robust errors need coefficients, and more rows than those.")
        if self.frame.weightless:
            departs_from_r(
                "Rows of zero weight do not count in robust errors; sandwich counts them."
            )


FitWithScores: TypeAlias = Annotated[
    WithScores, needs(WithScores, "a model such as those from lm() and glm()")
]
