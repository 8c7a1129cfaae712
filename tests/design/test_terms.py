import itertools
import json
import pickle
import warnings
from pathlib import Path

import pytest
from formulaic.parser import DefaultOperatorResolver
from formulaic.parser.types import Factor, OrderedSet, Term

from polyformula.design.terms.rewrite import update_formula
from polyformula.design.terms.terms import expand, has_dot
from polyformula.errors import PolyformulaError, PolyformulaWarning
from polyformula.syntax.deparse import deparse, deparse_lines
from polyformula.syntax.parser import parse

RECORDED = Path(__file__).with_name("recorded_formulas.jsonl")
CASES = [json.loads(line) for line in RECORDED.read_text(encoding="utf-8").splitlines()]
COLUMNS = ("y", "x", "a", "b", "c")


def terms_of(text, columns=COLUMNS):
    return expand(parse(text), columns)


def factors_of(terms):
    return [label in ("a", "b", "c") for label in terms.variable_labels]


def column_names(terms):
    """The columns of the design when each factor has the levels 1 and 2."""
    is_factor = factors_of(terms)
    names = ["(Intercept)"] * terms.intercept
    for term, coding in zip(terms.terms, terms.full_coding(is_factor)):
        parts = [
            [terms.variable_labels[index] + level for level in levels]
            for index, full in zip(term, coding)
            for levels in [["1", "2"] if full else ["2"] if is_factor[index] else [""]]
        ]
        names += [":".join(reversed(name)) for name in itertools.product(*reversed(parts))]
    return names


def test_order_labels_and_coding_are_as_r_recorded_them():
    for case in CASES:
        terms = terms_of(case["text"])
        response = terms.response and deparse(terms.response)
        assert deparse(terms.formula) == case["formula"]
        assert list(terms.variable_labels) == case["variables"]
        assert list(terms.labels) == [label for label in case["labels"] if label != response]
        assert column_names(terms) == case["columns"], case["text"]


def test_updates_are_as_r_recorded_them():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PolyformulaWarning)
        for case in CASES:
            updated = update_formula(terms_of(case["text"]).formula, parse(case["change"]))
            assert deparse_lines(updated) == case["updated"], case["text"]


def test_fields_survive_a_pickle():
    terms = pickle.loads(pickle.dumps(terms_of("log(y) ~ offset(z) + a * x - b - 1")))
    assert terms.variable_labels == ("log(y)", "offset(z)", "a", "x", "b")
    assert (terms.terms, terms.offsets, terms.intercept) == (((2,), (3,), (2, 3)), (1,), False)
    assert terms.contains(2, 0) and not terms.contains(0, 2) and not terms.contains(2, 2)


def test_only_a_dot_on_the_right_needs_the_columns():
    assert has_dot(parse("y ~ a:(. - b)"))
    assert not has_dot(parse(". ~ a.b + .5"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y ~ x + x^2", "I(x^2)"),
        ("y ~ x * x * x", "I(x^2)"),
        ("y ~ log(x)^3", "I(log(x)^3)"),
        ("y ~ (x - 1)^2", "I((x - 1)^2)"),
        ("y ~ 1/x", "I(1/x)"),
        ("y ~ x - z", "'- z' removes nothing"),
        ("y ~ a + b - a:b", "'- a:b' removes nothing"),
        ("y ~ x:z + x:a", "Add + x."),
        ("y ~ a:x + a:b", "Add + a."),
        ("y ~ y * a", "response y"),
    ],
)
def test_doubtful_formulas_warn_once(text, expected):
    terms = terms_of(text)
    (message,) = terms.warnings(factors_of(terms))
    assert expected in message


@pytest.mark.parametrize(
    "right",
    [
        "(a + b)^2",
        ". * a",
        ".^2",
        "a^2",
        "a/b/x",
        "x:a + x:b",
        "a:b",
        "0 + a:x",
        ". - y",
        ". - a*b",
    ],
)
def test_ordinary_formulas_are_silent(right):
    terms = terms_of(f"y ~ {right}")
    assert terms.warnings(factors_of(terms)) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ x + (1 | g)", "random effects"),
        ("y ~ x - offset(z)", "offset cannot be removed"),
        ("y ~ x:offset(z)", "interaction"),
        ("y ~ (x + offset(z))^2", "interaction"),
        ("y ~ stats::offset(z)", r"Write offset\(z\)"),
        ("y ~ 2 * x", "only 0 and 1"),
        ("y ~ x + NA", "only 0 and 1"),
        ("y ~ x^0.5", r"I\(x\^0.5\)"),
        ("y ~ (a + b)^k", "Invalid power"),
        ("y ~ 'a b'", "`a b`"),
        ("y ~ .", "data="),
        ("y ~ log(.)", "inside a function"),
        ("y ~ a ~ b", "only one '~'"),
        ("y ~ (a ~ b)", "only one '~'"),
        ("y + x", "needs a ~"),
    ],
)
def test_errors_are_underlined(text, message):
    with pytest.raises(PolyformulaError, match=message) as caught:
        terms_of(text, None)
    assert str(caught.value).endswith("^")


def test_a_dot_over_repeated_columns_is_refused():
    with pytest.raises(PolyformulaError, match="2 columns named 'x'"):
        terms_of("y ~ .", ("y", "x", "x"))


@pytest.mark.parametrize("right", [".^40", ".:.:.:.:.:.", "(.^2)^2"])
def test_too_many_terms_are_refused(right):
    with pytest.raises(PolyformulaError, match="too many terms"):
        terms_of(f"y ~ {right}", tuple(f"x{i}" for i in range(40)))


def test_a_long_sum():
    names = tuple(f"x{i}" for i in range(2000))
    terms = terms_of("y ~ " + " + ".join(names))
    assert terms.labels == names
    assert update_formula(terms.formula, parse(". ~ .")) == terms.formula


def test_an_update_warns_of_an_absent_term():
    with pytest.warns(PolyformulaWarning, match="removes nothing"):
        assert deparse(update_formula(parse("y ~ x"), parse(". ~ . - z"))) == "y ~ x"


def test_an_update_refuses_to_remove_an_offset():
    with pytest.raises(PolyformulaError, match="offset"):
        update_formula(parse("y ~ x + offset(z)"), parse(". ~ . - offset(z)"))


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [(":", "ac ad bc bd"), ("*", "a b c d ac ad bc bd"), ("/", "a b abc abd")],
)
def test_formulaic_multiplies_in_the_order_that_we_rely_on(symbol, expected):
    (operator,) = (each for each in DefaultOperatorResolver().operators if each.symbol == symbol)
    left, right = (OrderedSet(Term([Factor(name)]) for name in names) for names in ("ab", "cd"))
    terms = operator.to_terms(left, right)
    assert ["".join(factor.expr for factor in term.factors) for term in terms] == expected.split()


def test_formulaic_terms_are_sets_of_factors():
    assert len({Term(map(Factor, "aba")), Term(map(Factor, "ba"))}) == 1
