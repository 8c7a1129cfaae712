# Written by `python -m tests.tools.manual`.
from collections.abc import Callable
from typing import Any

from polyformula.curves.by_hand import linest as linest
from polyformula.curves.by_hand import normal_equations as normal_equations
from polyformula.curves.cv_glm import cv_glm as cv_glm
from polyformula.curves.degree import select_degree as select_degree
from polyformula.curves.equation import equation as equation
from polyformula.curves.regsubsets import regsubsets as regsubsets
from polyformula.curves.slopes import avg_slopes as avg_slopes
from polyformula.curves.slopes import slopes as slopes
from polyformula.curves.subsets import all_subsets as all_subsets
from polyformula.curves.subsets import eliminate as eliminate
from polyformula.curves.turning import turning_points as turning_points
from polyformula.data.datasets.catalog import dataset as dataset
from polyformula.data.files.labelled import foreign_read_dta as foreign_read_dta
from polyformula.data.files.labelled import read_dta as read_dta
from polyformula.data.files.labelled import read_sav as read_sav
from polyformula.data.files.labelled import read_spss as read_spss
from polyformula.data.files.r_data import load as load
from polyformula.data.files.r_data import readRDS as readRDS
from polyformula.data.files.r_data import readRDS as read_rds
from polyformula.data.files.reading import readLines as readLines
from polyformula.data.files.reading import read_csv as read_csv
from polyformula.data.files.reading import read_csv2 as read_csv2
from polyformula.data.files.reading import read_delim as read_delim
from polyformula.data.files.reading import read_delim2 as read_delim2
from polyformula.data.files.reading import read_table as read_table
from polyformula.data.files.saving import saveRDS as saveRDS
from polyformula.data.files.saving import write_rds as write_rds
from polyformula.data.files.tidyverse import cols as cols
from polyformula.data.files.tidyverse import read_csv as readr_read_csv
from polyformula.data.files.tidyverse import read_csv2 as readr_read_csv2
from polyformula.data.files.tidyverse import read_delim as readr_read_delim
from polyformula.data.files.tidyverse import read_excel as read_excel
from polyformula.data.files.tidyverse import read_excel as read_xlsx
from polyformula.data.files.tidyverse import read_table as readr_read_table
from polyformula.data.files.tidyverse import read_tsv as readr_read_tsv
from polyformula.data.files.writing import readr_write_csv as readr_write_csv
from polyformula.data.files.writing import readr_write_tsv as readr_write_tsv
from polyformula.data.files.writing import write_csv as write_csv
from polyformula.data.files.writing import write_csv2 as write_csv2
from polyformula.data.files.writing import write_delim as readr_write_delim
from polyformula.data.files.writing import write_table as write_table
from polyformula.design.verbs.formulas import all_vars as all_vars
from polyformula.design.verbs.formulas import as_formula as as_formula
from polyformula.design.verbs.formulas import deparse_ as deparse
from polyformula.design.verbs.formulas import reformulate as reformulate
from polyformula.design.verbs.formulas import terms as terms
from polyformula.design.verbs.grouping import aggregate as aggregate
from polyformula.design.verbs.grouping import xtabs as xtabs
from polyformula.design.verbs.within import attach as attach
from polyformula.design.verbs.within import attached as attached
from polyformula.design.verbs.within import detach as detach
from polyformula.design.verbs.within import subset as subset
from polyformula.design.verbs.within import transform as transform
from polyformula.design.verbs.within import with_ as with_
from polyformula.design.verbs.within import within as within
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
from polyformula.functions.factors.levels import set_levels as set_levels
from polyformula.functions.files.folders import dir_create as dir_create
from polyformula.functions.files.folders import dir_exists as dir_exists
from polyformula.functions.files.folders import file_exists as file_exists
from polyformula.functions.files.folders import getwd as getwd
from polyformula.functions.files.folders import here as here
from polyformula.functions.files.folders import in_folder as in_folder
from polyformula.functions.files.folders import list_files as dir
from polyformula.functions.files.folders import list_files as list_files
from polyformula.functions.files.folders import setwd as setwd
from polyformula.functions.files.folders import start_in as start_in
from polyformula.functions.files.folders import tempdir as tempdir
from polyformula.functions.files.folders import temporary_file as tempfile
from polyformula.functions.files.folders import unkept_folder as unkept_folder
from polyformula.functions.files.paths import basename as basename
from polyformula.functions.files.paths import dirname as dirname
from polyformula.functions.files.paths import file_ext as file_ext
from polyformula.functions.files.paths import file_path as file_path
from polyformula.functions.files.paths import file_path_sans_ext as file_path_sans_ext
from polyformula.functions.frames.binding import append as append
from polyformula.functions.frames.binding import c as c
from polyformula.functions.frames.binding import cbind as cbind
from polyformula.functions.frames.binding import rbind as rbind
from polyformula.functions.frames.binding import unlist as unlist
from polyformula.functions.frames.ends import head as head
from polyformula.functions.frames.ends import tail as tail
from polyformula.functions.frames.making import data_frame as data_frame
from polyformula.functions.frames.making import expand_grid as expand_grid
from polyformula.functions.frames.merging import merge as merge
from polyformula.functions.frames.missing import complete_cases as complete_cases
from polyformula.functions.frames.missing import na_exclude as na_exclude
from polyformula.functions.frames.missing import na_fail as na_fail
from polyformula.functions.frames.missing import na_omit as na_omit
from polyformula.functions.frames.missing import na_pass as na_pass
from polyformula.functions.frames.reshaping import as_data_frame as as_data_frame
from polyformula.functions.frames.reshaping import stack as stack
from polyformula.functions.frames.wide_and_long import reshape as reshape
from polyformula.functions.groups.applying import Filter as Filter
from polyformula.functions.groups.applying import Map as Map
from polyformula.functions.groups.applying import Reduce as Reduce
from polyformula.functions.groups.applying import apply as apply
from polyformula.functions.groups.applying import as_list_ as as_list
from polyformula.functions.groups.applying import combn as combn
from polyformula.functions.groups.applying import do_call as do_call
from polyformula.functions.groups.applying import lapply as lapply
from polyformula.functions.groups.applying import list_ as list
from polyformula.functions.groups.applying import mapply as mapply
from polyformula.functions.groups.applying import outer as outer
from polyformula.functions.groups.applying import replicate as replicate
from polyformula.functions.groups.applying import sapply as sapply
from polyformula.functions.groups.applying import sweep as sweep
from polyformula.functions.groups.applying import vapply as vapply
from polyformula.functions.groups.flat_tables import ftable as ftable
from polyformula.functions.groups.splitting import ave as ave
from polyformula.functions.groups.splitting import by as by
from polyformula.functions.groups.splitting import reorder as reorder
from polyformula.functions.groups.splitting import split as split
from polyformula.functions.groups.splitting import tapply as tapply
from polyformula.functions.groups.tables import addmargins as addmargins
from polyformula.functions.groups.tables import as_table as as_table
from polyformula.functions.groups.tables import marginSums as marginSums
from polyformula.functions.groups.tables import marginSums as margin_table
from polyformula.functions.groups.tables import proportions as prop_table
from polyformula.functions.groups.tables import proportions as proportions
from polyformula.functions.groups.tables import table as table
from polyformula.functions.groups.tables import tabulate as tabulate
from polyformula.functions.matrices.algebra import backsolve as backsolve
from polyformula.functions.matrices.algebra import chol as chol
from polyformula.functions.matrices.algebra import chol2inv as chol2inv
from polyformula.functions.matrices.algebra import crossprod as crossprod
from polyformula.functions.matrices.algebra import det as det
from polyformula.functions.matrices.algebra import forwardsolve as forwardsolve
from polyformula.functions.matrices.algebra import ginv as ginv
from polyformula.functions.matrices.algebra import mahalanobis as mahalanobis
from polyformula.functions.matrices.algebra import solve as solve
from polyformula.functions.matrices.algebra import tcrossprod as tcrossprod
from polyformula.functions.matrices.conditioning import kappa as kappa
from polyformula.functions.matrices.least_squares import lm_fit as lm_fit
from polyformula.functions.matrices.least_squares import lm_wfit as lm_wfit
from polyformula.functions.matrices.least_squares import lsfit as lsfit
from polyformula.functions.matrices.principal import prcomp as prcomp
from polyformula.functions.matrices.qr import qr as qr
from polyformula.functions.matrices.qr import qr as qr_default
from polyformula.functions.matrices.qr import qr_Q as qr_Q
from polyformula.functions.matrices.qr import qr_R as qr_R
from polyformula.functions.matrices.qr import qr_coef as qr_coef
from polyformula.functions.matrices.qr import qr_fitted as qr_fitted
from polyformula.functions.matrices.qr import qr_qty as qr_qty
from polyformula.functions.matrices.qr import qr_qy as qr_qy
from polyformula.functions.matrices.qr import qr_resid as qr_resid
from polyformula.functions.matrices.qr import qr_solve as qr_solve
from polyformula.functions.matrices.shapes import array as array
from polyformula.functions.matrices.shapes import as_matrix as as_matrix
from polyformula.functions.matrices.shapes import colMeans as colMeans
from polyformula.functions.matrices.shapes import colSums as colSums
from polyformula.functions.matrices.shapes import data_matrix as data_matrix
from polyformula.functions.matrices.shapes import diag as diag
from polyformula.functions.matrices.shapes import drop as drop
from polyformula.functions.matrices.shapes import lower_tri as lower_tri
from polyformula.functions.matrices.shapes import matrix as matrix
from polyformula.functions.matrices.shapes import rowMeans as rowMeans
from polyformula.functions.matrices.shapes import rowSums as rowSums
from polyformula.functions.matrices.shapes import set_diag as set_diag
from polyformula.functions.matrices.shapes import t as t
from polyformula.functions.matrices.shapes import upper_tri as upper_tri
from polyformula.functions.matrices.spectra import eigen as eigen
from polyformula.functions.matrices.spectra import svd as svd
from polyformula.functions.numbers.arithmetic import as_is as I
from polyformula.functions.numbers.arithmetic import identity as identity
from polyformula.functions.numbers.arithmetic import offset as offset
from polyformula.functions.numbers.distributions import dbeta as dbeta
from polyformula.functions.numbers.distributions import dbinom as dbinom
from polyformula.functions.numbers.distributions import dchisq as dchisq
from polyformula.functions.numbers.distributions import dexp as dexp
from polyformula.functions.numbers.distributions import df as df
from polyformula.functions.numbers.distributions import dgamma as dgamma
from polyformula.functions.numbers.distributions import dlnorm as dlnorm
from polyformula.functions.numbers.distributions import dlogis as dlogis
from polyformula.functions.numbers.distributions import dnorm as dnorm
from polyformula.functions.numbers.distributions import dpois as dpois
from polyformula.functions.numbers.distributions import dt as dt
from polyformula.functions.numbers.distributions import dunif as dunif
from polyformula.functions.numbers.distributions import pbeta as pbeta
from polyformula.functions.numbers.distributions import pbinom as pbinom
from polyformula.functions.numbers.distributions import pchisq as pchisq
from polyformula.functions.numbers.distributions import pexp as pexp
from polyformula.functions.numbers.distributions import pf as pf
from polyformula.functions.numbers.distributions import pgamma as pgamma
from polyformula.functions.numbers.distributions import plnorm as plnorm
from polyformula.functions.numbers.distributions import plogis as plogis
from polyformula.functions.numbers.distributions import pnorm as pnorm
from polyformula.functions.numbers.distributions import ppois as ppois
from polyformula.functions.numbers.distributions import pt as pt
from polyformula.functions.numbers.distributions import ptukey as ptukey
from polyformula.functions.numbers.distributions import punif as punif
from polyformula.functions.numbers.distributions import qbeta as qbeta
from polyformula.functions.numbers.distributions import qbinom as qbinom
from polyformula.functions.numbers.distributions import qchisq as qchisq
from polyformula.functions.numbers.distributions import qexp as qexp
from polyformula.functions.numbers.distributions import qf as qf
from polyformula.functions.numbers.distributions import qgamma as qgamma
from polyformula.functions.numbers.distributions import qlnorm as qlnorm
from polyformula.functions.numbers.distributions import qlogis as qlogis
from polyformula.functions.numbers.distributions import qnorm as qnorm
from polyformula.functions.numbers.distributions import qpois as qpois
from polyformula.functions.numbers.distributions import qt as qt
from polyformula.functions.numbers.distributions import qtukey as qtukey
from polyformula.functions.numbers.distributions import qunif as qunif
from polyformula.functions.numbers.logic import all_ as all
from polyformula.functions.numbers.logic import anyNA as anyNA
from polyformula.functions.numbers.logic import any_ as any
from polyformula.functions.numbers.logic import ifelse as ifelse
from polyformula.functions.numbers.logic import isFALSE as isFALSE
from polyformula.functions.numbers.logic import isTRUE as isTRUE
from polyformula.functions.numbers.logic import is_element as is_element
from polyformula.functions.numbers.logic import is_finite as is_finite
from polyformula.functions.numbers.logic import is_infinite as is_infinite
from polyformula.functions.numbers.logic import is_na as is_na
from polyformula.functions.numbers.logic import is_nan as is_nan
from polyformula.functions.numbers.logic import pmax as pmax
from polyformula.functions.numbers.logic import pmin as pmin
from polyformula.functions.numbers.logic import xor as xor
from polyformula.functions.numbers.mathematics import abs_ as abs
from polyformula.functions.numbers.mathematics import atan2 as atan2
from polyformula.functions.numbers.mathematics import choose as choose
from polyformula.functions.numbers.mathematics import cummax as cummax
from polyformula.functions.numbers.mathematics import cummin as cummin
from polyformula.functions.numbers.mathematics import cumprod as cumprod
from polyformula.functions.numbers.mathematics import cumsum as cumsum
from polyformula.functions.numbers.mathematics import diff as diff
from polyformula.functions.numbers.mathematics import log as log
from polyformula.functions.numbers.mathematics import round_ as round
from polyformula.functions.numbers.mathematics import signif as signif
from polyformula.functions.numbers.mathematics import zapsmall_ as zapsmall
from polyformula.functions.numerics.one_variable import integrate as integrate
from polyformula.functions.numerics.one_variable import optimize as optimise
from polyformula.functions.numerics.one_variable import optimize as optimize
from polyformula.functions.numerics.one_variable import uniroot as uniroot
from polyformula.functions.numerics.optim import optim as optim
from polyformula.functions.random.distributions import jitter as jitter
from polyformula.functions.random.distributions import rbinom as rbinom
from polyformula.functions.random.distributions import rchisq as rchisq
from polyformula.functions.random.distributions import rexp as rexp
from polyformula.functions.random.distributions import rf as rf
from polyformula.functions.random.distributions import rgamma as rgamma
from polyformula.functions.random.distributions import rlnorm as rlnorm
from polyformula.functions.random.distributions import rnorm as rnorm
from polyformula.functions.random.distributions import rpois as rpois
from polyformula.functions.random.distributions import rt as rt
from polyformula.functions.random.distributions import runif as runif
from polyformula.functions.random.multivariate import mvrnorm as mvrnorm
from polyformula.functions.random.multivariate import rmvnorm as rmvnorm
from polyformula.functions.random.sampling import sample as sample
from polyformula.functions.random.sampling import sample_int as sample_int
from polyformula.functions.random.sampling import sample_split as sample_split
from polyformula.functions.random.stream import RNGkind as RNGkind
from polyformula.functions.random.stream import restore_random_seed as set__Random_seed
from polyformula.functions.random.stream import set_seed as set_seed
from polyformula.functions.statistics.correlation import cor as cor
from polyformula.functions.statistics.correlation import cov as cov
from polyformula.functions.statistics.correlation import cov2cor as cov2cor
from polyformula.functions.statistics.correlation import sd as sd
from polyformula.functions.statistics.correlation import var as var
from polyformula.functions.statistics.density import bw_nrd as bw_nrd
from polyformula.functions.statistics.density import bw_nrd0 as bw_nrd0
from polyformula.functions.statistics.density import density as density
from polyformula.functions.statistics.density import density as density_default
from polyformula.functions.statistics.moments import e1071_kurtosis as e1071_kurtosis
from polyformula.functions.statistics.moments import e1071_skewness as e1071_skewness
from polyformula.functions.statistics.moments import moments_kurtosis as moments_kurtosis
from polyformula.functions.statistics.moments import moments_skewness as moments_skewness
from polyformula.functions.statistics.odds import inv_logit as ilogit
from polyformula.functions.statistics.odds import inv_logit as inv_logit
from polyformula.functions.statistics.odds import inv_logit as invlogit
from polyformula.functions.statistics.odds import logit as boot_logit
from polyformula.functions.statistics.pretty import pretty as pretty
from polyformula.functions.statistics.quantiles import IQR as IQR
from polyformula.functions.statistics.quantiles import fivenum as fivenum
from polyformula.functions.statistics.quantiles import mad as mad
from polyformula.functions.statistics.quantiles import median as median
from polyformula.functions.statistics.quantiles import ppoints as ppoints
from polyformula.functions.statistics.quantiles import quantile as quantile
from polyformula.functions.statistics.smoothing import lowess as lowess
from polyformula.functions.statistics.steps import ecdf as ecdf
from polyformula.functions.statistics.summaries import max_ as max
from polyformula.functions.statistics.summaries import mean as mean
from polyformula.functions.statistics.summaries import min_ as min
from polyformula.functions.statistics.summaries import prod as prod
from polyformula.functions.statistics.summaries import range_ as range
from polyformula.functions.statistics.summaries import sum_ as sum
from polyformula.functions.statistics.summaries import weighted_mean as weighted_mean
from polyformula.functions.statistics.time_series import na_contiguous as na_contiguous
from polyformula.functions.statistics.time_series import stats_lag as stats_lag
from polyformula.functions.text.coefficients import printCoefmat as printCoefmat
from polyformula.functions.text.formats import formatC as formatC
from polyformula.functions.text.formats import format_ as format
from polyformula.functions.text.formats import format_pval as format_pval
from polyformula.functions.text.formats import prettyNum as prettyNum
from polyformula.functions.text.formats import sprintf as sprintf
from polyformula.functions.text.output import autoprint as autoprint
from polyformula.functions.text.output import cat as cat
from polyformula.functions.text.output import conditionMessage as conditionMessage
from polyformula.functions.text.output import match_arg as match_arg
from polyformula.functions.text.output import message as message
from polyformula.functions.text.output import noquote as noquote
from polyformula.functions.text.output import print_ as print
from polyformula.functions.text.output import rprint as rprint
from polyformula.functions.text.output import stop as stop
from polyformula.functions.text.output import stopifnot as stopifnot
from polyformula.functions.text.output import warning as warning
from polyformula.functions.text.output import writeLines as writeLines
from polyformula.functions.text.patterns import grep as grep
from polyformula.functions.text.patterns import grepl as grepl
from polyformula.functions.text.patterns import gsub as gsub
from polyformula.functions.text.patterns import strsplit as strsplit
from polyformula.functions.text.patterns import sub as sub
from polyformula.functions.text.strings import endsWith as endsWith
from polyformula.functions.text.strings import make_names as make_names
from polyformula.functions.text.strings import nchar as nchar
from polyformula.functions.text.strings import paste as paste
from polyformula.functions.text.strings import paste0 as paste0
from polyformula.functions.text.strings import startsWith as startsWith
from polyformula.functions.text.strings import strrep as strrep
from polyformula.functions.text.strings import substr as substr
from polyformula.functions.text.strings import substring as substring
from polyformula.functions.text.strings import toString as toString
from polyformula.functions.text.strings import tolower as tolower
from polyformula.functions.text.strings import toupper as toupper
from polyformula.functions.text.strings import trimws as trimws
from polyformula.functions.text.structure import str_ as str
from polyformula.functions.tidyverse.columns import clean_names as clean_names
from polyformula.functions.tidyverse.columns import pull as pull
from polyformula.functions.tidyverse.columns import relocate as relocate
from polyformula.functions.tidyverse.columns import rename as rename
from polyformula.functions.tidyverse.columns import rename_with as rename_with
from polyformula.functions.tidyverse.columns import select as select
from polyformula.functions.tidyverse.computing import add_count as add_count
from polyformula.functions.tidyverse.computing import add_count as add_tally
from polyformula.functions.tidyverse.computing import count as count
from polyformula.functions.tidyverse.computing import group_by as group_by
from polyformula.functions.tidyverse.computing import mutate as mutate
from polyformula.functions.tidyverse.computing import reframe as reframe
from polyformula.functions.tidyverse.computing import rowwise as rowwise
from polyformula.functions.tidyverse.computing import summarise as summarise
from polyformula.functions.tidyverse.computing import summarise as summarize
from polyformula.functions.tidyverse.computing import tally as tally
from polyformula.functions.tidyverse.computing import transmute as transmute
from polyformula.functions.tidyverse.computing import ungroup as ungroup
from polyformula.functions.tidyverse.context import across as across
from polyformula.functions.tidyverse.context import c_across as c_across
from polyformula.functions.tidyverse.context import if_all as if_all
from polyformula.functions.tidyverse.context import if_any as if_any
from polyformula.functions.tidyverse.context import n as n
from polyformula.functions.tidyverse.context import pick as cur_data
from polyformula.functions.tidyverse.context import pick as pick
from polyformula.functions.tidyverse.context import row_number as row_number
from polyformula.functions.tidyverse.dates import as_date as as_date
from polyformula.functions.tidyverse.factors import cut_number as cut_number
from polyformula.functions.tidyverse.factors import fct_drop as fct_drop
from polyformula.functions.tidyverse.factors import fct_infreq as fct_infreq
from polyformula.functions.tidyverse.factors import fct_inorder as fct_inorder
from polyformula.functions.tidyverse.factors import fct_lump_n as fct_lump
from polyformula.functions.tidyverse.factors import fct_lump_n as fct_lump_n
from polyformula.functions.tidyverse.factors import fct_recode as fct_collapse
from polyformula.functions.tidyverse.factors import fct_recode as fct_recode
from polyformula.functions.tidyverse.factors import fct_relevel as fct_relevel
from polyformula.functions.tidyverse.factors import fct_reorder as fct_reorder
from polyformula.functions.tidyverse.factors import fct_rev as fct_rev
from polyformula.functions.tidyverse.factors import forcats_factor as forcats_as_factor
from polyformula.functions.tidyverse.glimpse import glimpse as glimpse
from polyformula.functions.tidyverse.joins import add_row as add_row
from polyformula.functions.tidyverse.joins import anti_join as anti_join
from polyformula.functions.tidyverse.joins import bind_cols as bind_cols
from polyformula.functions.tidyverse.joins import bind_rows as bind_rows
from polyformula.functions.tidyverse.joins import full_join as full_join
from polyformula.functions.tidyverse.joins import inner_join as inner_join
from polyformula.functions.tidyverse.joins import intersect as dplyr_intersect
from polyformula.functions.tidyverse.joins import left_join as left_join
from polyformula.functions.tidyverse.joins import right_join as right_join
from polyformula.functions.tidyverse.joins import semi_join as semi_join
from polyformula.functions.tidyverse.joins import setdiff as dplyr_setdiff
from polyformula.functions.tidyverse.joins import union as dplyr_union
from polyformula.functions.tidyverse.making import as_tibble_ as as_tibble
from polyformula.functions.tidyverse.making import as_tibble_ as tbl_df
from polyformula.functions.tidyverse.making import column_to_rownames as column_to_rownames
from polyformula.functions.tidyverse.making import crossing as crossing
from polyformula.functions.tidyverse.making import enframe as enframe
from polyformula.functions.tidyverse.making import expand_grid as tidyr_expand_grid
from polyformula.functions.tidyverse.making import not_ported as not_ported
from polyformula.functions.tidyverse.making import rowid_to_column as rowid_to_column
from polyformula.functions.tidyverse.making import rownames_to_column as rownames_to_column
from polyformula.functions.tidyverse.making import tibble as tibble
from polyformula.functions.tidyverse.making import tibble as tibble_data_frame
from polyformula.functions.tidyverse.making import tribble as tribble
from polyformula.functions.tidyverse.mapping import keep as keep
from polyformula.functions.tidyverse.mapping import list_rbind as list_rbind
from polyformula.functions.tidyverse.mapping import pluck as pluck
from polyformula.functions.tidyverse.mapping import reduce as reduce
from polyformula.functions.tidyverse.mapping import set_names as purrr_set_names
from polyformula.functions.tidyverse.nesting import do as do
from polyformula.functions.tidyverse.nesting import group_map as group_map
from polyformula.functions.tidyverse.nesting import group_modify as group_modify
from polyformula.functions.tidyverse.nesting import group_split as group_split
from polyformula.functions.tidyverse.nesting import nest as nest
from polyformula.functions.tidyverse.nesting import nest_by as nest_by
from polyformula.functions.tidyverse.nesting import unnest as unnest
from polyformula.functions.tidyverse.pivots import gather as gather
from polyformula.functions.tidyverse.pivots import melt as melt
from polyformula.functions.tidyverse.pivots import pivot_longer as pivot_longer
from polyformula.functions.tidyverse.pivots import pivot_wider as pivot_wider
from polyformula.functions.tidyverse.pivots import spread as spread
from polyformula.functions.tidyverse.plyr import ddply as ddply
from polyformula.functions.tidyverse.plyr import plyr_mutate as plyr_mutate
from polyformula.functions.tidyverse.plyr import plyr_summarise as plyr_summarise
from polyformula.functions.tidyverse.plyr import plyr_summarise as plyr_summarize
from polyformula.functions.tidyverse.rows import arrange as arrange
from polyformula.functions.tidyverse.rows import distinct as distinct
from polyformula.functions.tidyverse.rows import drop_na as drop_na
from polyformula.functions.tidyverse.rows import filter_ as filter
from polyformula.functions.tidyverse.rows import renumber as renumber
from polyformula.functions.tidyverse.rows import sample_frac as sample_frac
from polyformula.functions.tidyverse.rows import sample_n as sample_n
from polyformula.functions.tidyverse.rows import slice_ as slice
from polyformula.functions.tidyverse.rows import slice_sample as slice_sample
from polyformula.functions.tidyverse.rows import top_n as top_n
from polyformula.functions.tidyverse.selection import selection as selection
from polyformula.functions.tidyverse.strings import fixed as fixed
from polyformula.functions.tidyverse.strings import parse_number as parse_number
from polyformula.functions.tidyverse.strings import regex as regex
from polyformula.functions.tidyverse.strings import str_c as str_c
from polyformula.functions.tidyverse.strings import str_count as str_count
from polyformula.functions.tidyverse.strings import str_extract as str_extract
from polyformula.functions.tidyverse.strings import str_glue as str_glue
from polyformula.functions.tidyverse.strings import str_length as str_length
from polyformula.functions.tidyverse.strings import str_pad as str_pad
from polyformula.functions.tidyverse.strings import str_split as str_split
from polyformula.functions.tidyverse.strings import str_sub as str_sub
from polyformula.functions.tidyverse.strings import str_trim as str_trim
from polyformula.functions.tidyverse.tidying import complete as complete
from polyformula.functions.tidyverse.tidying import expand as expand
from polyformula.functions.tidyverse.tidying import expand as modelr_data_grid
from polyformula.functions.tidyverse.tidying import fill as fill
from polyformula.functions.tidyverse.tidying import separate as separate
from polyformula.functions.tidyverse.tidying import unite as unite
from polyformula.functions.tidyverse.vectors import between as between
from polyformula.functions.tidyverse.vectors import case_when as case_when
from polyformula.functions.tidyverse.vectors import coalesce as coalesce
from polyformula.functions.tidyverse.vectors import cummean as cummean
from polyformula.functions.tidyverse.vectors import dense_rank as dense_rank
from polyformula.functions.tidyverse.vectors import desc as desc
from polyformula.functions.tidyverse.vectors import first as first
from polyformula.functions.tidyverse.vectors import if_else as if_else
from polyformula.functions.tidyverse.vectors import lag as lag
from polyformula.functions.tidyverse.vectors import last as last
from polyformula.functions.tidyverse.vectors import lead as lead
from polyformula.functions.tidyverse.vectors import min_rank as min_rank
from polyformula.functions.tidyverse.vectors import n_distinct as n_distinct
from polyformula.functions.tidyverse.vectors import na_if as na_if
from polyformula.functions.tidyverse.vectors import near as near
from polyformula.functions.tidyverse.vectors import nth as nth
from polyformula.functions.tidyverse.vectors import ntile as ntile
from polyformula.functions.tidyverse.vectors import percent_rank as percent_rank
from polyformula.functions.tidyverse.vectors import recoded as dplyr_recode
from polyformula.functions.tidyverse.vectors import recoded as recoded
from polyformula.functions.tidyverse.vectors import replace_na as replace_na
from polyformula.functions.vectors.access import and_then as and_then
from polyformula.functions.vectors.access import at as at
from polyformula.functions.vectors.access import by_position as by_position
from polyformula.functions.vectors.access import case_of as case_of
from polyformula.functions.vectors.access import colon_ as colon
from polyformula.functions.vectors.access import element_ as element
from polyformula.functions.vectors.access import element_ as getElement
from polyformula.functions.vectors.access import item as item
from polyformula.functions.vectors.access import items as items
from polyformula.functions.vectors.access import member_ as member
from polyformula.functions.vectors.access import named as named
from polyformula.functions.vectors.access import or_else as or_else
from polyformula.functions.vectors.access import put as put
from polyformula.functions.vectors.access import put_element as put_element
from polyformula.functions.vectors.access import random_seed as random_seed
from polyformula.functions.vectors.access import replace_ as replace
from polyformula.functions.vectors.access import set_random_seed as set_random_seed
from polyformula.functions.vectors.access import shown_as as shown_as
from polyformula.functions.vectors.attributes import NCOL as NCOL
from polyformula.functions.vectors.attributes import NROW as NROW
from polyformula.functions.vectors.attributes import colnames as colnames
from polyformula.functions.vectors.attributes import dim as dim
from polyformula.functions.vectors.attributes import dimnames as dimnames
from polyformula.functions.vectors.attributes import length as length
from polyformula.functions.vectors.attributes import lengths as lengths
from polyformula.functions.vectors.attributes import names as names
from polyformula.functions.vectors.attributes import ncol as ncol
from polyformula.functions.vectors.attributes import nrow as nrow
from polyformula.functions.vectors.attributes import rownames as row_names
from polyformula.functions.vectors.attributes import rownames as rownames
from polyformula.functions.vectors.attributes import setNames as setNames
from polyformula.functions.vectors.attributes import set_colnames as set_colnames
from polyformula.functions.vectors.attributes import set_dim as set_dim
from polyformula.functions.vectors.attributes import set_dimnames as set_dimnames
from polyformula.functions.vectors.attributes import set_names as set_names
from polyformula.functions.vectors.attributes import set_rownames as set_row_names
from polyformula.functions.vectors.attributes import set_rownames as set_rownames
from polyformula.functions.vectors.attributes import unname as unname
from polyformula.functions.vectors.classes import class_ as class_
from polyformula.functions.vectors.classes import data_class as data_class
from polyformula.functions.vectors.classes import inherits as inherits
from polyformula.functions.vectors.classes import is_array as is_array
from polyformula.functions.vectors.classes import is_character as is_character
from polyformula.functions.vectors.classes import is_data_frame as is_data_frame
from polyformula.functions.vectors.classes import is_double as is_double
from polyformula.functions.vectors.classes import is_factor as is_factor
from polyformula.functions.vectors.classes import is_function as is_function
from polyformula.functions.vectors.classes import is_integer_ as is_integer
from polyformula.functions.vectors.classes import is_list as is_list
from polyformula.functions.vectors.classes import is_logical as is_logical
from polyformula.functions.vectors.classes import is_matrix_ as is_matrix
from polyformula.functions.vectors.classes import is_null as is_null
from polyformula.functions.vectors.classes import is_numeric as is_numeric
from polyformula.functions.vectors.classes import is_ordered as is_ordered
from polyformula.functions.vectors.classes import is_table as is_table
from polyformula.functions.vectors.classes import is_vector as is_vector
from polyformula.functions.vectors.classes import mode as mode
from polyformula.functions.vectors.classes import typeof as typeof
from polyformula.functions.vectors.conversions import as_character as as_character
from polyformula.functions.vectors.conversions import as_integer as as_integer
from polyformula.functions.vectors.conversions import as_logical as as_logical
from polyformula.functions.vectors.conversions import as_numeric as as_double
from polyformula.functions.vectors.conversions import as_numeric as as_numeric
from polyformula.functions.vectors.conversions import as_vector_ as as_vector
from polyformula.functions.vectors.conversions import unclass as unclass
from polyformula.functions.vectors.dates import Sys_Date as Sys_Date
from polyformula.functions.vectors.dates import as_Date as as_Date
from polyformula.functions.vectors.dates import as_POSIXct as as_POSIXct
from polyformula.functions.vectors.dates import as_difftime as as_difftime
from polyformula.functions.vectors.dates import difftime as difftime
from polyformula.functions.vectors.dates import months as months
from polyformula.functions.vectors.dates import set_units as set_units
from polyformula.functions.vectors.dates import strftime as strftime
from polyformula.functions.vectors.dates import strptime as strptime
from polyformula.functions.vectors.dates import units_ as units
from polyformula.functions.vectors.dates import weekdays as weekdays
from polyformula.functions.vectors.equality import all_equal as all_equal
from polyformula.functions.vectors.equality import identical as identical
from polyformula.functions.vectors.operators import each as each
from polyformula.functions.vectors.ordering import duplicated as duplicated
from polyformula.functions.vectors.ordering import order as order
from polyformula.functions.vectors.ordering import rank as rank
from polyformula.functions.vectors.ordering import rev as rev
from polyformula.functions.vectors.ordering import sort as sort
from polyformula.functions.vectors.ordering import unique as unique
from polyformula.functions.vectors.ordering import which as which
from polyformula.functions.vectors.ordering import which_max as which_max
from polyformula.functions.vectors.ordering import which_min as which_min
from polyformula.functions.vectors.sequences import character as character
from polyformula.functions.vectors.sequences import double as double
from polyformula.functions.vectors.sequences import integer as integer
from polyformula.functions.vectors.sequences import logical as logical
from polyformula.functions.vectors.sequences import numeric as numeric
from polyformula.functions.vectors.sequences import rep as rep
from polyformula.functions.vectors.sequences import rep_len as rep_len
from polyformula.functions.vectors.sequences import seq as seq
from polyformula.functions.vectors.sequences import seq as seq_int
from polyformula.functions.vectors.sequences import seq_along as seq_along
from polyformula.functions.vectors.sequences import seq_len as seq_len
from polyformula.functions.vectors.sequences import vector as vector
from polyformula.functions.vectors.sets import intersect as intersect
from polyformula.functions.vectors.sets import match as match
from polyformula.functions.vectors.sets import setdiff as setdiff
from polyformula.functions.vectors.sets import setequal as setequal
from polyformula.functions.vectors.sets import union as union
from polyformula.functions.vectors.structure import attr as attr
from polyformula.functions.vectors.structure import attributes as attributes
from polyformula.functions.vectors.structure import set_attr as set_attr
from polyformula.functions.vectors.structure import structure as structure
from polyformula.inference.assumptions.functional_form import resettest as reset
from polyformula.inference.assumptions.functional_form import resettest as resettest
from polyformula.inference.assumptions.heteroscedasticity import bptest as bptest
from polyformula.inference.assumptions.heteroscedasticity import gqtest as gqtest
from polyformula.inference.assumptions.heteroscedasticity import leveneTest as leveneTest
from polyformula.inference.assumptions.heteroscedasticity import ncvTest as ncvTest
from polyformula.inference.assumptions.serial_correlation import bgtest as bgtest
from polyformula.inference.assumptions.serial_correlation import durbinWatsonTest as durbinWatsonTest
from polyformula.inference.assumptions.serial_correlation import durbinWatsonTest as dwt
from polyformula.inference.assumptions.serial_correlation import dwtest as dwtest
from polyformula.inference.coefficients.autocorrelation import NeweyWest as NeweyWest
from polyformula.inference.coefficients.autocorrelation import bwAndrews as bwAndrews
from polyformula.inference.coefficients.autocorrelation import bwNeweyWest as bwNeweyWest
from polyformula.inference.coefficients.autocorrelation import kernHAC as kernHAC
from polyformula.inference.coefficients.autocorrelation import vcovHAC as vcovHAC
from polyformula.inference.coefficients.coeftest import coefci as coefci
from polyformula.inference.coefficients.coeftest import coeftest as coeftest
from polyformula.inference.coefficients.delta_method import deltaMethod as deltaMethod
from polyformula.inference.coefficients.delta_method import dose_p as dose_p
from polyformula.inference.coefficients.dummies import dummy_coef as dummy_coef
from polyformula.inference.coefficients.hypotheses import linearHypothesis as lht
from polyformula.inference.coefficients.hypotheses import linearHypothesis as linearHypothesis
from polyformula.inference.coefficients.hypotheses import matchCoefs as matchCoefs
from polyformula.inference.coefficients.nested import encomptest as encomptest
from polyformula.inference.coefficients.nested import lrtest as lrtest
from polyformula.inference.coefficients.nested import waldtest as waldtest
from polyformula.inference.coefficients.sandwiches import bread as bread
from polyformula.inference.coefficients.sandwiches import estfun as estfun
from polyformula.inference.coefficients.sandwiches import hccm as hccm
from polyformula.inference.coefficients.sandwiches import meat as meat
from polyformula.inference.coefficients.sandwiches import sandwich as sandwich
from polyformula.inference.coefficients.sandwiches import vcovCL as vcovCL
from polyformula.inference.coefficients.sandwiches import vcovHC as vcovHC
from polyformula.inference.diagnostics.collinearity import alias as alias
from polyformula.inference.diagnostics.collinearity import faraway_vif as faraway_vif
from polyformula.inference.diagnostics.collinearity import vif as vif
from polyformula.inference.diagnostics.deletion import covratio as covratio
from polyformula.inference.diagnostics.deletion import dfbeta as dfbeta
from polyformula.inference.diagnostics.deletion import dfbetas as dfbetas
from polyformula.inference.diagnostics.deletion import dffits as dffits
from polyformula.inference.diagnostics.deletion import influence as influence
from polyformula.inference.diagnostics.deletion import influence_measures as influence_measures
from polyformula.inference.diagnostics.deletion import lm_influence as lm_influence
from polyformula.inference.diagnostics.deletion import outlierTest as outlierTest
from polyformula.inference.diagnostics.influence import cooks_distance as cooks_distance
from polyformula.inference.diagnostics.influence import hatvalues as hatvalues
from polyformula.inference.diagnostics.influence import rstandard as rstandard
from polyformula.inference.diagnostics.influence import rstudent as rstudent
from polyformula.inference.diagnostics.influence import stdres as stdres
from polyformula.inference.diagnostics.influence import studres as studres
from polyformula.inference.means.letters import cld as cld
from polyformula.inference.means.term_tests import joint_tests as joint_tests
from polyformula.inference.means.verbs import contrast as contrast
from polyformula.inference.means.verbs import emmeans as emmeans
from polyformula.inference.means.verbs import emtrends as emtrends
from polyformula.inference.means.verbs import lsmeans as lsmeans
from polyformula.inference.means.verbs import ref_grid as ref_grid
from polyformula.inference.means.verbs import regrid_ as regrid
from polyformula.inference.means.verbs import test_ as test
from polyformula.inference.panels import pFtest as pFtest
from polyformula.inference.panels import phtest as phtest
from polyformula.inference.panels import plmtest as plmtest
from polyformula.inference.parts import effects as effects
from polyformula.inference.parts import getCall as getCall
from polyformula.inference.parts import model_response as model_response
from polyformula.inference.parts import sumary as sumary
from polyformula.inference.parts import weighted_residuals as weighted_residuals
from polyformula.inference.resampling.bootstrap import boot as boot
from polyformula.inference.resampling.intervals import boot_ci as boot_ci
from polyformula.inference.resampling.simulation import simulate as simulate
from polyformula.inference.samples.association import cor_test as cor_test
from polyformula.inference.samples.confusion import confusionMatrix as confusionMatrix
from polyformula.inference.samples.counts import chisq_test as chisq_test
from polyformula.inference.samples.fisher import fisher_test as fisher_test
from polyformula.inference.samples.groups import bartlett_test as bartlett_test
from polyformula.inference.samples.groups import fligner_test as fligner_test
from polyformula.inference.samples.groups import kruskal_test as kruskal_test
from polyformula.inference.samples.groups import oneway_test as oneway_test
from polyformula.inference.samples.groups import pairwise_t_test as pairwise_t_test
from polyformula.inference.samples.means import shapiro_test as shapiro_test
from polyformula.inference.samples.means import t_test as t_test
from polyformula.inference.samples.means import var_test as var_test
from polyformula.inference.samples.p_adjust import p_adjust as p_adjust
from polyformula.inference.samples.proportions import binom_test as binom_test
from polyformula.inference.samples.proportions import prop_test as prop_test
from polyformula.inference.samples.ranks import ks_test as ks_test
from polyformula.inference.samples.ranks import wilcox_test as wilcox_test
from polyformula.inference.samples.reading import Pair as Pair
from polyformula.inference.selection.single_terms import add1 as add1
from polyformula.inference.selection.single_terms import addterm as addterm
from polyformula.inference.selection.single_terms import drop1 as drop1
from polyformula.inference.selection.single_terms import dropterm as dropterm
from polyformula.inference.selection.stepwise import step as step
from polyformula.inference.selection.stepwise import stepAIC as stepAIC
from polyformula.inference.variance.aov import aov as aov
from polyformula.inference.variance.aov import manova as manova
from polyformula.inference.variance.aov import summary_aov as summary_aov
from polyformula.inference.variance.aov import summary_lm as summary_lm
from polyformula.inference.variance.contrast_errors import se_contrast as se_contrast
from polyformula.inference.variance.model_tables import model_tables as model_tables
from polyformula.inference.variance.partial_anova import Anova as Anova
from polyformula.inference.variance.partial_anova import Anova as Manova
from polyformula.inference.variance.tukey import TukeyHSD as TukeyHSD
from polyformula.interop.augment import augment as augment
from polyformula.interop.knitr.document import as_is as as_is
from polyformula.interop.knitr.document import chunk_runs as chunk_runs
from polyformula.interop.knitr.document import include_graphics as include_graphics
from polyformula.interop.knitr.document import is_html_output as is_html_output
from polyformula.interop.knitr.document import is_latex_output as is_latex_output
from polyformula.interop.knitr.document import prose as prose
from polyformula.interop.knitr.document import r_version as R_Version
from polyformula.interop.plotnine import lm_smoother as lm_smoother
from polyformula.interop.tables.brief import display as display
from polyformula.interop.tables.etable import etable as esttable
from polyformula.interop.tables.etable import etable as etable
from polyformula.interop.tables.frames import kable as kable
from polyformula.interop.tables.frames import kable as kbl
from polyformula.interop.tables.frames import xtable as xtable
from polyformula.interop.tables.model_table import model_table as model_table
from polyformula.interop.tables.modelsummary import modelsummary as modelsummary
from polyformula.interop.tables.modelsummary import modelsummary as msummary
from polyformula.interop.tables.stargazer import stargazer as stargazer
from polyformula.interop.tibbles import add_predictions as add_predictions
from polyformula.interop.tibbles import add_residuals as add_residuals
from polyformula.interop.tibbles import broom_augment as broom_augment
from polyformula.interop.tibbles import broom_glance as broom_glance
from polyformula.interop.tibbles import broom_tidy as broom_tidy
from polyformula.interop.tibbles import get_correlation as get_correlation
from polyformula.interop.tibbles import get_regression_points as get_regression_points
from polyformula.interop.tibbles import get_regression_summaries as get_regression_summaries
from polyformula.interop.tibbles import get_regression_table as get_regression_table
from polyformula.interop.tibbles import rmse as modelr_rmse
from polyformula.interop.tibbles import seq_range as seq_range
from polyformula.interop.tidy import glance as glance
from polyformula.interop.tidy import tidy as tidy
from polyformula.models.additive.gam import gam as gam
from polyformula.models.additive.smooth_spline import smooth_spline as smooth_spline
from polyformula.models.families.family import Gamma as Gamma
from polyformula.models.families.family import binomial as binomial
from polyformula.models.families.family import gaussian as gaussian
from polyformula.models.families.family import inverse_gaussian as inverse_gaussian
from polyformula.models.families.family import make_link as make_link
from polyformula.models.families.family import negative_binomial_family as negative_binomial
from polyformula.models.families.family import poisson as poisson
from polyformula.models.families.family import quasi as quasi
from polyformula.models.families.family import quasibinomial as quasibinomial
from polyformula.models.families.family import quasipoisson as quasipoisson
from polyformula.models.generalized.glm import glm as glm
from polyformula.models.generalized.negative_binomial import glm_nb as glm_nb
from polyformula.models.generalized.scoring import glm_control as glm_control
from polyformula.models.gls.structures import corAR1 as corAR1
from polyformula.models.gls.structures import corCAR1 as corCAR1
from polyformula.models.gls.structures import corCompSymm as corCompSymm
from polyformula.models.gls.structures import varExp as varExp
from polyformula.models.gls.structures import varFixed as varFixed
from polyformula.models.gls.structures import varIdent as varIdent
from polyformula.models.gls.structures import varPower as varPower
from polyformula.models.gls.verbs import gls as gls
from polyformula.models.gls.verbs import intervals as intervals
from polyformula.models.gls.verbs import lme as lme
from polyformula.models.likelihood import AIC as AIC
from polyformula.models.likelihood import BIC as BIC
from polyformula.models.likelihood import extractAIC as extractAIC
from polyformula.models.likelihood import logLik as logLik
from polyformula.models.linear.fit import lm as lm
from polyformula.models.linear.m_estimation import psi_bisquare as psi_bisquare
from polyformula.models.linear.m_estimation import psi_hampel as psi_hampel
from polyformula.models.linear.m_estimation import psi_huber as psi_huber
from polyformula.models.linear.m_estimation import rlm as rlm
from polyformula.models.matrices import hat as hat
from polyformula.models.matrices import model_frame as model_frame
from polyformula.models.matrices import model_matrix as model_matrix
from polyformula.models.mixed.generalized import glmer as glmer
from polyformula.models.mixed.linear import lmer as lmer
from polyformula.models.mixed.linear import lmerTest_lmer as lmerTest_lmer
from polyformula.models.mixed.verbs import KRmodcomp as KRmodcomp
from polyformula.models.mixed.verbs import VarCorr as VarCorr
from polyformula.models.mixed.verbs import fixef as fixed_effects
from polyformula.models.mixed.verbs import fixef as fixef
from polyformula.models.mixed.verbs import isSingular as isSingular
from polyformula.models.mixed.verbs import lmerControl as glmerControl
from polyformula.models.mixed.verbs import lmerControl as lmerControl
from polyformula.models.mixed.verbs import ngrps as ngrps
from polyformula.models.mixed.verbs import ranef as random_effects
from polyformula.models.mixed.verbs import ranef as ranef
from polyformula.models.mixed.verbs import ranova as rand
from polyformula.models.mixed.verbs import ranova as ranova
from polyformula.models.mixed.verbs import refit as refit
from polyformula.models.nonlinear.fit import getInitial as getInitial
from polyformula.models.nonlinear.fit import nls as nls
from polyformula.models.nonlinear.gauss_newton import nls_control as nls_control
from polyformula.models.nonlinear.self_starting import SSasymp as SSasymp
from polyformula.models.nonlinear.self_starting import SSasympOrig as SSasympOrig
from polyformula.models.nonlinear.self_starting import SSfpl as SSfpl
from polyformula.models.nonlinear.self_starting import SSgompertz as SSgompertz
from polyformula.models.nonlinear.self_starting import SSlogis as SSlogis
from polyformula.models.nonlinear.self_starting import SSmicmen as SSmicmen
from polyformula.models.panel.design_based import iv_robust as iv_robust
from polyformula.models.panel.design_based import lm_robust as lm_robust
from polyformula.models.panel.feols import feols as feols
from polyformula.models.panel.feols import ssc as ssc
from polyformula.models.panel.index import by_panel as by_panel
from polyformula.models.panel.index import pdata_frame as pdata_frame
from polyformula.models.panel.index import pdim as pdim
from polyformula.models.panel.index import pvar as pvar
from polyformula.models.panel.ivreg import ivreg as ivreg
from polyformula.models.panel.plm import plm as plm
from polyformula.models.shrinkage.components import MSEP as MSEP
from polyformula.models.shrinkage.components import RMSEP as RMSEP
from polyformula.models.shrinkage.components import pcr as pcr
from polyformula.models.shrinkage.components import plsr as plsr
from polyformula.models.shrinkage.cross_validation import cv_glmnet as cv_glmnet
from polyformula.models.shrinkage.glmnet import glmnet as glmnet
from polyformula.models.shrinkage.ridge import lm_ridge as lm_ridge
from polyformula.models.shrinkage.ridge import select as MASS_select
from polyformula.models.smooth.loess import loess as loess
from polyformula.models.smooth.loess import loess_control as loess_control
from polyformula.models.update import update as update
from polyformula.models.verbs import anova as anova
from polyformula.models.verbs import coef as coef
from polyformula.models.verbs import coef as coefficients
from polyformula.models.verbs import confint as confint
from polyformula.models.verbs import confint_default as confint_default
from polyformula.models.verbs import deviance as deviance
from polyformula.models.verbs import df_residual as df_residual
from polyformula.models.verbs import family as family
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
from polyformula.models.verbs import weights as weights
from polyformula.plots.additions.annotations import axis as axis
from polyformula.plots.additions.annotations import box as box
from polyformula.plots.additions.annotations import grid as grid
from polyformula.plots.additions.annotations import identify as identify
from polyformula.plots.additions.annotations import mtext as mtext
from polyformula.plots.additions.annotations import text as text
from polyformula.plots.additions.annotations import title as title
from polyformula.plots.additions.legend import legend as legend
from polyformula.plots.additions.series import abline as abline
from polyformula.plots.additions.series import lines as lines
from polyformula.plots.additions.series import matlines as matlines
from polyformula.plots.additions.series import matpoints as matpoints
from polyformula.plots.additions.series import panel_smooth as panel_smooth
from polyformula.plots.additions.series import points as points
from polyformula.plots.additions.shapes import arrows as arrows
from polyformula.plots.additions.shapes import polygon as polygon
from polyformula.plots.additions.shapes import rect as rect
from polyformula.plots.additions.shapes import rug as rug
from polyformula.plots.additions.shapes import segments as segments
from polyformula.plots.charts.bars import barplot as barplot
from polyformula.plots.charts.boxes import boxplot as boxplot
from polyformula.plots.charts.boxes import boxplot_stats as boxplot_stats
from polyformula.plots.charts.boxes import stripchart as stripchart
from polyformula.plots.charts.conditioned import coplot as coplot
from polyformula.plots.charts.curves import curve as curve
from polyformula.plots.charts.histogram import hist as hist
from polyformula.plots.charts.means import dotplot as dotplot
from polyformula.plots.charts.means import emmip as emmip
from polyformula.plots.charts.means import interaction_plot as interaction_plot
from polyformula.plots.charts.pairs import pairs as pairs
from polyformula.plots.charts.quantiles import halfnorm as halfnorm
from polyformula.plots.charts.quantiles import qqline as qqline
from polyformula.plots.charts.quantiles import qqnorm as qqnorm
from polyformula.plots.charts.quantiles import qqplot as qqplot
from polyformula.plots.charts.scatter import matplot as matplot
from polyformula.plots.charts.shares import mosaicplot as mosaicplot
from polyformula.plots.charts.shares import pie as pie
from polyformula.plots.charts.surfaces import contour as contour
from polyformula.plots.charts.surfaces import corrplot as corrplot
from polyformula.plots.charts.surfaces import image as image
from polyformula.plots.charts.surfaces import kde2d as kde2d
from polyformula.plots.charts.surfaces import persp as persp
from polyformula.plots.charts.surfaces import scatter3D as scatter3D
from polyformula.plots.colours import adjustcolor as adjustcolor
from polyformula.plots.colours import alpha as alpha
from polyformula.plots.colours import col2rgb as col2rgb
from polyformula.plots.colours import colorRampPalette as colorRampPalette
from polyformula.plots.colours import colors as colors
from polyformula.plots.colours import colors as colours
from polyformula.plots.colours import gg_col as gg_col
from polyformula.plots.colours import gray as gray
from polyformula.plots.colours import gray as grey
from polyformula.plots.colours import gray_colors as gray_colors
from polyformula.plots.colours import gray_colors as grey_colors
from polyformula.plots.colours import heat_colors as heat_colors
from polyformula.plots.colours import palette as palette
from polyformula.plots.colours import rainbow as rainbow
from polyformula.plots.colours import rgb as rgb
from polyformula.plots.colours import terrain_colors as terrain_colors
from polyformula.plots.devices import dev_copy as dev_copy
from polyformula.plots.devices import dev_cur as dev_cur
from polyformula.plots.devices import dev_list as dev_list
from polyformula.plots.devices import dev_new as X11
from polyformula.plots.devices import dev_new as dev_new
from polyformula.plots.devices import dev_new as quartz
from polyformula.plots.devices import dev_new as windows
from polyformula.plots.devices import dev_new as x11
from polyformula.plots.devices import dev_off as dev_off
from polyformula.plots.devices import graphics_off as graphics_off
from polyformula.plots.devices import jpeg as jpeg
from polyformula.plots.devices import pdf as pdf
from polyformula.plots.devices import png as png
from polyformula.plots.devices import show_plots as show_plots
from polyformula.plots.devices import svg as svg
from polyformula.plots.devices import tiff as tiff
from polyformula.plots.diagnostics.box_cox import boxcox as boxcox
from polyformula.plots.diagnostics.car_plots import confidenceEllipse as confidenceEllipse
from polyformula.plots.diagnostics.car_plots import influencePlot as influencePlot
from polyformula.plots.diagnostics.car_plots import qqPlot as qqPlot
from polyformula.plots.diagnostics.choices import validationplot as validationplot
from polyformula.plots.diagnostics.terms import avPlots as avPlot
from polyformula.plots.diagnostics.terms import avPlots as avPlots
from polyformula.plots.diagnostics.terms import crPlots as crPlot
from polyformula.plots.diagnostics.terms import crPlots as crPlots
from polyformula.plots.diagnostics.terms import plot_Gam as plot_Gam
from polyformula.plots.diagnostics.terms import residualPlots as residualPlots
from polyformula.plots.diagnostics.terms import termplot as termplot
from polyformula.plots.dispatch import plot as plot
from polyformula.plots.dispatch import plot as plot_default
from polyformula.plots.fitted.curves import plot_fit as plot_fit
from polyformula.plots.grammar.pairs import ggpairs as ggpairs
from polyformula.plots.grammar.plot import ggplot as ggplot
from polyformula.plots.grammar.plot import ggsave as ggsave
from polyformula.plots.grammar.plot import plot_grid as plot_grid
from polyformula.plots.grammar.settings import for_plotnine as for_plotnine
from polyformula.plots.par import layout as layout
from polyformula.plots.par import par as par
from polyformula.plots.par import plot_new as frame
from polyformula.plots.par import plot_new as plot_new
from polyformula.plots.par import plot_window as plot_window
from polyformula.plots.plotmath import as_expression as as_expression
from polyformula.plots.plotmath import bquote as bquote
from polyformula.plots.plotmath import expression as expression
from polyformula.porter.porting import port as port
Inf: float
LETTERS: Any
NA: Any
NaN: float
acos: Callable[..., Any]
acosh: Callable[..., Any]
asin: Callable[..., Any]
asinh: Callable[..., Any]
atan: Callable[..., Any]
atanh: Callable[..., Any]
ceiling: Callable[..., Any]
col_character: Callable[..., Any]
col_double: Callable[..., Any]
col_factor: Callable[..., Any]
col_guess: Callable[..., Any]
col_integer: Callable[..., Any]
col_logical: Callable[..., Any]
col_number: Callable[..., Any]
col_skip: Callable[..., Any]
cos: Callable[..., Any]
cosh: Callable[..., Any]
cospi: Callable[..., Any]
day: Callable[..., Any]
digamma: Callable[..., Any]
dmy: Callable[..., Any]
dmy_hm: Callable[..., Any]
dmy_hms: Callable[..., Any]
exp: Callable[..., Any]
expm1: Callable[..., Any]
factorial: Callable[..., Any]
floor: Callable[..., Any]
gamma: Callable[..., Any]
hour: Callable[..., Any]
imap: Callable[..., Any]
imap_chr: Callable[..., Any]
imap_dbl: Callable[..., Any]
imap_df: Callable[..., Any]
imap_dfc: Callable[..., Any]
imap_dfr: Callable[..., Any]
imap_int: Callable[..., Any]
imap_lgl: Callable[..., Any]
iwalk: Callable[..., Any]
letters: Any
lfactorial: Callable[..., Any]
lgamma: Callable[..., Any]
log10: Callable[..., Any]
log1p: Callable[..., Any]
log2: Callable[..., Any]
map2: Callable[..., Any]
map2_chr: Callable[..., Any]
map2_dbl: Callable[..., Any]
map2_df: Callable[..., Any]
map2_dfc: Callable[..., Any]
map2_dfr: Callable[..., Any]
map2_int: Callable[..., Any]
map2_lgl: Callable[..., Any]
map: Callable[..., Any]
map_chr: Callable[..., Any]
map_dbl: Callable[..., Any]
map_df: Callable[..., Any]
map_dfc: Callable[..., Any]
map_dfr: Callable[..., Any]
map_int: Callable[..., Any]
map_lgl: Callable[..., Any]
mdy: Callable[..., Any]
mdy_hm: Callable[..., Any]
mdy_hms: Callable[..., Any]
minute: Callable[..., Any]
month: Callable[..., Any]
month_abb: Any
month_name: Any
p_adjust_methods: Any
pi: float
pmap: Callable[..., Any]
pmap_chr: Callable[..., Any]
pmap_dbl: Callable[..., Any]
pmap_df: Callable[..., Any]
pmap_dfc: Callable[..., Any]
pmap_dfr: Callable[..., Any]
pmap_int: Callable[..., Any]
pmap_lgl: Callable[..., Any]
pwalk: Callable[..., Any]
quarter: Callable[..., Any]
sign: Callable[..., Any]
sin: Callable[..., Any]
sinh: Callable[..., Any]
sinpi: Callable[..., Any]
slice_head: Callable[..., Any]
slice_max: Callable[..., Any]
slice_min: Callable[..., Any]
slice_tail: Callable[..., Any]
sqrt: Callable[..., Any]
str_detect: Callable[..., Any]
str_ends: Callable[..., Any]
str_remove: Callable[..., Any]
str_remove_all: Callable[..., Any]
str_replace: Callable[..., Any]
str_replace_all: Callable[..., Any]
str_squish: Callable[..., Any]
str_starts: Callable[..., Any]
str_to_lower: Callable[..., Any]
str_to_title: Callable[..., Any]
str_to_upper: Callable[..., Any]
tan: Callable[..., Any]
tanh: Callable[..., Any]
trunc: Callable[..., Any]
walk2: Callable[..., Any]
walk: Callable[..., Any]
wday: Callable[..., Any]
week: Callable[..., Any]
yday: Callable[..., Any]
year: Callable[..., Any]
ymd: Callable[..., Any]
ymd_hm: Callable[..., Any]
ymd_hms: Callable[..., Any]

