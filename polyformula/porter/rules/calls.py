"""A call of one of our functions, or of one that the script defines."""

import ast
import inspect
import re
from collections.abc import Mapping
from dataclasses import replace

from polyformula.calls.function import FUNCTIONS, RFunction
from polyformula.calls.registry import python_name, required_function
from polyformula.porter.rules.arguments import (
    DOTS,
    arguments_for,
    by_parameter,
    laid_out,
    left_out,
    matched_to,
)
from polyformula.porter.rules.models import add_scope, model_arguments
from polyformula.porter.rules.operators import mask
from polyformula.porter.rules.results import FITS, ignores_names, is_visible, result_kind
from polyformula.porter.rules.variables import check_not_lost, shared, use_function
from polyformula.porter.translation import python as py
from polyformula.porter.translation.kinds import NULL, UNKNOWN, Kind, scalar, vector
from polyformula.porter.translation.known import draws, known_function, starts_plot, words
from polyformula.porter.translation.names import (
    is_call,
    keyed,
    line_of,
    literal_name,
    with_arguments,
)
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap, needs
from polyformula.porter.translation.translator import (
    OTHER,
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.deparse import deparse
from polyformula.syntax.grammar import is_plain_name
from polyformula.syntax.tree import Call, Empty, Name, Number

_NAMED_BY_VARIABLE = ("cbind", "rbind", "data.frame", "table")
_METHOD = re.compile(r"(predict|residuals|plot|anova|print)\.g?lm|(mean|print)\.default")
_SIMULATED_IN_R = re.compile(r"\b(mvt|consec|mean_chg)\b")  # ours take no random numbers
_OWNERS = {  # the package whose function we have, and then others that use its name
    "vif": ["car", "faraway", "DAAG", "HH", "usdm", "rms"],
    "display": ["arm", "IRdisplay", "insight", "parameters"],
    "boxcox": ["MASS", "EnvStats"],
    "qqPlot": ["car", "EnvStats", "qualityTools"],
}
_IGNORED_BY_R = {
    "predict": words("data new.data new_data newData conf.level alpha"),
    "lm": words("family type na.rm"),
    "summary": words("data na.rm"),
    "anova": words("data type"),
    "confint": words("conf.level alpha"),
    "linearHypothesis": words("type"),
    **dict.fromkeys(["emmeans", "lsmeans"], words("trend")),
    "t.test": words("na.rm equal.var alpha"),
    "cor.test": words("use na.rm"),
}
_ADVICE = {
    "system": "Use Python's subprocess module.",
    "system2": "Use Python's subprocess module.",
    "shell": "Use Python's subprocess module.",
    "eval": "Code that is built as text is never ported. Write it out.",
    "parse": "Code that is built as text is never ported. Write it out.",
    "source": "Port that script too, and import it.",
    "get": "Keep such values in a list.",
    "download.file": "Download the file, and put it beside the script.",
    **dict.fromkeys(words("lmer glmer lme"), "statsmodels has mixed models."),
    **dict.fromkeys(words("rlm rq gls arima acf pacf multinom polr gam"), "statsmodels has it."),
    **dict.fromkeys(
        words("glmnet cv.glmnet rpart randomForest svm knn prcomp kmeans train roc auc"),
        "scikit-learn has its like.",
    ),
    "optim": "Use scipy.optimize.minimize().",
    "optimize": "Use scipy.optimize.minimize_scalar().",
    "uniroot": "Use scipy.optimize.brentq().",
    "integrate": "Use scipy.integrate.quad().",
    "smooth.spline": "Use loess(), or scipy.interpolate.make_smoothing_spline().",
    "fisher.test": "Use scipy.stats.fisher_exact().",
    "dose.p": "Use deltaMethod().",
    "mvrnorm": "Its numbers depend on the platform. Use matrix(rnorm(n * p), n) %*% chol(Sigma).",
    "lsfit": "Use lm().",
    "regsubsets": "Use all_subsets().",
    "createDataPartition": "Use sample() or sample.split().",
}


@rule(OTHER)
def any_call(t: Translator, node: Call) -> Py:
    if _METHOD.fullmatch(node.function) and not t.scope.find(node.function):
        return t.value(with_arguments(node, keyed(node), node.function.rpartition(".")[0]))
    known = None if node.package else t.scope.find(node.function)
    function = known_function(f"{node.package}::{node.function}") or known_function(node.function)
    if known and (
        known.kind.shape == "function"
        or (
            known.kind.shape is None
            and (not function or known.lost_at and node.function in t.own_functions)
        )
    ):
        check_not_lost(t, node.function)  # not read as a name, which a column could hide
        return _own_call(t, node, Py(py.name(t.names[node.function]), known.kind))
    if function is None:
        raise Gap(f"There is no {node.function}() here. {_ADVICE.get(node.function, '')}")
    _check_package(t, function, node)
    return our_call(t, function, left_out(t, node, _IGNORED_BY_R.get(function.name, set())))


def _check_package(t: Translator, function: RFunction, node: Call) -> None:
    """Another package's function of the same name may give other numbers."""
    owners = _OWNERS.get(function.name, [])
    loaded = [x for x in ([node.package] if node.package else t.packages) if x in owners]
    if loaded and loaded[-1] != owners[0]:
        raise Gap(
            f"This {node.function}() is that of {loaded[-1]}, and ours is that of {owners[0]}."
        )


@rule("()")
def computed_call(t: Translator, node: Call) -> Py:
    return _own_call(t, with_arguments(node, keyed(node)[1:]), t.value(node.arguments[0]))


def _own_call(t: Translator, node: Call, callee: Py) -> Py:
    own = callee.kind.function
    anything = [
        inspect.Parameter("args", inspect.Parameter.VAR_POSITIONAL),
        inspect.Parameter("kwargs", inspect.Parameter.VAR_KEYWORD),
    ]
    parameters = own.parameters if own else anything
    may_be_any = own is None and t.scope.parent is None
    if (own and own.is_random) or (may_be_any and any(draws(x, True) for x in t.mentioned)):
        t.use_stream()
    written = [
        (key, x, owner, Py(py.constant(...)) if x == DOTS else shared(t, x))
        for (key, x), owner in zip(keyed(node), matched_to(parameters, node))
        if not isinstance(x, Empty)
    ]
    found = laid_out(t, parameters, written)
    absent = own.required if own and DOTS not in node.arguments else ()
    found.named.extend(ast.keyword(x, py.constant(None)) for x in absent if x not in found.values)
    result = own.result if own and own.result else UNKNOWN
    result = replace(result, rows=object()) if result.shape == "frame" else result
    return Py(
        ast.Call(callee.node, found.positional, found.named),
        result,
        own.is_visible if own else None,
    )


def our_call(
    t: Translator,
    function: RFunction,
    node: Call,
    ready: Mapping[str, Py] | None = None,
    keeps_columns: bool = False,
) -> Py:
    use_function(t, function.name)
    for option, line in t.options_lost.items() if function.name in FITS else ():
        raise needs(f"options({option})", line)
    ready = {**model_arguments(t, function, node), **(ready or {})}
    found = arguments_for(
        t,
        function,
        node,
        ready,
        keeps_columns or ignores_names(function),
        function.name in _NAMED_BY_VARIABLE,
    )
    if (starts := starts_plot(node)) is False and t.plot_lost_at:
        raise Gap(f"It adds to the plot of line {t.plot_lost_at}, which is not ported.")
    if starts:
        t.draws, t.plot_lost_at = True, None
    if ".means." in function.body.__module__ and _SIMULATED_IN_R.search(deparse(node)):
        t.stream_lost_at = t.stream_lost_at or line_of(node)
    add_scope(t, function, node, found)
    name = python_name(
        node.function
        if node.function in FUNCTIONS and FUNCTIONS[node.function] is function
        else function.name
    )
    callee = t.imported(name) if name.isidentifier() else None
    if callee is None:
        given = ast.Call(ast.Attribute(py.name("r"), "list"), found.positional, found.named)
        return Py(py.of_r("do_call", py.constant(function.name), given))
    made = ast.Call(callee, found.positional, found.named)
    kind = result_kind(t, function, node, found)
    if kind.is_tibble and function.name in ("na.omit", "unique", "tail", "subset"):
        made = py.of_r("renumber", made)  # a tibble has no row names
    return Py(made, kind, is_visible(t, function, found))


@rule("nrow")
def count_rows(t: Translator, node: Call) -> Py:
    data = t.partial_value(by_parameter(node, "x").get("x", Empty()))
    if data.kind.shape == "frame" and t.is_free("len"):
        return Py(py.call(py.name("len"), data.node), scalar("integer", is_complete=True))
    return Py(
        py.of_r("nrow", t.exact(data).node),
        scalar("integer", is_complete=True) if data.kind.shape != "vector" else NULL,
    )


@rule("which")
def true_places(t: Translator, node: Call) -> Py:
    function = required_function("which")
    ready = {"x": mask(t, node.arguments[0])} if len(node.arguments) == 1 else {}
    return our_call(t, function, node, ready)


@rule("ifelse")
def choose_each(t: Translator, node: Call) -> Py:
    """R computes a branch only if it is chosen somewhere, which matters if it is random."""
    given = by_parameter(node, "test", "yes", "no")
    random = [key for key in ("yes", "no") if len(given) == 3 and t.calls_random(given[key])]
    if not random or (t.scope.masks and t.calls_random(given["test"])):
        return any_call(t, node)
    if t.calls_random(given["test"]):
        t.run(given["test"], variable := t.temporary("test"))
        given["test"] = Name(variable)
    for key in random:
        chosen = given["test"] if key == "yes" else Call("!", (given["test"],))
        is_needed = Call("any", (chosen, Name("TRUE")), (None, "na.rm"), "base")
        given[key] = Call("if", (is_needed, given[key], Name("NA")))
    return any_call(t, with_arguments(node, [(None, given[x]) for x in ("test", "yes", "no")]))


@rule("c")
def combine(t: Translator, node: Call) -> Py:
    """Python's literals count as R's doubles, and a list of them as integers."""
    whole = [int(x.value) for x in node.arguments if isinstance(x, Number) and x.integer]
    if node.keywords or not 1 < len(whole) == len(node.arguments):
        return any_call(t, node)
    items = py.list_of(map(py.constant, whole))
    return Py(py.of_r("as_integer", items), vector("integer", float(len(whole)), is_complete=True))


@rule("list")
def make_list(t: Translator, node: Call) -> Py:
    keys = [key for key, _ in keyed(node)]
    if not keys or not all(keys) or len(set(keys)) < len(keys):
        return our_call(t, required_function("list"), node)._replace(
            kind=Kind("list", is_bare=True)
        )
    return Py(
        py.dict_of({str(key): shared(t, x).node for key, x in keyed(node)}),
        Kind("list", is_bare=True),
    )


@rule("data.frame")
def make_frame(t: Translator, node: Call) -> Py:
    """R mends the names of the columns, which `data_frame` does only if asked."""
    given = keyed(node)
    values = [t.scope.find(x.name) if isinstance(x, Name) else None for _, x in given]
    are_plain = [
        is_plain_name(key) and not is_call(x, "cbind", "poly", "scale")
        if key
        else bool(own and own.kind.is_flat)
        for (key, x), own in zip(given, values)
    ]
    names = [key or literal_name(x) for key, x in given]
    if not (all(are_plain) and len(set(names)) == len(names)) and "check.names" not in names:
        given.append(("check.names", Name("TRUE")))
    return our_call(t, required_function("data.frame"), with_arguments(node, given))


@statement_rule("print")
def print_statement(t: Translator, node: Call, use: Destination) -> None:
    # A tibble prints as a data frame, with all of its rows and columns.
    node = with_arguments(
        node, [x for x in keyed(node) if x[0] != "n" and x != ("width", Name("Inf"))]
    )
    if len(node.arguments) == 1 and use in (Use.PRINT, Use.DISCARD):
        t.emit(ast.Expr(t.printing(t.value(node.arguments[0])._replace(is_visible=True))))
    elif use in (Use.PRINT, Use.DISCARD):
        t.emit(
            ast.Expr(
                our_call(
                    t, required_function("rprint"), with_arguments(node, keyed(node), "rprint")
                ).node
            )
        )
    else:
        t.deliver(print_value(t, node), use)


@rule("print")
def print_value(t: Translator, node: Call) -> Py:
    return our_call(t, required_function("print"), node)._replace(is_visible=False)


@rule("invisible")
def invisible(t: Translator, node: Call) -> Py:
    return t.value(node.arguments[0] if node.arguments else Name("NULL"))._replace(is_visible=False)


_WRAPPERS = (
    "suppressWarnings",
    "suppressMessages",
    "suppressPackageStartupMessages",
    "identity",
    "force",
)


@statement_rule(*_WRAPPERS)
def wrapped_statement(t: Translator, node: Call, use: Destination) -> None:
    t.run(node.arguments[0] if node.arguments else Empty(), use)


@rule(*_WRAPPERS)
def wrapped_value(t: Translator, node: Call) -> Py:
    return t.value(node.arguments[0] if node.arguments else Empty())


@rule("levels")
def levels_of(t: Translator, node: Call) -> Py:
    """Our `levels` gives those of text too, where R's gives NULL."""
    value = t.value(by_parameter(node, "x").get("x", Empty()))
    if value.kind.element == "factor":
        return Py(py.call(t.imported("levels"), value.node), vector("text", is_complete=True))
    return Py(py.of_r("attr", value.node, py.constant("levels")), Kind(is_bare=True))


@rule("str")
def structure_of(t: Translator, node: Call) -> Py:
    value = t.exact(t.value(by_parameter(node, "object").get("object", Empty())))
    if value.kind.shape in ("fit", "summary", "report", "plot"):
        raise Gap("str() shows vectors, lists and frames. names() lists a result's components.")
    named = {"tibble": py.constant(True)} if value.kind.is_tibble else {}
    return Py(py.of_r("str", value.node, **named), NULL, False)
