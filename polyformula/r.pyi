# Written by `python -m tests.tools.manual`.
from polyformula.curves.cv_glm import cv_glm as cv_glm
from polyformula.curves.degree import select_degree as select_degree
from polyformula.curves.equation import equation as equation
from polyformula.curves.linest import linest as linest
from polyformula.curves.normal_equations import normal_equations as normal_equations
from polyformula.curves.slopes import slopes as slopes
from polyformula.curves.subsets import all_subsets as all_subsets
from polyformula.curves.subsets import eliminate as eliminate
from polyformula.curves.turning import turning_points as turning_points
from polyformula.data.datasets.catalog import dataset as dataset
from polyformula.functions.bases.polynomials import poly as poly
from polyformula.functions.bases.polynomials import poly as polym
from polyformula.functions.bases.scaling import scale as scale
from polyformula.functions.bases.splines import bs as bs
from polyformula.functions.bases.splines import ns as ns
from polyformula.functions.factors.contrasts import C as C
from polyformula.functions.factors.contrasts import contr_SAS as contr_SAS
from polyformula.functions.factors.contrasts import contr_helmert as contr_helmert
from polyformula.functions.factors.contrasts import contr_poly as contr_poly
from polyformula.functions.factors.contrasts import contr_sum as contr_sum
from polyformula.functions.factors.contrasts import contr_treatment as contr_treatment
from polyformula.functions.factors.contrasts import contrasts as contrasts
from polyformula.functions.factors.contrasts import set_contrasts as set_contrasts
from polyformula.functions.factors.crossing import interaction as interaction
from polyformula.functions.factors.intervals import cut as cut
from polyformula.functions.factors.intervals import findInterval as findInterval
from polyformula.functions.factors.levels import addNA as addNA
from polyformula.functions.factors.levels import as_factor_ as as_factor
from polyformula.functions.factors.levels import as_ordered as as_ordered
from polyformula.functions.factors.levels import droplevels as droplevels
from polyformula.functions.factors.levels import factor as factor
from polyformula.functions.factors.levels import gl as gl
from polyformula.functions.factors.levels import levels as levels
from polyformula.functions.factors.levels import nlevels as nlevels
from polyformula.functions.factors.levels import ordered as ordered
from polyformula.functions.factors.levels import relevel as relevel
from polyformula.functions.frames.making import data_frame as data_frame
from polyformula.functions.frames.making import expand_grid as expand_grid
from polyformula.functions.frames.making import head as head
from polyformula.functions.frames.making import tail as tail
from polyformula.functions.frames.missing import complete_cases as complete_cases
from polyformula.functions.frames.missing import na_exclude as na_exclude
from polyformula.functions.frames.missing import na_fail as na_fail
from polyformula.functions.frames.missing import na_omit as na_omit
from polyformula.functions.matrices.shapes import as_matrix as as_matrix
from polyformula.functions.matrices.shapes import colMeans as colMeans
from polyformula.functions.matrices.shapes import colSums as colSums
from polyformula.functions.matrices.shapes import matrix as matrix
from polyformula.functions.matrices.shapes import rowMeans as rowMeans
from polyformula.functions.matrices.shapes import rowSums as rowSums
from polyformula.functions.numbers.arithmetic import as_is as I
from polyformula.functions.numbers.arithmetic import offset as offset
from polyformula.functions.numbers.distributions import dlogis as dlogis
from polyformula.functions.numbers.distributions import dnorm as dnorm
from polyformula.functions.numbers.distributions import plogis as plogis
from polyformula.functions.numbers.distributions import pnorm as pnorm
from polyformula.functions.numbers.distributions import qlogis as qlogis
from polyformula.functions.numbers.distributions import qnorm as qnorm
from polyformula.functions.numbers.logic import all_ as all
from polyformula.functions.numbers.logic import any_ as any
from polyformula.functions.numbers.logic import ifelse as ifelse
from polyformula.functions.numbers.logic import is_element as is_element
from polyformula.functions.numbers.logic import is_finite as is_finite
from polyformula.functions.numbers.logic import is_na as is_na
from polyformula.functions.numbers.logic import pmax as pmax
from polyformula.functions.numbers.logic import pmin as pmin
from polyformula.functions.numbers.logic import xor as xor
from polyformula.functions.numbers.mathematics import abs_ as abs
from polyformula.functions.numbers.mathematics import acos as acos
from polyformula.functions.numbers.mathematics import acosh as acosh
from polyformula.functions.numbers.mathematics import asin as asin
from polyformula.functions.numbers.mathematics import asinh as asinh
from polyformula.functions.numbers.mathematics import atan as atan
from polyformula.functions.numbers.mathematics import atan2 as atan2
from polyformula.functions.numbers.mathematics import atanh as atanh
from polyformula.functions.numbers.mathematics import ceiling as ceiling
from polyformula.functions.numbers.mathematics import cos as cos
from polyformula.functions.numbers.mathematics import cosh as cosh
from polyformula.functions.numbers.mathematics import cospi as cospi
from polyformula.functions.numbers.mathematics import cummax as cummax
from polyformula.functions.numbers.mathematics import cummin as cummin
from polyformula.functions.numbers.mathematics import cumprod as cumprod
from polyformula.functions.numbers.mathematics import cumsum as cumsum
from polyformula.functions.numbers.mathematics import diff as diff
from polyformula.functions.numbers.mathematics import digamma as digamma
from polyformula.functions.numbers.mathematics import exp as exp
from polyformula.functions.numbers.mathematics import expm1 as expm1
from polyformula.functions.numbers.mathematics import factorial as factorial
from polyformula.functions.numbers.mathematics import floor as floor
from polyformula.functions.numbers.mathematics import gamma as gamma
from polyformula.functions.numbers.mathematics import lag as lag
from polyformula.functions.numbers.mathematics import lfactorial as lfactorial
from polyformula.functions.numbers.mathematics import lgamma as lgamma
from polyformula.functions.numbers.mathematics import log as log
from polyformula.functions.numbers.mathematics import log10 as log10
from polyformula.functions.numbers.mathematics import log1p as log1p
from polyformula.functions.numbers.mathematics import log2 as log2
from polyformula.functions.numbers.mathematics import round_ as round
from polyformula.functions.numbers.mathematics import sign as sign
from polyformula.functions.numbers.mathematics import signif as signif
from polyformula.functions.numbers.mathematics import sin as sin
from polyformula.functions.numbers.mathematics import sinh as sinh
from polyformula.functions.numbers.mathematics import sinpi as sinpi
from polyformula.functions.numbers.mathematics import sqrt as sqrt
from polyformula.functions.numbers.mathematics import tan as tan
from polyformula.functions.numbers.mathematics import tanh as tanh
from polyformula.functions.numbers.mathematics import trunc as trunc
from polyformula.functions.random.distributions import rbinom as rbinom
from polyformula.functions.random.distributions import rexp as rexp
from polyformula.functions.random.distributions import rlnorm as rlnorm
from polyformula.functions.random.distributions import rnorm as rnorm
from polyformula.functions.random.distributions import rpois as rpois
from polyformula.functions.random.distributions import runif as runif
from polyformula.functions.random.sampling import sample as sample
from polyformula.functions.random.stream import RNGkind as RNGkind
from polyformula.functions.random.stream import set_seed as set_seed
from polyformula.functions.statistics.correlation import cor as cor
from polyformula.functions.statistics.correlation import cov as cov
from polyformula.functions.statistics.correlation import sd as sd
from polyformula.functions.statistics.correlation import var as var
from polyformula.functions.statistics.quantiles import IQR as IQR
from polyformula.functions.statistics.quantiles import mad as mad
from polyformula.functions.statistics.quantiles import median as median
from polyformula.functions.statistics.quantiles import quantile as quantile
from polyformula.functions.statistics.smoothing import lowess as lowess
from polyformula.functions.statistics.summaries import max_ as max
from polyformula.functions.statistics.summaries import mean as mean
from polyformula.functions.statistics.summaries import min_ as min
from polyformula.functions.statistics.summaries import prod as prod
from polyformula.functions.statistics.summaries import range_ as range
from polyformula.functions.statistics.summaries import sum_ as sum
from polyformula.functions.statistics.summaries import weighted_mean as weighted_mean
from polyformula.functions.text.formats import format_ as format
from polyformula.functions.text.formats import sprintf as sprintf
from polyformula.functions.text.output import rprint as print
from polyformula.functions.text.output import rprint as rprint
from polyformula.functions.text.strings import nchar as nchar
from polyformula.functions.text.strings import paste as paste
from polyformula.functions.text.strings import paste0 as paste0
from polyformula.functions.text.strings import substr as substr
from polyformula.functions.text.strings import tolower as tolower
from polyformula.functions.text.strings import toupper as toupper
from polyformula.functions.vectors.attributes import length as length
from polyformula.functions.frames.binding import c as c
from polyformula.functions.frames.binding import cbind as cbind
from polyformula.functions.vectors.dates import as_Date as as_Date
from polyformula.functions.vectors.conversions import as_character as as_character
from polyformula.functions.vectors.conversions import as_integer as as_integer
from polyformula.functions.vectors.conversions import as_logical as as_logical
from polyformula.functions.vectors.conversions import as_numeric as as_double
from polyformula.functions.vectors.conversions import as_numeric as as_numeric
from polyformula.functions.vectors.conversions import as_vector_ as as_vector
from polyformula.functions.vectors.conversions import unclass as unclass
from polyformula.functions.vectors.ordering import duplicated as duplicated
from polyformula.functions.vectors.ordering import order as order
from polyformula.functions.vectors.ordering import rank as rank
from polyformula.functions.vectors.ordering import rev as rev
from polyformula.functions.vectors.ordering import sort as sort
from polyformula.functions.vectors.ordering import unique as unique
from polyformula.functions.vectors.ordering import which as which
from polyformula.functions.vectors.ordering import which_max as which_max
from polyformula.functions.vectors.ordering import which_min as which_min
from polyformula.functions.vectors.sequences import rep as rep
from polyformula.functions.vectors.sequences import seq as seq
from polyformula.functions.vectors.sequences import seq as seq_int
from polyformula.functions.vectors.sequences import seq_along as seq_along
from polyformula.functions.vectors.sequences import seq_len as seq_len
from polyformula.inference.assumptions.functional_form import boxcox as boxcox
from polyformula.inference.assumptions.functional_form import resettest as resettest
from polyformula.inference.assumptions.heteroscedasticity import bptest as bptest
from polyformula.inference.assumptions.heteroscedasticity import leveneTest as leveneTest
from polyformula.inference.assumptions.heteroscedasticity import ncvTest as ncvTest
from polyformula.inference.assumptions.normality import shapiro_test as shapiro_test
from polyformula.inference.assumptions.serial_correlation import bgtest as bgtest
from polyformula.inference.assumptions.serial_correlation import dwtest as dwtest
from polyformula.inference.coefficients.coeftest import coeftest as coeftest
from polyformula.inference.coefficients.hypotheses import linearHypothesis as linearHypothesis
from polyformula.inference.coefficients.nested import lrtest as lrtest
from polyformula.inference.coefficients.nested import waldtest as waldtest
from polyformula.inference.coefficients.sandwiches import NeweyWest as NeweyWest
from polyformula.inference.coefficients.sandwiches import vcovCL as vcovCL
from polyformula.inference.coefficients.sandwiches import vcovHC as vcovHC
from polyformula.inference.diagnostics.collinearity import alias as alias
from polyformula.inference.diagnostics.collinearity import vif as vif
from polyformula.inference.diagnostics.deletion import covratio as covratio
from polyformula.inference.diagnostics.deletion import dfbeta as dfbeta
from polyformula.inference.diagnostics.deletion import dfbetas as dfbetas
from polyformula.inference.diagnostics.deletion import dffits as dffits
from polyformula.inference.diagnostics.deletion import influence_measures as influence_measures
from polyformula.inference.diagnostics.deletion import outlierTest as outlierTest
from polyformula.inference.diagnostics.influence import cooks_distance as cooks_distance
from polyformula.inference.diagnostics.influence import hatvalues as hatvalues
from polyformula.inference.diagnostics.influence import rstandard as rstandard
from polyformula.inference.diagnostics.influence import rstudent as rstudent
from polyformula.inference.samples.association import cor_test as cor_test
from polyformula.inference.samples.groups import bartlett_test as bartlett_test
from polyformula.inference.samples.groups import kruskal_test as kruskal_test
from polyformula.inference.samples.groups import pairwise_t_test as pairwise_t_test
from polyformula.inference.samples.means import t_test as t_test
from polyformula.inference.selection.single_terms import add1 as add1
from polyformula.inference.selection.single_terms import drop1 as drop1
from polyformula.inference.selection.stepwise import step as step
from polyformula.inference.variance.aov import aov as aov
from polyformula.inference.variance.aov import summary_lm as summary_lm
from polyformula.inference.variance.partial_anova import Anova as Anova
from polyformula.inference.variance.tukey import TukeyHSD as TukeyHSD
from polyformula.interop.augment import augment as augment
from polyformula.interop.model_table import model_table as model_table
from polyformula.interop.plotnine import lm_smoother as lm_smoother
from polyformula.interop.tidy import glance as glance
from polyformula.interop.tidy import tidy as tidy
from polyformula.models.generalized.families import Gamma as Gamma
from polyformula.models.generalized.families import binomial as binomial
from polyformula.models.generalized.families import gaussian as gaussian
from polyformula.models.generalized.families import poisson as poisson
from polyformula.models.generalized.families import quasibinomial as quasibinomial
from polyformula.models.generalized.families import quasipoisson as quasipoisson
from polyformula.models.generalized.glm import confint_default as confint_default
from polyformula.models.generalized.glm import glm as glm
from polyformula.models.generalized.scoring import glm_control as glm_control
from polyformula.models.likelihood import AIC as AIC
from polyformula.models.likelihood import BIC as BIC
from polyformula.models.likelihood import extractAIC as extractAIC
from polyformula.models.likelihood import logLik as logLik
from polyformula.models.linear.fit import lm as lm
from polyformula.models.matrices import model_frame as model_frame
from polyformula.models.matrices import model_matrix as model_matrix
from polyformula.models.nonlinear.fit import nls as nls
from polyformula.models.nonlinear.search import nls_control as nls_control
from polyformula.models.update import update as update
from polyformula.models.verbs import anova as anova
from polyformula.models.verbs import coef as coef
from polyformula.models.verbs import coef as coefficients
from polyformula.models.verbs import confint as confint
from polyformula.models.verbs import deviance as deviance
from polyformula.models.verbs import df_residual as df_residual
from polyformula.models.verbs import fitted as fitted
from polyformula.models.verbs import fitted as fitted_values
from polyformula.models.verbs import formula as formula
from polyformula.models.verbs import nobs as nobs
from polyformula.models.verbs import predict as predict
from polyformula.models.verbs import residuals as resid
from polyformula.models.verbs import residuals as residuals
from polyformula.models.verbs import sigma as sigma
from polyformula.models.verbs import summary as summary
from polyformula.models.verbs import vcov as vcov
from polyformula.plots.additions import abline as abline
from polyformula.plots.additions import legend as legend
from polyformula.plots.additions import lines as lines
from polyformula.plots.additions import matlines as matlines
from polyformula.plots.additions import points as points
from polyformula.plots.dispatch import plot as plot
from polyformula.plots.fitted import plot_fit as plot_fit
from polyformula.plots.groups import boxplot as boxplot
from polyformula.plots.groups import interaction_plot as interaction_plot
from polyformula.plots.quantiles import qqline as qqline
from polyformula.plots.quantiles import qqnorm as qqnorm