__all__ = [
    "AIC", "Anova", "BIC", "C", "Filter", "Gamma", "I", "IQR", "Inf", "KRmodcomp", "LETTERS",
    "MASS_select", "MSEP", "Manova", "Map", "NA", "NCOL", "NROW", "NaN", "NeweyWest", "Pair",
    "RMSEP", "RNGkind", "R_Version", "Reduce", "SSasymp", "SSasympOrig", "SSfpl", "SSgompertz",
    "SSlogis", "SSmicmen", "Sys_Date", "TukeyHSD", "VarCorr", "X11", "abline", "abs", "acos",
    "acosh", "across", "add1", "addNA", "add_count", "add_predictions", "add_residuals", "add_row",
    "add_tally", "addmargins", "addterm", "adjustcolor", "aggregate", "alias", "all", "all_equal",
    "all_subsets", "all_vars", "alpha", "and_then", "anova", "anti_join", "any", "anyNA", "aov",
    "append", "apply", "arrange", "array", "arrows", "as_Date", "as_POSIXct", "as_character",
    "as_data_frame", "as_date", "as_difftime", "as_double", "as_expression", "as_factor",
    "as_formula", "as_integer", "as_is", "as_list", "as_logical", "as_matrix", "as_numeric",
    "as_ordered", "as_table", "as_tibble", "as_vector", "asin", "asinh", "at", "atan", "atan2",
    "atanh", "attach", "attached", "attr", "attributes", "augment", "autoprint", "avPlot",
    "avPlots", "ave", "avg_slopes", "axis", "backsolve", "barplot", "bartlett_test", "basename",
    "between", "bgtest", "bind_cols", "bind_rows", "binom_test", "binomial", "boot", "boot_ci",
    "boot_logit", "box", "boxcox", "boxplot", "boxplot_stats", "bptest", "bquote", "bread",
    "broom_augment", "broom_glance", "broom_tidy", "bs", "bwAndrews", "bwNeweyWest", "bw_nrd",
    "bw_nrd0", "by", "by_panel", "by_position", "c", "c_across", "case_of", "case_when", "cat",
    "cbind", "ceiling", "character", "chisq_test", "chol", "chol2inv", "choose", "chunk_runs",
    "class_", "cld", "clean_names", "coalesce", "coef", "coefci", "coefficients", "coeftest",
    "col2rgb", "colMeans", "colSums", "col_character", "col_double", "col_factor", "col_guess",
    "col_integer", "col_logical", "col_number", "col_skip", "colnames", "colon", "colorRampPalette",
    "colors", "colours", "cols", "column_to_rownames", "combn", "complete", "complete_cases",
    "conditionMessage", "confidenceEllipse", "confint", "confint_default", "confusionMatrix",
    "contour", "contr_SAS", "contr_helmert", "contr_poly", "contr_sum", "contr_treatment",
    "contrast", "contrasts", "cooks_distance", "coplot", "cor", "corAR1", "corCAR1", "corCompSymm",
    "cor_test", "corrplot", "cos", "cosh", "cospi", "count", "cov", "cov2cor", "covratio", "crPlot",
    "crPlots", "crossing", "crossprod", "cummax", "cummean", "cummin", "cumprod", "cumsum",
    "cur_data", "curve", "cut", "cut_number", "cv_glm", "cv_glmnet", "data_class", "data_frame",
    "data_matrix", "dataset", "day", "dbeta", "dbinom", "dchisq", "ddply", "deltaMethod",
    "dense_rank", "density", "density_default", "deparse", "desc", "det", "detach", "dev_copy",
    "dev_cur", "dev_list", "dev_new", "dev_off", "deviance", "dexp", "df", "df_residual", "dfbeta",
    "dfbetas", "dffits", "dgamma", "diag", "diff", "difftime", "digamma", "dim", "dimnames", "dir",
    "dir_create", "dir_exists", "dirname", "display", "distinct", "dlnorm", "dlogis", "dmy",
    "dmy_hm", "dmy_hms", "dnorm", "do", "do_call", "dose_p", "dotplot", "double", "dplyr_intersect",
    "dplyr_recode", "dplyr_setdiff", "dplyr_union", "dpois", "drop", "drop1", "drop_na",
    "droplevels", "dropterm", "dt", "dummy_coef", "dunif", "duplicated", "durbinWatsonTest", "dwt",
    "dwtest", "e1071_kurtosis", "e1071_skewness", "each", "ecdf", "effects", "eigen", "element",
    "eliminate", "emmeans", "emmip", "emtrends", "encomptest", "endsWith", "enframe", "equation",
    "estfun", "esttable", "etable", "exp", "expand", "expand_grid", "expm1", "expression",
    "extractAIC", "factor", "factorial", "family", "faraway_vif", "fct_collapse", "fct_drop",
    "fct_infreq", "fct_inorder", "fct_lump", "fct_lump_n", "fct_recode", "fct_relevel",
    "fct_reorder", "fct_rev", "feols", "file_exists", "file_ext", "file_path", "file_path_sans_ext",
    "fill", "filter", "findInterval", "first", "fisher_test", "fitted", "fitted_values", "fivenum",
    "fixed", "fixed_effects", "fixef", "fligner_test", "floor", "for_plotnine", "forcats_as_factor",
    "foreign_read_dta", "format", "formatC", "format_pval", "formula", "forwardsolve", "frame",
    "ftable", "full_join", "gam", "gamma", "gather", "gaussian", "getCall", "getElement",
    "getInitial", "get_correlation", "get_regression_points", "get_regression_summaries",
    "get_regression_table", "getwd", "gg_col", "ggpairs", "ggplot", "ggsave", "ginv", "gl",
    "glance", "glimpse", "glm", "glm_control", "glm_nb", "glmer", "glmerControl", "glmnet", "gls",
    "gqtest", "graphics_off", "gray", "gray_colors", "grep", "grepl", "grey", "grey_colors", "grid",
    "group_by", "group_map", "group_modify", "group_split", "gsub", "halfnorm", "hat", "hatvalues",
    "hccm", "head", "heat_colors", "here", "hist", "hour", "identical", "identify", "identity",
    "if_all", "if_any", "if_else", "ifelse", "ilogit", "image", "imap", "imap_chr", "imap_dbl",
    "imap_df", "imap_dfc", "imap_dfr", "imap_int", "imap_lgl", "in_folder", "include_graphics",
    "influence", "influencePlot", "influence_measures", "inherits", "inner_join", "integer",
    "integrate", "interaction", "interaction_plot", "intersect", "intervals", "inv_logit",
    "inverse_gaussian", "invlogit", "isFALSE", "isSingular", "isTRUE", "is_array", "is_character",
    "is_data_frame", "is_double", "is_element", "is_factor", "is_finite", "is_function",
    "is_html_output", "is_infinite", "is_integer", "is_latex_output", "is_list", "is_logical",
    "is_matrix", "is_na", "is_nan", "is_null", "is_numeric", "is_ordered", "is_table", "is_vector",
    "item", "items", "iv_robust", "ivreg", "iwalk", "jitter", "joint_tests", "jpeg", "kable",
    "kappa", "kbl", "kde2d", "keep", "kernHAC", "kruskal_test", "ks_test", "lag", "lapply", "last",
    "layout", "lead", "left_join", "legend", "length", "lengths", "letters", "levels", "leveneTest",
    "lfactorial", "lgamma", "lht", "linearHypothesis", "lines", "linest", "list", "list_files",
    "list_rbind", "lm", "lm_fit", "lm_influence", "lm_ridge", "lm_robust", "lm_smoother", "lm_wfit",
    "lme", "lmer", "lmerControl", "lmerTest_lmer", "load", "loess", "loess_control", "log", "log10",
    "log1p", "log2", "logLik", "logical", "lower_tri", "lowess", "lrtest", "lsfit", "lsmeans",
    "mad", "mahalanobis", "make_link", "make_names", "manova", "map", "map2", "map2_chr",
    "map2_dbl", "map2_df", "map2_dfc", "map2_dfr", "map2_int", "map2_lgl", "map_chr", "map_dbl",
    "map_df", "map_dfc", "map_dfr", "map_int", "map_lgl", "mapply", "marginSums", "margin_table",
    "match", "matchCoefs", "match_arg", "matlines", "matplot", "matpoints", "matrix", "max", "mdy",
    "mdy_hm", "mdy_hms", "mean", "meat", "median", "melt", "member", "merge", "message", "min",
    "min_rank", "minute", "mode", "model_frame", "model_matrix", "model_response", "model_table",
    "model_tables", "modelr_data_grid", "modelr_rmse", "modelsummary", "moments_kurtosis",
    "moments_skewness", "month", "month_abb", "month_name", "months", "mosaicplot", "msummary",
    "mtext", "mutate", "mvrnorm", "n", "n_distinct", "na_contiguous", "na_exclude", "na_fail",
    "na_if", "na_omit", "na_pass", "named", "names", "nchar", "ncol", "ncvTest", "near",
    "negative_binomial", "nest", "nest_by", "ngrps", "nlevels", "nls", "nls_control", "nobs",
    "noquote", "normal_equations", "not_ported", "nrow", "ns", "nth", "ntile", "numeric", "offset",
    "oneway_test", "optim", "optimise", "optimize", "or_else", "order", "ordered", "outer",
    "outlierTest", "pFtest", "p_adjust", "p_adjust_methods", "pairs", "pairwise_t_test", "palette",
    "panel_smooth", "par", "parse_number", "paste", "paste0", "pbeta", "pbinom", "pchisq", "pcr",
    "pdata_frame", "pdf", "pdim", "percent_rank", "persp", "pexp", "pf", "pgamma", "phtest", "pi",
    "pick", "pie", "pivot_longer", "pivot_wider", "plm", "plmtest", "plnorm", "plogis", "plot",
    "plot_Gam", "plot_default", "plot_fit", "plot_grid", "plot_new", "plot_window", "plsr", "pluck",
    "plyr_mutate", "plyr_summarise", "plyr_summarize", "pmap", "pmap_chr", "pmap_dbl", "pmap_df",
    "pmap_dfc", "pmap_dfr", "pmap_int", "pmap_lgl", "pmax", "pmin", "png", "pnorm", "points",
    "poisson", "poly", "polygon", "polym", "port", "ppoints", "ppois", "prcomp", "predict",
    "pretty", "prettyNum", "print", "printCoefmat", "prod", "prop_table", "prop_test",
    "proportions", "prose", "psi_bisquare", "psi_hampel", "psi_huber", "pt", "ptukey", "pull",
    "punif", "purrr_set_names", "put", "put_element", "pvar", "pwalk", "qbeta", "qbinom", "qchisq",
    "qexp", "qf", "qgamma", "qlnorm", "qlogis", "qnorm", "qpois", "qqPlot", "qqline", "qqnorm",
    "qqplot", "qr", "qr_Q", "qr_R", "qr_coef", "qr_default", "qr_fitted", "qr_qty", "qr_qy",
    "qr_resid", "qr_solve", "qt", "qtukey", "quantile", "quarter", "quartz", "quasi",
    "quasibinomial", "quasipoisson", "qunif", "rainbow", "rand", "random_effects", "random_seed",
    "ranef", "range", "rank", "ranova", "rbind", "rbinom", "rchisq", "readLines", "readRDS",
    "read_csv", "read_csv2", "read_delim", "read_delim2", "read_dta", "read_excel", "read_rds",
    "read_sav", "read_spss", "read_table", "read_xlsx", "readr_read_csv", "readr_read_csv2",
    "readr_read_delim", "readr_read_table", "readr_read_tsv", "readr_write_csv",
    "readr_write_delim", "readr_write_tsv", "recoded", "rect", "reduce", "ref_grid", "refit",
    "reformulate", "reframe", "regex", "regrid", "regsubsets", "relevel", "relocate", "rename",
    "rename_with", "renumber", "reorder", "rep", "rep_len", "replace", "replace_na", "replicate",
    "reset", "resettest", "reshape", "resid", "residualPlots", "residuals", "rev", "rexp", "rf",
    "rgamma", "rgb", "right_join", "rlm", "rlnorm", "rmvnorm", "rnorm", "round", "rowMeans",
    "rowSums", "row_names", "row_number", "rowid_to_column", "rownames", "rownames_to_column",
    "rowwise", "rpois", "rprint", "rstandard", "rstudent", "rt", "rug", "runif", "sample",
    "sample_frac", "sample_int", "sample_n", "sample_split", "sandwich", "sapply", "saveRDS",
    "scale", "scatter3D", "sd", "se_contrast", "segments", "select", "select_degree", "selection",
    "semi_join", "separate", "seq", "seq_along", "seq_int", "seq_len", "seq_range", "setNames",
    "set__Random_seed", "set_attr", "set_colnames", "set_contrasts", "set_diag", "set_dim",
    "set_dimnames", "set_levels", "set_names", "set_random_seed", "set_row_names", "set_rownames",
    "set_seed", "set_units", "setdiff", "setequal", "setwd", "shapiro_test", "show_plots",
    "shown_as", "sigma", "sign", "signif", "simulate", "sin", "sinh", "sinpi", "slice",
    "slice_head", "slice_max", "slice_min", "slice_sample", "slice_tail", "slopes", "smooth_spline",
    "solve", "sort", "split", "spread", "sprintf", "sqrt", "ssc", "stack", "stargazer", "start_in",
    "startsWith", "stats_lag", "stdres", "step", "stepAIC", "stop", "stopifnot", "str", "str_c",
    "str_count", "str_detect", "str_ends", "str_extract", "str_glue", "str_length", "str_pad",
    "str_remove", "str_remove_all", "str_replace", "str_replace_all", "str_split", "str_squish",
    "str_starts", "str_sub", "str_to_lower", "str_to_title", "str_to_upper", "str_trim", "strftime",
    "stripchart", "strptime", "strrep", "strsplit", "structure", "studres", "sub", "subset",
    "substr", "substring", "sum", "sumary", "summarise", "summarize", "summary", "summary_aov",
    "summary_lm", "svd", "svg", "sweep", "t", "t_test", "table", "tabulate", "tail", "tally", "tan",
    "tanh", "tapply", "tbl_df", "tcrossprod", "tempdir", "tempfile", "termplot", "terms",
    "terrain_colors", "test", "text", "tibble", "tibble_data_frame", "tidy", "tidyr_expand_grid",
    "tiff", "title", "toString", "tolower", "top_n", "toupper", "transform", "transmute", "tribble",
    "trimws", "trunc", "turning_points", "typeof", "unclass", "ungroup", "union", "unique",
    "uniroot", "unite", "units", "unkept_folder", "unlist", "unname", "unnest", "update",
    "upper_tri", "validationplot", "vapply", "var", "varExp", "varFixed", "varIdent", "varPower",
    "var_test", "vcov", "vcovCL", "vcovHAC", "vcovHC", "vector", "vif", "waldtest", "walk", "walk2",
    "warning", "wday", "week", "weekdays", "weighted_mean", "weighted_residuals", "weights",
    "which", "which_max", "which_min", "wilcox_test", "windows", "with_", "within", "writeLines",
    "write_csv", "write_csv2", "write_rds", "write_table", "x11", "xor", "xtable", "xtabs", "yday",
    "year", "ymd", "ymd_hm", "ymd_hms", "zapsmall"
]
