"""R's functions by name: whether we have one, and whether it takes random numbers."""

import re

from polyformula.calls.function import FUNCTIONS, RFunction
from polyformula.calls.registry import find_function
from polyformula.porter.translation.names import keyed
from polyformula.syntax.tree import Call, Name

_RANDOM = re.compile(
    r"r(norm|unif|lnorm|exp|binom|pois|t|f|chisq|gamma)|sample.*|slice_sample|stripchart"
    r"|(geom_|position_)?jitter.*|boot|cv\.glm|simulate|durbinWatsonTest|dwt"
)
# Functions that we lack, but that are known to take none.
_STEADY = re.compile(
    r"(geom|scale|theme|element|facet|coord|stat|ols|str|gg|vis|get|read|write|file|dev|Sys|is|as)[_.]?.*"
    r"|.*([pP]lots?|[._]test|Test)|.*\.(arrange|curve)|[dpq][a-z]{1,7}|describe.*|skim|glimpse|effect"
    r"|allEffects|lsfit|dose\.p|power\..*|acf|pacf|prcomp|powerTransform|skewness|kurtosis|melt|rmse|mse|mae|roc|auc|ls"
    r"|confusionMatrix|regsubsets|rlm|rq|ts|lmer|glmer|gam|smooth\.spline|structure|sessionInfo"
    r"|ftable|ecdf|kappa|exists|printCoefmat|qr.*|svd|optimi[sz]e|uniroot|integrate"
    r"|proc\.time|save.*|getwd|list\.files|dir.*|system.*|source|load|identify|locator|@|::|%.*%"
)


def draws(function: str, has_rule: bool) -> bool:
    """Whether a call of it may take random numbers. One that we know nothing of may."""
    if _RANDOM.fullmatch(function):
        return True
    return not (has_rule or _STEADY.fullmatch(function) or known_function(function))


def is_simulated(call: Call) -> bool:
    """Whether a call draws, though its function need not."""
    return call.function == "qqPlot" or any("simulate" in (key or "") for key in call.keywords)


def known_function(name: str) -> RFunction | None:
    """Our function of this name in R. Some of our own share a name with another package's."""
    function = find_function(name)
    return function if name in FUNCTIONS and name not in _NOT_FROM_R else None


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NOT_FROM_R = words("""at each put item items named member element slopes equation dataset
    selection renumber recoded for_plotnine""")


def starts_plot(call: Call) -> bool | None:
    """Whether a call starts a base plot or adds to one. None if it does neither."""
    function = known_function(call.function)
    if function is None:
        return True if re.search("(?<!gg)[pP]lot", call.function) else None
    folder = function.body.__module__.split(".")[1:3]
    if folder == ["plots", "grammar"]:
        return None
    if folder == ["plots", "additions"] or call.function == "qqline":
        return False
    is_chart = folder == ["plots", "charts"] or re.search("[pP]lot|boxcox", call.function)
    return dict(keyed(call)).get("add") not in (Name("TRUE"), Name("T")) if is_chart else None
