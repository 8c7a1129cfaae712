"""A result as the list that R holds, with the attributes that `str` shows."""

from typing import Any, NamedTuple

import numpy as np

from polyformula.errors import departs_from_r
from polyformula.reports.source import Source
from polyformula.syntax.tree import Call, Name
from polyformula.values.coercion import text_of
from polyformula.values.integers import Integer
from polyformula.values.kinds import kind_of, matrix_of, with_names

_DATA_CLASSES = {"numeric": "numeric", "a factor": "factor", "text": "character"}


class Annotated(NamedTuple):
    value: object
    attributes: dict[str, object]
    heading: str = ""  # shown instead of the value


GLOBAL = Annotated(None, {}, "<environment: R_GlobalEnv> \n")


def annotated(result: Any) -> Annotated:
    """It is R's in full for a test, and for a plain `lm` of complete columns, or its summary."""
    parts = _with_integers({name: result.component(name) for name in result.components()})
    if "terms" in parts:
        fit = result if hasattr(result, "frame") else result.fit
        is_plain = all(type(x) is Name for x in fit.terms.variables) and not fit.frame.omitted
        if not (is_plain and fit.R_CLASS == ("lm",) and fit.frame.weights is None):
            departs_from_r("str() leaves out some of the parts and attributes that R keeps.")
        parts["terms"] = terms = _terms(fit.terms, fit.frame.values)
        if "model" in parts:
            parts["model"] = Annotated(parts["model"], {"terms": terms})
        if "qr" in parts:
            qr, notes = _with_integers(parts["qr"]), {"assign": fit.assign}
            qr["qr"] = Annotated(qr["qr"], notes | {"contrasts": fit.contrasts})
            parts["qr"] = Annotated(qr, {"class": "qr"})
        parts.pop("family", None)
    return Annotated(parts, {"class": None if "list" in result.R_CLASS else result.R_CLASS})


def _with_integers(parts: dict[str, Any]) -> dict[str, Any]:
    return {name: Integer(x) if type(x) is int else x for name, x in parts.items()}


def _terms(terms: Any, values: list[Any]) -> Annotated:
    variables = Source.of(Call("list", terms.variables))
    codes = np.zeros((len(terms.variables), len(terms.terms)), int)
    for place, (term, uncovered) in enumerate(zip(terms.terms, terms.uncovered)):
        codes[[*term], place] = np.add(1, uncovered) if len(term) > 1 else 1
    classes = text_of([_DATA_CLASSES.get(kind_of(x), kind_of(x)) for x in values])
    notes: dict[str, object] = {
        "variables": variables,
        "factors": matrix_of(codes, terms.labels, terms.variable_labels),
        **{name: np.array(x, ndmin=1) for name, x in terms.attrs.items() if name != "factors"},
        ".Environment": GLOBAL,
        "predvars": variables,
        "dataClasses": with_names(classes, terms.column_names),
    }
    heading = f"Classes 'terms', 'formula'  language {Source.of(terms.formula)}\n"
    return Annotated(None, notes, heading)
