"""What each of our functions gives: by its annotation and its reach, or by its name."""

import inspect
from dataclasses import replace
from typing import Any

import pandas as pd

from polyformula.calls.arguments import Numbers, VectorLike, converter_for
from polyformula.calls.function import Reach, RFunction
from polyformula.porter.rules.arguments import Arguments
from polyformula.porter.rules.models import fit_kind
from polyformula.porter.rules.operators import elementwise_kind, length_key, may_have_dates
from polyformula.porter.translation.kinds import NULL, UNKNOWN, Element, Kind, frame, scalar, vector
from polyformula.porter.translation.known import words
from polyformula.porter.translation.names import keyed, literal_name
from polyformula.porter.translation.translator import Translator
from polyformula.reports.report import Report
from polyformula.syntax.grammar import is_plain_name
from polyformula.syntax.tree import Call, Name, String

_ELEMENTS: dict[str, Element] = {
    **dict.fromkeys(words("factor ordered as.factor as.ordered relevel reorder C addNA"), "factor"),
    **dict.fromkeys(words("paste paste0 sprintf as.character tolower toupper substr"), "text"),
    **dict.fromkeys(words("sub gsub trimws"), "text"),
    **dict.fromkeys(words("is.na is.finite is.nan grepl xor as.logical"), "logical"),
    **dict.fromkeys(words("as.integer nchar abs round signif pmin pmax"), "number"),
    "as.numeric": "double",
    "ave": "double",
    "interaction": "factor",
}
_KEEP_ROWS = words("ifelse cut as.Date format unname I cumsum rank jitter rev").union(_ELEMENTS)
_MATRICES = words(
    "matrix t as.matrix crossprod tcrossprod outer vcov model.matrix chol data.matrix"
)
_ONE_NUMBER = words("mean median sum sd var min max length IQR")
_FRAMES = words("""data.frame as.data.frame expand.grid merge aggregate stack transform within
    model.frame tidy glance augment""")
FITS = words("lm glm aov nls update step stepAIC glm.nb loess manova")
_BY_ROW_OF_FIT = words("fitted residuals hatvalues rstandard rstudent cooks.distance dffits")
_LENGTHS = {"numeric": "length", "seq": "length_out", "rep": "times", "seq_len": "length_out"}
_IGNORE_NAMES = words("""mean var cor cov length table tapply paste paste0 cat unique summary
    as.character aggregate duplicated levels nlevels anyNA interaction class complete.cases lowess
    density""")
_SHOWN_PLOTS = words(
    "density rgb gray grey adjustcolor rainbow colors expression bquote qqPlot influencePlot"
)
_SCALARS: dict[Any, Element] = {float: "number", int: "integer", bool: "logical", str: "text"}


def _folder(function: RFunction) -> str:
    return ".".join(function.body.__module__.split(".")[1:3])


def _is_mathematics(function: RFunction) -> bool:
    return function.reach is Reach.ROW and function.body.__module__.endswith(
        ("mathematics", "distributions")
    )


def ignores_names(function: RFunction) -> bool:
    """Whether a column can keep its labels: they make no difference, or come out as they were."""
    is_report = _folder(function).startswith(
        ("plots.", "inference.samples", "inference.assumptions")
    )
    is_by_label = function.name in ("barplot", "pie", "dotchart", "text", "qqPlot")
    return (
        (is_report and not is_by_label)
        or _is_mathematics(function)
        or function.name in _IGNORE_NAMES
    )


def is_visible(t: Translator, function: RFunction, given: Arguments) -> bool | None:
    """Whether R prints the result at the prompt; None if that depends on the value."""
    if function.name == "pairs" and given.kinds:  # of marginal means, it is their differences
        shape = given.kinds[0].shape
        may_be_means = shape is None and not {"emmeans", "lsmeans"}.isdisjoint(t.packages)
        return None if may_be_means else shape == "report"
    asked = given.nodes.get("plot", given.nodes.get("plotit"))
    if _folder(function).startswith("plots."):
        if function.name == "residualPlots":  # it prints for itself
            return False
        is_silent = given.nodes.get("id") in (Name("FALSE"), Name("F"))
        return (function.name in _SHOWN_PLOTS and not is_silent) or asked in (
            Name("FALSE"),
            Name("F"),
        )
    return function.signature.return_annotation is not None and function.name != "options"


