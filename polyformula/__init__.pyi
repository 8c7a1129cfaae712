# The public names. Each loads on first use.
from . import r as r
from .curves.by_hand import linest, normal_equations
from .curves.cv_glm import cv_glm
from .curves.degree import select_degree
from .curves.equation import equation
from .curves.regsubsets import regsubsets
from .curves.slopes import avg_slopes, slopes
from .curves.subsets import all_subsets, eliminate
from .curves.turning import turning_points
from .data.datasets.catalog import dataset
from .data.files.r_data import load, readRDS
from .data.files.reading import read_csv
from .errors import PolyformulaError, PolyformulaWarning, RError
from .functions.bases.polynomials import poly, polym
from .functions.bases.scaling import scale
from .functions.bases.splines import bs, ns
from .functions.factors.contrasts import (
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sum,
    contr_treatment,
    contrasts,
)
from .functions.factors.crossing import interaction
from .functions.factors.intervals import cut
from .functions.factors.levels import factor, gl, levels, ordered, relevel
from .functions.frames.ends import head, tail
from .functions.frames.making import data_frame, expand_grid
from .functions.frames.missing import na_exclude, na_fail, na_omit
from .functions.random.distributions import rbinom, rexp, rlnorm, rnorm, rpois, runif
from .functions.random.multivariate import mvrnorm
from .functions.random.sampling import sample
from .functions.random.stream import RNGkind, set_seed
from .functions.statistics.correlation import cor
from .functions.statistics.quantiles import quantile
from .functions.statistics.smoothing import lowess
from .functions.text.output import rprint
from .functions.vectors.sequences import rep, seq
from .inference.assumptions.functional_form import resettest
from .inference.assumptions.heteroscedasticity import bptest, leveneTest, ncvTest
from .inference.assumptions.serial_correlation import bgtest, durbinWatsonTest, dwtest
from .inference.coefficients.autocorrelation import NeweyWest
from .inference.coefficients.coeftest import coefci, coeftest
from .inference.coefficients.delta_method import deltaMethod
from .inference.coefficients.dummies import dummy_coef
from .inference.coefficients.hypotheses import linearHypothesis, matchCoefs
from .inference.coefficients.nested import lrtest, waldtest
from .inference.coefficients.sandwiches import hccm, sandwich, vcovCL, vcovHC
from .inference.diagnostics.collinearity import alias, vif
from .inference.diagnostics.deletion import (
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    influence,
    influence_measures,
    lm_influence,
    outlierTest,
)
from .inference.diagnostics.influence import cooks_distance, hatvalues, rstandard, rstudent, studres
from .inference.means.letters import cld
from .inference.means.term_tests import joint_tests
from .inference.means.verbs import contrast, emmeans, emtrends, lsmeans
from .inference.panels import pFtest, phtest
from .inference.resampling.bootstrap import boot
from .inference.resampling.intervals import boot_ci
from .inference.resampling.simulation import simulate
from .inference.samples.association import cor_test
from .inference.samples.counts import chisq_test
from .inference.samples.fisher import fisher_test
from .inference.samples.groups import bartlett_test, kruskal_test, oneway_test, pairwise_t_test
from .inference.samples.means import shapiro_test, t_test, var_test
from .inference.samples.p_adjust import p_adjust
from .inference.samples.proportions import prop_test
from .inference.samples.ranks import ks_test, wilcox_test
from .inference.selection.single_terms import add1, drop1
from .inference.selection.stepwise import step, stepAIC
from .inference.variance.aov import aov, manova, summary_aov, summary_lm
from .inference.variance.model_tables import model_tables
from .inference.variance.partial_anova import Anova, Manova
from .inference.variance.tukey import TukeyHSD
from .interop.augment import augment
from .interop.plotnine import lm_smoother
from .interop.tables.etable import etable
from .interop.tables.frames import kable, xtable
from .interop.tables.model_table import model_table
from .interop.tables.stargazer import stargazer
from .interop.tidy import glance, tidy
from .models.additive.gam import gam
from .models.additive.smooth_spline import smooth_spline
from .models.families.family import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasi,
    quasibinomial,
    quasipoisson,
)
from .models.generalized.glm import glm
from .models.generalized.negative_binomial import glm_nb
from .models.generalized.scoring import glm_control
from .models.gls.structures import (
    corAR1,
    corCAR1,
    corCompSymm,
    varExp,
    varFixed,
    varIdent,
    varPower,
)
from .models.gls.verbs import gls, intervals, lme
from .models.likelihood import AIC, BIC, extractAIC, logLik
from .models.linear.fit import lm
from .models.matrices import model_frame, model_matrix
from .models.mixed.generalized import glmer
from .models.mixed.linear import lmer
from .models.mixed.verbs import (
    KRmodcomp,
    VarCorr,
    fixef,
    isSingular,
    lmerControl,
    ngrps,
    ranef,
    ranova,
)
from .models.nonlinear.fit import nls
from .models.nonlinear.gauss_newton import nls_control
from .models.nonlinear.self_starting import SSasymp, SSfpl, SSgompertz, SSlogis, SSmicmen
from .models.panel.design_based import iv_robust, lm_robust
from .models.panel.feols import feols
from .models.panel.ivreg import ivreg
from .models.panel.plm import plm
from .models.shrinkage.components import MSEP, RMSEP, pcr, plsr
from .models.shrinkage.cross_validation import cv_glmnet
from .models.shrinkage.glmnet import glmnet
from .models.smooth.loess import loess, loess_control
from .models.update import update
from .models.verbs import (
    anova,
    coef,
    coefficients,
    confint,
    confint_default,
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
from .options import options
from .plots.additions.legend import legend
from .plots.additions.series import abline, lines, matlines, points
from .plots.charts.bars import barplot
from .plots.charts.boxes import boxplot
from .plots.charts.conditioned import coplot
from .plots.charts.curves import curve
from .plots.charts.histogram import hist
from .plots.charts.means import dotplot, emmip, interaction_plot
from .plots.charts.pairs import pairs
from .plots.charts.quantiles import qqline, qqnorm
from .plots.diagnostics.box_cox import boxcox
from .plots.diagnostics.car_plots import influencePlot, qqPlot
from .plots.diagnostics.choices import validationplot
from .plots.diagnostics.terms import avPlots, crPlots, residualPlots, termplot
from .plots.dispatch import plot
from .plots.fitted.curves import plot_fit
from .plots.par import par
from .porter.porting import port

__all__ = [
    "AIC", "Anova", "BIC", "Gamma", "KRmodcomp", "MSEP", "Manova", "NeweyWest", "PolyformulaError",
    "PolyformulaWarning", "RError", "RMSEP", "RNGkind", "SSasymp", "SSfpl", "SSgompertz", "SSlogis",
    "SSmicmen", "TukeyHSD", "VarCorr", "abline", "add1", "alias", "all_subsets", "anova", "aov",
    "augment", "avPlots", "avg_slopes", "barplot", "bartlett_test", "bgtest", "binomial", "boot",
    "boot_ci", "boxcox", "boxplot", "bptest", "bs", "chisq_test", "cld", "coef", "coefci",
    "coefficients", "coeftest", "confint", "confint_default", "contr_SAS", "contr_helmert",
    "contr_poly", "contr_sum", "contr_treatment", "contrast", "contrasts", "cooks_distance",
    "coplot", "cor", "corAR1", "corCAR1", "corCompSymm", "cor_test", "covratio", "crPlots", "curve",
    "cut", "cv_glm", "cv_glmnet", "data_frame", "dataset", "deltaMethod", "deviance", "df_residual",
    "dfbeta", "dfbetas", "dffits", "dotplot", "drop1", "dummy_coef", "durbinWatsonTest", "dwtest",
    "eliminate", "emmeans", "emmip", "emtrends", "equation", "etable", "expand_grid", "extractAIC",
    "factor", "feols", "fisher_test", "fitted", "fitted_values", "fixef", "formula", "gam",
    "gaussian", "gl", "glance", "glm", "glm_control", "glm_nb", "glmer", "glmnet", "gls",
    "hatvalues", "hccm", "head", "hist", "influence", "influencePlot", "influence_measures",
    "interaction", "interaction_plot", "intervals", "inverse_gaussian", "isSingular", "iv_robust",
    "ivreg", "joint_tests", "kable", "kruskal_test", "ks_test", "legend", "levels", "leveneTest",
    "linearHypothesis", "lines", "linest", "lm", "lm_influence", "lm_robust", "lm_smoother", "lme",
    "lmer", "lmerControl", "load", "loess", "loess_control", "logLik", "lowess", "lrtest",
    "lsmeans", "manova", "matchCoefs", "matlines", "model_frame", "model_matrix", "model_table",
    "model_tables", "mvrnorm", "na_exclude", "na_fail", "na_omit", "ncvTest", "ngrps", "nls",
    "nls_control", "nobs", "normal_equations", "ns", "oneway_test", "options", "ordered",
    "outlierTest", "pFtest", "p_adjust", "pairs", "pairwise_t_test", "par", "pcr", "phtest", "plm",
    "plot", "plot_fit", "plsr", "points", "poisson", "poly", "polym", "port", "predict",
    "prop_test", "qqPlot", "qqline", "qqnorm", "quantile", "quasi", "quasibinomial", "quasipoisson",
    "ranef", "ranova", "rbinom", "readRDS", "read_csv", "regsubsets", "relevel", "rep", "resettest",
    "resid", "residualPlots", "residuals", "rexp", "rlnorm", "rnorm", "rpois", "rprint",
    "rstandard", "rstudent", "runif", "sample", "sandwich", "scale", "select_degree", "seq",
    "set_seed", "shapiro_test", "sigma", "simulate", "slopes", "smooth_spline", "stargazer", "step",
    "stepAIC", "studres", "summary", "summary_aov", "summary_lm", "t_test", "tail", "termplot",
    "tidy", "turning_points", "update", "validationplot", "varExp", "varFixed", "varIdent",
    "varPower", "var_test", "vcov", "vcovCL", "vcovHC", "vif", "waldtest", "wilcox_test", "xtable",
]  # fmt: skip
