# Written by `python -m tests.tools.manual`.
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
from polyformula.functions.matrices import as_matrix as as_matrix
from polyformula.functions.matrices import colMeans as colMeans
from polyformula.functions.matrices import colSums as colSums
from polyformula.functions.matrices import matrix as matrix
from polyformula.functions.matrices import rowMeans as rowMeans
from polyformula.functions.matrices import rowSums as rowSums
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
from polyformula.functions.vectors.binding import c as c
from polyformula.functions.vectors.binding import cbind as cbind
from polyformula.functions.vectors.conversions import as_Date as as_Date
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
from polyformula.inference.diagnostics.influence import cooks_distance as cooks_distance
from polyformula.models.update import update as update
from polyformula.models.verbs import coef as coef
from polyformula.models.verbs import coef as coefficients
from polyformula.models.verbs import fitted as fitted
from polyformula.models.verbs import fitted as fitted_values
from polyformula.models.verbs import residuals as resid
from polyformula.models.verbs import residuals as residuals

__all__ = [
    "C", "I", "IQR", "RNGkind", "abs", "acos", "acosh", "addNA", "all", "any", "as_Date",
    "as_character", "as_double", "as_factor", "as_integer", "as_logical", "as_matrix", "as_numeric",
    "as_ordered", "as_vector", "asin", "asinh", "atan", "atan2", "atanh", "bs", "c", "cbind",
    "ceiling", "coef", "coefficients", "colMeans", "colSums", "complete_cases", "contr_SAS",
    "contr_helmert", "contr_poly", "contr_sum", "contr_treatment", "contrasts", "cooks_distance",
    "cor", "cos", "cosh", "cospi", "cov", "cummax", "cummin", "cumprod", "cumsum", "cut",
    "data_frame", "diff", "digamma", "dlogis", "dnorm", "droplevels", "duplicated", "exp",
    "expand_grid", "expm1", "factor", "factorial", "findInterval", "fitted", "fitted_values",
    "floor", "format", "gamma", "gl", "head", "ifelse", "interaction", "is_element", "is_finite",
    "is_na", "lag", "length", "levels", "lfactorial", "lgamma", "log", "log10", "log1p", "log2",
    "lowess", "mad", "matrix", "max", "mean", "median", "min", "na_exclude", "na_fail", "na_omit",
    "nchar", "nlevels", "ns", "offset", "order", "ordered", "paste", "paste0", "plogis", "pmax",
    "pmin", "pnorm", "poly", "polym", "print", "prod", "qlogis", "qnorm", "quantile", "range",
    "rank", "rbinom", "relevel", "rep", "resid", "residuals", "rev", "rexp", "rlnorm", "rnorm",
    "round", "rowMeans", "rowSums", "rpois", "rprint", "runif", "sample", "scale", "sd", "seq",
    "seq_along", "seq_int", "seq_len", "set_contrasts", "set_seed", "sign", "signif", "sin", "sinh",
    "sinpi", "sort", "sprintf", "sqrt", "substr", "sum", "tail", "tan", "tanh", "tolower",
    "toupper", "trunc", "unclass", "unique", "update", "var", "weighted_mean", "which", "which_max",
    "which_min", "xor"
]
