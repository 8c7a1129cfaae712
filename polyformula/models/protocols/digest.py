"""A table that was made from a fit, and that still answers for its size and its likelihood."""

from polyformula.models.protocols.fitted import with_likelihood
from polyformula.models.protocols.parametric import Parametric


class Digest:
    fit: Parametric
    df_residual: float

    @property
    def observations(self) -> int:
        return self.fit.observations

    @property
    def bic_count(self) -> int:
        return with_likelihood(self.fit, "object").bic_count

    def log_likelihood(self) -> tuple[float, int]:
        return with_likelihood(self.fit, "object").log_likelihood()
