"""Each argument of each function of models, given each plausible mistake, is used or refused."""

import inspect

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import polyformula
from polyformula import *

D = dataset("mtcars").head(16)[["mpg", "wt", "hp", "am"]].assign(g=factor(list("abcd") * 4))
LINE, FIT = lm("mpg ~ wt", D), lm("mpg ~ wt + g", D)
GLM, NLS = glm("hp ~ wt", poisson, D), nls("mpg ~ a * wt^b", D, {"a": 40, "b": -1})
BOTH, STRATA = lm("cbind(mpg, hp) ~ wt", D), aov("mpg ~ wt + Error(g)", D)
MEANS = emmeans(FIT, "g")
MIXED = lmer("hp ~ wt + (1 | g)", D)
PANEL, SCORES = D.assign(t=np.arange(16) // 4), pcr("mpg ~ wt + hp", data=D)
WITHIN, RANDOM, POOLED = (
    plm("hp ~ wt", PANEL, model=x, index=["g", "t"]) for x in ("within", "random", "pooling")
)
WRONG = [
    *(None, True, -1, 0, 2.5, np.nan, 1e300, "wt", "~ wt", "mpg ~ 1", [], ["wt", 2], [1, 2], {}),
    *({"wt": "a"}, {1: [2]}, np.ones((2, 2)), D, D["wt"], D["g"], D.head(0), vcovHC),
    *(FIT, GLM, NLS, BOTH, STRATA, MEANS, summary(FIT), anova(FIT), pd.NA),
]
FORMULA, TWO = ("mpg ~ wt", D), (D["mpg"], D["g"])


def mean_rows(data, rows=0, **others):
    return np.mean(rows)


# The arguments of a call that works. Any other function takes just FIT.
CALLS = {
    **dict.fromkeys(["lm", "aov", "model_frame", "model_matrix", "alias"], FORMULA),
    **dict.fromkeys(["bartlett_test", "kruskal_test", "leveneTest", "pairwise_t_test"], TWO),
    **dict.fromkeys(["t_test", "cor_test", "linest"], (D["mpg"], D["wt"])),
    **dict.fromkeys(["anova", "lrtest", "waldtest", "AIC"], (LINE, FIT)),
    **dict.fromkeys(["gaussian", "binomial", "poisson", "Gamma", "glm_control", "nls_control"], ()),
    **dict.fromkeys(["quasibinomial", "quasipoisson", "quasi", "lm_smoother"], ()),
    "glm": ("hp ~ wt", poisson, D),
    "nls": ("mpg ~ a * wt", D, {"a": 1}),
    "select_degree": (*FORMULA, 2, 4),
    "loess": FORMULA,
    "loess_control": (),
    **dict.fromkeys(["var_test", "wilcox_test", "ks_test"], (D["mpg"], D["wt"])),
    **dict.fromkeys(["SSlogis", "SSasymp", "SSgompertz"], ([1, 2, 3], 1, 2, 3)),
    "SSfpl": ([1, 2, 3], 1, 2, 3, 4),
    "SSmicmen": ([1, 2, 3], 1, 2),
    "inverse_gaussian": (),
    "glm_nb": ("hp ~ wt", D),
    "oneway_test": ("mpg ~ g", D),
    "chisq_test": (D["am"], D["g"]),
    "p_adjust": ([0.01, 0.2],),
    "deltaMethod": (FIT, "1 / wt"),
    "durbinWatsonTest": (FIT, 1, True, 10),
    "boot": (D, mean_rows, 20),
    "boot_ci": (boot(D, mean_rows, 20),),
    "shapiro_test": (D["mpg"],),
    "add1": (LINE, "~ . + hp"),
    "linearHypothesis": (FIT, "wt"),
    "cv_glm": (D, GLM, None, 2),
    **dict.fromkeys(["TukeyHSD", "model_tables"], (aov("mpg ~ g", D),)),
    **dict.fromkeys(["emmeans", "lsmeans"], (FIT, "g")),
    "emtrends": (FIT, "g", "wt"),
    "contrast": (MEANS, "pairwise"),
    "manova": ("cbind(mpg, hp) ~ g", D),
    "cld": (MEANS,),
    **dict.fromkeys(["lmerControl", "glmerControl"], ()),
    "matchCoefs": (FIT, "g"),
    "fisher_test": (D["am"], D["g"]),
    "prop_test": (3, 10),
    **dict.fromkeys(["corAR1", "corCAR1", "corCompSymm", "varIdent", "varPower", "varExp"], ()),
    "varFixed": ("~ wt",),
    **dict.fromkeys(["VarCorr", "isSingular", "ngrps", "ranova", "fixef", "ranef"], (MIXED,)),
    "KRmodcomp": (MIXED, lmer("hp ~ (1 | g)", D)),
    "intervals": (gls(*FORMULA),),
    "lmer": ("hp ~ wt + (1 | g)", D),
    "lme": ("hp ~ wt", D, "~ 1 | g"),
    **dict.fromkeys(["gls", "lm_robust"], FORMULA),
    **dict.fromkeys(["ivreg", "iv_robust"], ("mpg ~ wt | hp", D)),
    "feols": ("mpg ~ wt | g", D),
    "etable": (feols(*FORMULA),),
    "plm": ("hp ~ wt", PANEL[["g", "t", "hp", "wt"]]),
    "phtest": (WITHIN, RANDOM),
    "pFtest": (WITHIN, POOLED),
    **dict.fromkeys(["glmnet", "regsubsets"], (D[["wt", "hp"]], D["mpg"])),
    **dict.fromkeys(["pcr", "plsr"], ("mpg ~ wt + hp", 2, D)),
    **dict.fromkeys(["MSEP", "RMSEP"], (SCORES,)),
    "gam": ("mpg ~ s(wt, 2)", None, D),
    "smooth_spline": (D["wt"], D["mpg"]),
}
SMOOTH = loess(*FORMULA)
METHODS = [(fit, name) for fit in (FIT, GLM, NLS) for name in ("predict", "summary", "confint")]
METHODS += [(SMOOTH, "predict")]
FUNCTIONS = [
    pytest.param(function, CALLS.get(name, (FIT,)), id=name)
    for name in polyformula.__all__
    if (function := getattr(polyformula, name)).__module__.split(".")[1]
    in ("models", "inference", "curves", "interop")
    and name not in ("cv_glmnet", "glmer")  # slow, and with the arguments of glmnet and lmer
]
FUNCTIONS += [pytest.param(getattr(fit, name), (), id=name) for fit, name in METHODS]
FUNCTIONS += [pytest.param(fit.anova, (fit,), id="anova") for fit in (FIT, GLM, NLS, SMOOTH)]


def wrong_calls(function, arguments, values):
    parameters = inspect.signature(function).parameters.values()
    named = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    has_dots = any(p.kind == p.VAR_POSITIONAL for p in parameters)
    for value in values:
        for place in range(len(arguments) + has_dots):
            yield (*arguments[:place], value, *arguments[place + 1 :]), {}
        for name in [*named[0 if has_dots else len(arguments) :], "misspelt"]:
            yield arguments, {name: value}


def leaks(function, arguments, values=WRONG):
    for given, named in wrong_calls(function, arguments, values):
        try:
            str(function(*given, **named))
        except PolyformulaError:
            pass
        except Exception as error:
            yield f"{[type(x).__name__ for x in given]} {str(named)[:60]}: {error!r}"


@pytest.mark.filterwarnings("ignore::polyformula.PolyformulaWarning", "error::RuntimeWarning")
@pytest.mark.parametrize(("function", "arguments"), FUNCTIONS)
def test_no_raw_error_leaks(function, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # some write files
    function(*arguments)
    assert not (found := list(leaks(function, arguments))), "\n".join(found)


@pytest.mark.filterwarnings("ignore")
def test_no_raw_error_leaks_from_plot_fit():
    found = list(leaks(plot_fit, (LINE,), [2.5, "hp", ["wt", 2], {1: [2]}, D["wt"], GLM, pd.NA]))
    plt.close("all")
    assert not found
