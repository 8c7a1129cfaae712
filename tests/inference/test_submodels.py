from itertools import combinations

import pytest

from polyformula import dataset, lm
from polyformula.design.terms.rewrite import with_terms
from polyformula.inference.selection.submodels import Submodels
from polyformula.models.update import refit


@pytest.mark.parametrize(
    "formula",
    [
        "mpg ~ I(hp^3) + hp + I(hp^2) + wt + I(2 * wt)",
        "mpg ~ 0 + factor(cyl) + factor(am) + wt + offset(drat)",
        "mpg ~ factor(cyl) * factor(am) + wt * factor(am)",
    ],
)
def test_every_subset_fits_as_its_own_fit(formula):
    fit = lm(formula, data=dataset("mtcars"), weights="carb - 1")
    parts, terms = Submodels(fit), range(len(fit.terms.labels))
    for size in range(len(terms) + 1):
        for chosen in combinations(terms, size):
            variables = [[fit.terms.variables[k] for k in fit.terms.terms[x]] for x in chosen]
            own = refit(fit, with_terms(fit.terms, variables))
            assert parts.misfit(chosen) == pytest.approx((own.deviance, own.rank))


def test_a_subset_keeps_the_rows_of_the_whole_fit():
    air = dataset("airquality")
    fit = lm("Ozone ~ 0 + factor(Month) + I(Day > 9) + Solar.R", data=air)
    own = lm("Ozone ~ 0 + I(Day > 9)", data=air.dropna())
    assert Submodels(fit).misfit([1]) == pytest.approx((own.deviance, own.rank))
