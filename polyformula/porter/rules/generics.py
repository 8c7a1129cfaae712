"""Generic functions, whose options are checked against the method's own where the fit is known."""

from dataclasses import replace

from polyformula.calls.function import RFunction, body_of
from polyformula.calls.registry import python_name
from polyformula.models.generalized.fit import GeneralizedModel
from polyformula.models.linear.fit import LinearModel
from polyformula.porter.rules.arguments import left_out, matched
from polyformula.porter.translation.known import check_choice, words
from polyformula.porter.translation.names import keyed, with_arguments
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.tree import Call, Name, Node, String

_FITS = {"lm": LinearModel, "glm": GeneralizedModel}
_ONLY_IN_R = words("scale df na_action tol symbolic_cor trace test")


@rule("summary", "anova", "predict", "confint")
def generic(t: Translator, node: Call) -> Py:
    given = keyed(node)
    fitter = _fitter(t, given[0][1]) if given and not given[0][0] else None
    if fitter not in _FITS:
        return t.call(node)
    method = RFunction(node.function, body_of(getattr(_FITS[fitter], node.function)))
    # R's methods pass over an argument that they do not know, and a glm has no intervals.
    known = _ONLY_IN_R | method.signature.parameters.keys() - {fitter == "glm" and "interval"}
    unknown = [
        key
        for key in node.keywords
        if key and not any(name.startswith(python_name(key)) for name in known)
    ]
    node = left_out(t, node, {"data", "type"} if node.function == "anova" else set(unknown))
    for owner, argument in zip(matched(method, node), node.arguments):
        check_choice(owner, argument)
    return t.call(node)


def _fitter(t: Translator, node: Node) -> str | None:
    if isinstance(node, Call):
        return None if t.scope.find(node.function) else node.function
    known = t.scope.find(node.name) if isinstance(node, Name) else None
    return _fitter(t, known.made_by) if known and known.made_by else None


@rule("lmer")
def mixed_model(t: Translator, node: Call) -> Py:
    """lmerTest's version is lme4's with one more argument."""
    if t.scope.find("lmer") or t.function(node).package != "lmerTest":
        return t.call(node)
    given = [*keyed(node), ("ddf", String("Satterthwaite"))]
    return t.call(replace(with_arguments(node, given), package="lme4"))