def result_kind(t: Translator, function: RFunction, node: Call, given: Arguments) -> Kind:
    name, kinds, returns = function.name, given.kinds, function.signature.return_annotation
    first = kinds[0] if kinds else UNKNOWN
    if returns is None:
        return NULL
    if name in FITS:
        return fit_kind(t, node, given) if first.shape != "formula" or name != "update" else first
    if name == "summary":
        return Kind("summary" if first.shape == "fit" and first.element else "report", is_bare=True)
    if name == "pairs" and first.shape == "report":
        return first
    if name in ("sigma", "deviance") and not (first.shape == "fit" and first.element):
        return UNKNOWN  # one for each response
    if name in ("as.formula", "reformulate", "formula"):
        return Kind("formula", is_bare=True)
    if name in ("cor", "cov", "var", "AIC", "BIC"):
        vectors = [given.values[key].kind for key in ("x", "y") if key in given.values]
        is_one = all(kind.shape == "vector" for kind in vectors) if vectors else len(kinds) == 1
        return scalar("double") if is_one else UNKNOWN
    if returns in _SCALARS:
        is_located = name in ("min", "max", "mean", "median") and not first.is_number
        if is_located and may_have_dates(t):
            return Kind(is_bare=True)
        element = None if is_located and name[1] != "e" else _SCALARS[returns]
        element = "double" if name in ("mean", "sd", "sigma", "deviance") else element
        is_complete = returns is not float and name not in ("any", "all")
        is_count = name == "sum" and first.element == "logical"
        return scalar(element, is_complete=is_complete, may_be_zero=is_count)
    if inspect.isclass(returns) and issubclass(returns, Report):
        return Kind("report", is_bare=True)
    if _folder(function) == "data.files" and returns is pd.DataFrame:
        return frame(is_tibble="_" in name)
    if _is_mathematics(function) or name in _KEEP_ROWS:
        return _by_row(function, given)
    return (
        _of_model(name, first, given)
        or _of_frame(name, node, kinds)
        or _of_vector(t, function, node, given)
    )


def _by_row(function: RFunction, given: Arguments) -> Kind:
    name, by_row = function.name, given.kinds
    if not function.pairs and given.values:  # the other arguments are levels, breaks and the like
        by_row = [next(iter(given.values.values())).kind]
    if "collapse" in given.values:
        return scalar("text", is_complete=True)
    element = _ELEMENTS.get(name, "double" if _is_mathematics(function) else None)
    if name in ("cut", "ifelse", "unname", "I", "rev"):
        elements = {kind.element for kind in (by_row[1:] if name == "ifelse" else by_row)}
        element = (
            "number"
            if all(kind.is_number for kind in by_row[name == "ifelse" :])
            else "text"
            if elements == {"text"}
            else None
        )
        element = None if name == "cut" else element
    kind = elementwise_kind(by_row, element)
    if name == "ifelse" and kind.shape != "scalar":  # it has the shape and the names of its test
        test = given.values["test"].kind if "test" in given.values else UNKNOWN
        kind = elementwise_kind([UNKNOWN if test.shape == "scalar" else test], element)
    if kind.shape not in ("scalar", "vector") and not _is_mathematics(function):
        return Kind(
            element=element if name not in ("unname", "I", "rev") else None,
            is_bare=name
            in ("as.numeric", "as.character", "paste", "paste0", "factor", "as.factor", "unname"),
        )
    drops_names = (
        name in _IGNORE_NAMES
        or name in ("unname", "sprintf")
        or converter_for(next(iter(function.signature.parameters.values())).annotation)
        in (converter_for(VectorLike), converter_for(Numbers))
    )
    is_complete = name in ("is.na", "is.finite", "is.nan", "grepl", "paste", "paste0") or (
        kind.is_complete and name in ("abs", "round", "floor", "ceiling")
    )
    is_array = kind.shape == "scalar" and (
        function.reach is not Reach.ROW or element in ("factor", None) or name in ("cut", "as.Date")
    )
    kind = replace(kind, is_complete=is_complete, shape="vector" if is_array else kind.shape)
    if name == "rev" and not kind.is_bare:
        return replace(kind, rows=None)
    return replace(kind, is_bare=True, is_column=False) if drops_names else kind


def _of_model(name: str, first: Kind, given: Arguments) -> Kind | None:
    """A fit's `element` is set if it has one response, so that its results are vectors."""
    if name == "coef" and first.shape == "summary":
        return Kind("matrix", "double")
    if first.shape != "fit" or not first.element:
        return None
    if name == "coef":
        return Kind("vector", "double")
    if name in _BY_ROW_OF_FIT and given.nodes.get("type") != String("partial"):
        return Kind("vector", "double", first.rows if name in ("fitted", "residuals") else None)
    if (
        name == "predict"
        and len(given.kinds) == len(given.values)
        and given.values.keys() <= {"object", "newdata", "type"}
        and given.nodes.get("type") in (None, String("response"), String("link"))
    ):
        new = given.values.get("newdata")
        return Kind(
            "vector",
            "double",
            first.rows if new is None else new.kind.rows if new.kind.shape == "frame" else None,
        )
    return None


