"""tidy, glance and augment ask only for the protocols, so they serve each kind of model."""

import numpy as np
import pytest

from polyformula import PolyformulaError, augment, confint, dataset, glance, r, tidy, vcovHC
from polyformula.interop.tibbles import broom_tidy

CARS, SLEEP = dataset("mtcars"), dataset("sleepstudy", package="lme4")
FITS = {
    "lm": lambda: r.lm("mpg ~ wt", data=CARS),
    "glm": lambda: r.glm("am ~ wt", family="binomial", data=CARS),
    "lmer": lambda: r.lmer("Reaction ~ Days + (1 | Subject)", data=SLEEP),
    "gls": lambda: r.gls("Reaction ~ Days", data=SLEEP),
}


@pytest.mark.parametrize("kind", FITS)
def test_each_model_gives_its_own_numbers(kind):
    fit = FITS[kind]()
    table = tidy(fit, conf_int=True)
    assert np.allclose(table["std.error"], np.sqrt(np.diag(r.vcov(fit))))
    assert (table["conf.low"] < table["estimate"]).all()
    assert glance(fit)["AIC"].item() == r.AIC(fit)
    assert len(augment(fit)) == glance(fit)["nobs"].item()


@pytest.mark.parametrize("kind", ["lm", "glm"])
def test_other_errors_reach_every_column(kind):
    fit = FITS[kind]()
    table = tidy(fit, conf_int=True, vcov="HC3")
    assert np.allclose(table["std.error"], np.sqrt(np.diag(vcovHC(fit))))
    assert np.allclose(table[["conf.low", "conf.high"]], confint(fit, vcov="HC3"))
    design = np.column_stack([np.ones(32), CARS["wt"]])
    variances = ((design @ np.asarray(vcovHC(fit))) * design).sum(axis=1)
    assert np.allclose(augment(fit, se_fit=True, vcov="HC3")[".se.fit"] ** 2, variances)


def test_a_port_does_not_guess_the_columns_of_broom_mixed():
    with pytest.raises(PolyformulaError, match="not ported"):
        broom_tidy(FITS["lmer"]())
