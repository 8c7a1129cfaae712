"""R's regression formulas, numbers and printed layout, in Python."""

from polyformula.base.correlation import cor
from polyformula.base.datasets.catalog import dataset
from polyformula.base.factors import cut, factor, gl, interaction, levels, ordered, relevel
from polyformula.base.files.r_data import load, readRDS
from polyformula.base.files.reading import read_csv
from polyformula.base.frames import data_frame, head, tail
from polyformula.base.random.distributions import rbinom, rexp, rlnorm, rnorm, rpois, runif
from polyformula.base.random.sampling import sample
from polyformula.base.random.stream import RNGkind, set_seed
from polyformula.base.smoothing import lowess
from polyformula.base.vectors import quantile, rep, seq
from polyformula.curves.cv_glm import cv_glm
from polyformula.curves.degree import select_degree
from polyformula.curves.equation import equation
from polyformula.curves.linest import linest
from polyformula.curves.normal_equations import normal_equations
from polyformula.curves.slopes import slopes
from polyformula.curves.subsets import all_subsets, eliminate
from polyformula.curves.turning import turning_points
from polyformula.errors import PolyformulaError, PolyformulaWarning
from polyformula.formula.bases import bs, ns, poly, polym, scale
from polyformula.formula.contrast_tables import (
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sum,
    contr_treatment,
    contrasts,
)
from polyformula.formula.missing import na_exclude, na_fail, na_omit
from polyformula.inference.aov import aov
from polyformula.inference.association import cor_test
from polyformula.inference.coefficient_tests import coeftest
from polyformula.inference.collinearity import alias, vif
from polyformula.inference.deletion import (
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    influence_measures,
    outlierTest,
)
from polyformula.inference.functional_form import boxcox, resettest
from polyformula.inference.heteroscedasticity import bptest, leveneTest, ncvTest
from polyformula.inference.hypotheses import linearHypothesis
from polyformula.inference.influence import cooks_distance, hatvalues, rstandard, rstudent
from polyformula.inference.means import t_test
from polyformula.inference.normality import shapiro_test
from polyformula.inference.partial_anova import Anova
from polyformula.inference.sandwiches import NeweyWest, vcovCL, vcovHC
from polyformula.inference.serial_correlation import bgtest, dwtest
from polyformula.inference.single_terms import add1, drop1
from polyformula.inference.stepwise import step
from polyformula.inference.tukey import TukeyHSD
from polyformula.interop.augment import augment
from polyformula.interop.model_table import model_table
from polyformula.interop.plotnine import lm_smoother
from polyformula.interop.tidy import glance, tidy
from polyformula.models.generalized.families import (
    Gamma,
    binomial,
    gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from polyformula.models.generalized.glm import confint_default, glm
from polyformula.models.generalized.scoring import glm_control
from polyformula.models.likelihood import AIC, BIC, extractAIC, logLik
from polyformula.models.linear.fit import lm
from polyformula.models.matrices import model_frame, model_matrix
from polyformula.models.nonlinear.fit import nls
from polyformula.models.nonlinear.search import nls_control
from polyformula.models.update import update
from polyformula.models.verbs import (
    anova,
    coef,
    coefficients,
    confint,
    deviance,
    df_residual,
    fitted,
    fitted_values,
    formula,
    nobs,
    predict,
    resid,
    residuals,
    sigma,
    summary,
    vcov,
)
from polyformula.options import options
from polyformula.plots.additions import abline, lines, points
from polyformula.plots.dispatch import plot
from polyformula.plots.fitted import plot_fit
from polyformula.plots.quantiles import qqline, qqnorm
from polyformula.text.printing import rprint

__all__ = [
    "AIC",
    "Anova",
    "BIC",
    "Gamma",
    "NeweyWest",
    "PolyformulaError",
    "PolyformulaWarning",
    "RNGkind",
    "TukeyHSD",
    "abline",
    "add1",
    "alias",
    "all_subsets",
    "anova",
    "aov",
    "augment",
    "bgtest",
    "binomial",
    "boxcox",
    "bptest",
    "bs",
    "coef",
    "coefficients",
    "coeftest",
    "confint",
    "confint_default",
    "contr_SAS",
    "contr_helmert",
    "contr_poly",
    "contr_sum",
    "contr_treatment",
    "contrasts",
    "cooks_distance",
    "cor",
    "cor_test",
    "covratio",
    "cut",
    "cv_glm",
    "data_frame",
    "dataset",
    "deviance",
    "df_residual",
    "dfbeta",
    "dfbetas",
    "dffits",
    "drop1",
    "dwtest",
    "eliminate",
    "equation",
    "extractAIC",
    "factor",
    "fitted",
    "fitted_values",
    "formula",
    "gaussian",
    "gl",
    "glance",
    "glm",
    "glm_control",
    "hatvalues",
    "head",
    "influence_measures",
    "interaction",
    "levels",
    "leveneTest",
    "linearHypothesis",
    "lines",
    "linest",
    "lm",
    "lm_smoother",
    "load",
    "logLik",
    "lowess",
    "model_frame",
    "model_matrix",
    "model_table",
    "na_exclude",
    "na_fail",
    "na_omit",
    "ncvTest",
    "nls",
    "nls_control",
    "nobs",
    "normal_equations",
    "ns",
    "options",
    "ordered",
    "outlierTest",
    "plot",
    "plot_fit",
    "points",
    "poisson",
    "poly",
    "polym",
    "predict",
    "qqline",
    "qqnorm",
    "quantile",
    "quasibinomial",
    "quasipoisson",
    "rbinom",
    "readRDS",
    "read_csv",
    "relevel",
    "rep",
    "resettest",
    "resid",
    "residuals",
    "rexp",
    "rlnorm",
    "rnorm",
    "rpois",
    "rprint",
    "rstandard",
    "rstudent",
    "runif",
    "sample",
    "scale",
    "select_degree",
    "seq",
    "set_seed",
    "shapiro_test",
    "sigma",
    "slopes",
    "step",
    "summary",
    "t_test",
    "tail",
    "tidy",
    "turning_points",
    "update",
    "vcov",
    "vcovCL",
    "vcovHC",
    "vif",
]