def _of_frame(name: str, node: Call, kinds: list[Kind]) -> Kind | None:
    first = kinds[0] if kinds else UNKNOWN
    if name in ("data.frame", "expand.grid"):
        own = {
            key or literal_name(x): kind
            for (key, x), kind in zip(keyed(node), kinds)
            if key not in ("check.names", "stringsAsFactors", "row.names")
        }
        columns = {
            str(key): Kind(
                element=kind.element if kind.is_number else None, is_complete=kind.is_complete
            )
            for key, kind in own.items()
            if key and is_plain_name(key) and kind.is_flat
        }
        is_closed = len(columns) == sum(
            key not in ("check.names", "stringsAsFactors", "row.names") for key, _ in keyed(node)
        )
        return frame(columns=columns, is_closed=is_closed)
    if (
        name in ("head", "tail", "na.omit", "unique", "subset", "droplevels")
        and first.shape == "frame"
    ):
        return (
            frame(is_tibble=first.is_tibble)
            if len(kinds) > 2 or "select" in node.keywords
            else first.with_other_rows()
        )
    if name == "as.data.frame" and first.shape == "frame":
        return replace(first, is_tibble=False, is_unshared=True)
    if name == "aggregate" and _ONE_NUMBER.isdisjoint(map(literal_name, node.arguments)):
        return UNKNOWN  # a column may be a matrix, which only `member` finds
    if name in _FRAMES or (
        name in ("cbind", "rbind") and any(kind.shape == "frame" for kind in kinds)
    ):
        is_bound = name in ("cbind", "rbind") and bool(first.groups)  # it stays grouped
        return frame(is_tibble=is_bound or name in ("tidy", "glance", "augment"))
    return None


def _of_vector(t: Translator, function: RFunction, node: Call, given: Arguments) -> Kind:
    name, kinds = function.name, given.kinds
    first = kinds[0] if kinds else UNKNOWN
    if name == "dim" and first.shape in ("frame", "matrix"):
        return vector("integer", is_complete=True)
    if name in _MATRICES or (
        name in ("cbind", "rbind")
        and all(kind.shape in ("scalar", "vector", "matrix") for kind in kinds)
    ):
        return Kind(
            "matrix",
            "double"
            if name not in ("matrix", "t", "as.matrix", "cbind", "rbind", "outer")
            else None,
        )
    if function.body.__module__.endswith("random.distributions"):
        element: Element = "number" if name in ("rbinom", "rpois") else "double"
        return vector(
            element,
            length_key(t, given.nodes.get("n")),
            is_complete=all(kind.is_complete for kind in kinds),
        )
    if name == "c" and kinds and all(kind.is_flat for kind in kinds):
        elements = {"double" if kind.is_number else kind.element for kind in kinds}
        own = elements.pop() if len(elements) == 1 else None
        own = "number" if own == "double" and any(kind.shape != "scalar" for kind in kinds) else own
        is_bare = all(kind.is_bare for kind in kinds) and not any(node.keywords)
        is_counted = is_bare and all(kind.shape == "scalar" for kind in kinds)
        size = float(len(kinds)) if is_counted else object()
        facts = {
            "is_complete": all(x.is_complete for x in kinds),
            "is_positive": all(x.is_positive for x in kinds),
        }
        return replace(vector(own, size, **facts), is_bare=is_bare)
    if name in ("seq", "seq_len", "seq_along", "order", "numeric") and (
        name != "seq" or not may_have_dates(t) or first.is_number
    ):
        counts = name not in ("seq", "numeric")
        return vector(
            "double" if name == "numeric" else "number",
            length_key(t, given.nodes.get(_LENGTHS.get(name, ""))),
            is_complete=True,
            is_positive=counts,
        )
    if (
        name in ("rep", "sample", "sort", "unique", "head", "tail", "range", "quantile", "diff")
        and first.is_flat
    ):
        rows = (
            length_key(t, given.nodes.get("times"))
            if name == "rep" and first.shape == "scalar" and len(kinds) == 2
            else None
        )
        is_bare = (first.is_bare or name in ("unique", "range")) and name != "quantile"
        return Kind(
            "vector",
            first.element,
            rows or (object() if is_bare else None),
            is_bare,
            is_complete=first.is_complete,
        )
    return UNKNOWN