__all__ = [
    "AIC", "Anova", "BIC", "C", "Gamma", "I", "IQR", "NeweyWest", "RNGkind", "TukeyHSD", "abline",
    "abs", "acos", "acosh", "add1", "addNA", "alias", "all", "all_subsets", "anova", "any", "aov",
    "as_Date", "as_character", "as_double", "as_factor", "as_integer", "as_logical", "as_matrix",
    "as_numeric", "as_ordered", "as_vector", "asin", "asinh", "atan", "atan2", "atanh", "augment",
    "bartlett_test", "bgtest", "binomial", "boxcox", "boxplot", "bptest", "bs", "c", "cbind",
    "ceiling", "coef", "coefficients", "coeftest", "colMeans", "colSums", "complete_cases",
    "confint", "confint_default", "contr_SAS", "contr_helmert", "contr_poly", "contr_sum",
    "contr_treatment", "contrasts", "cooks_distance", "cor", "cor_test", "cos", "cosh", "cospi",
    "cov", "covratio", "cummax", "cummin", "cumprod", "cumsum", "cut", "cv_glm", "data_frame",
    "dataset", "deviance", "df_residual", "dfbeta", "dfbetas", "dffits", "diff", "digamma",
    "dlogis", "dnorm", "drop1", "droplevels", "duplicated", "dwtest", "eliminate", "equation",
    "exp", "expand_grid", "expm1", "extractAIC", "factor", "factorial", "findInterval", "fitted",
    "fitted_values", "floor", "format", "formula", "gamma", "gaussian", "gl", "glance", "glm",
    "glm_control", "hatvalues", "head", "ifelse", "influence_measures", "interaction",
    "interaction_plot", "is_element", "is_finite", "is_na", "kruskal_test", "lag", "legend",
    "length", "levels", "leveneTest", "lfactorial", "lgamma", "linearHypothesis", "lines", "linest",
    "lm", "lm_smoother", "log", "log10", "log1p", "log2", "logLik", "lowess", "lrtest", "mad",
    "matlines", "matrix", "max", "mean", "median", "min", "model_frame", "model_matrix",
    "model_table", "na_exclude", "na_fail", "na_omit", "nchar", "ncvTest", "nlevels", "nls",
    "nls_control", "nobs", "normal_equations", "ns", "offset", "order", "ordered", "outlierTest",
    "pairwise_t_test", "paste", "paste0", "plogis", "plot", "plot_fit", "pmax", "pmin", "pnorm",
    "points", "poisson", "poly", "polym", "predict", "print", "prod", "qlogis", "qnorm", "qqline",
    "qqnorm", "quantile", "quasibinomial", "quasipoisson", "range", "rank", "rbinom", "relevel",
    "rep", "resettest", "resid", "residuals", "rev", "rexp", "rlnorm", "rnorm", "round", "rowMeans",
    "rowSums", "rpois", "rprint", "rstandard", "rstudent", "runif", "sample", "scale", "sd",
    "select_degree", "seq", "seq_along", "seq_int", "seq_len", "set_contrasts", "set_seed",
    "shapiro_test", "sigma", "sign", "signif", "sin", "sinh", "sinpi", "slopes", "sort", "sprintf",
    "sqrt", "step", "substr", "sum", "summary", "summary_lm", "t_test", "tail", "tan", "tanh",
    "tidy", "tolower", "toupper", "trunc", "turning_points", "unclass", "unique", "update", "var",
    "vcov", "vcovCL", "vcovHC", "vif", "waldtest", "weighted_mean", "which", "which_max",
    "which_min", "xor"
]
