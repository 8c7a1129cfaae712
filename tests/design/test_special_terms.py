"""Random effects, parts and strata: carried by `Terms`, on one model frame."""

from dataclasses import replace

import pytest

from polyformula import *
from polyformula.calls.caller import Caller
from polyformula.design.matrix.blueprint import learn
from polyformula.design.terms.terms import Special, expand
from polyformula.models.specification import read_call
from polyformula.syntax.parser import parse


def test_each_special_has_terms_of_its_own():
    terms = expand(parse("y ~ a:b + b + (0 + x || g/h) + Error(g) | z"), None, Special.ALL)
    (random,) = terms.random
    assert terms.labels == ("b", "a:b") and terms.intercept
    assert (random.call.function, random.effects.intercept) == ("||", False)
    assert random.groups.labels == ("g", "g:h")
    assert (terms.strata.labels, terms.parts[0].labels) == (("g",), ("z",))
    assert random.effects.variable_labels == terms.variable_labels == (*"yabxghz",)


def test_one_frame_serves_all_parts():
    air = dataset("airquality")
    specification = read_call(
        "toy", Caller(), "Temp ~ Wind + Day | . - Day + Ozone", None, data=air
    )
    frame = specification.frame(specification.terms(Special.PARTS))
    blueprint, design = learn(replace(frame, terms=frame.terms.parts[0]))
    assert blueprint.names == ["(Intercept)", "Wind", "Ozone"]
    assert design.count == air["Ozone"].count()


@pytest.mark.parametrize(
    ("old", "change", "expected"),
    [
        ("y ~ x + (1 | g)", ". ~ . - x", "y ~ (1 | g)"),
        ("y ~ x + (1 | g)", ". ~ . + a:b + (x || h)", "y ~ x + (1 | g) + (x || h) + a:b"),
        ("y ~ x + (1 | g)", ". ~ . - (1 | g)", "y ~ x"),
        ("y ~ x | z", ". ~ . + w | . + w", "y ~ x + w | z + w"),
        ("y ~ x | z", ". ~ . + w", "y ~ x + w | z"),
    ],
)
def test_update(old, change, expected):
    assert update(old, change) == expected


@pytest.mark.parametrize("formula", ["y ~ x * (1 | g)", "y ~ (x + (1 | g))^2", "y ~ Error(g):x"])
def test_a_special_stands_by_itself(formula):
    with pytest.raises(PolyformulaError, match="by itself"):
        expand(parse(formula), None, Special.ALL)
