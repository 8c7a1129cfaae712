import contextlib
import os
import pickle
import random
import subprocess
import sys

import pytest

from polyformula.errors import PolyformulaError
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Empty, Name, Number, String, unchain, variable_names
from polyformula.syntax.underline import error_at


def grouped(node):
    if not isinstance(node, Call):
        return deparse(node)
    return f"({' '.join([node.function, *map(grouped, node.arguments)])})"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y ~ a + b * c:d", "(~ y (+ a (* b (: c d))))"),
        ("~ a - b - c", "(~ (- (- a b) c))"),
        ("-a^b**c", "(- (^ a (^ b c)))"),
        ("a^-b:c", "(: (^ a (- b)) c)"),
        ("-a:b %in% c / d", "(/ (%in% (: (- a) b) c) d)"),
        ("!a == b & c | d", "(| (& (! (== a b)) c) d)"),
        ("a * !b + c", "(* a (! (+ b c)))"),
        ("-d$x[[m[1]]]^2", "(- (^ ([[ ($ d x) ([ m 1)) 2))"),
        ("a # first\n + b", "(+ a b)"),
    ],
)
def test_precedence(text, expected):
    assert grouped(parse(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0x1F", Number(31)),
        ("1e3L", Number(1000, integer=True)),
        ("1.5L", Number(1.5)),
        ("True", Name("True")),
        ("`a b`", Name("a b")),
        ("ऊंचाई", Name("ऊंचाई")),
        (r"'\x41\101\u{e9}\t\''", String("AAé\t'")),
        ("d$'x'", Call("$", (Name("d"), Name("x")))),
        ("m[, 1]", Call("[", (Name("m"), Empty(), Number(1)))),
        ("stats::poly(x, k=2)", Call("poly", (Name("x"), Number(2)), (None, "k"), "stats")),
    ],
)
def test_trees(text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize(
    ("text", "advice", "culprit"),
    [
        ("y ~ log(x", "never closed", "("),
        ("y ~ x)", "no opening bracket", ")"),
        ("y = x", "Write ~", "="),
        ("y ~ I(a and b)", "as &", "and"),
        ("y ~ I(x // 2)", "%/%", "//"),
        ("y ~ I(x % 2)", "%%", "%"),
        ("y ~ I(1 < x <= 2)", "chain", "<="),
        ("y ~ I(x<-1)", "x < -1", "<-"),
        ("y ~ I(x %in% [1, 2])", r"c\(1, 2, 3\)", "["),
        ("y ~ I(g == “a”)", "curly", "“"),
        ("y ~ x²", r"I\(x\^2\)", "²"),
        ("y ~ a +\n  body mass", "backticks", "mass"),
        (r"y ~ f('a\d')", "escape", r"\d"),
    ],
)
def test_errors_advise_and_underline(text, advice, culprit):
    with pytest.raises(PolyformulaError, match=advice) as caught:
        parse(text)
    *_, line, marks = str(caught.value).split("\n")
    assert line[marks.index("^") : len(marks)] == culprit


def test_a_long_line_is_windowed():
    node = parse("a + " * 500 + "culprit" + " + b" * 500)
    _, line, marks = str(error_at(unchain(node)[1][499].arguments[1], "Here.")).split("\n")
    assert line[marks.index("^") : len(marks)] == "culprit"
    assert len(line) < 80


def test_a_hand_built_node_gets_the_message_alone():
    assert str(error_at(Name("x"), "Here.")) == "Here."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(" * 5000 + "x" + ")" * 5000, "nested too deeply"),
        ("-" * 5000 + "x", "nested too deeply"),
        ("x" + "[1]" * 500, "nested too deeply"),
        ("x" * 500_001, "too long"),
        ("x+" * 50_000 + "x", "too long"),
        (" # nothing", "empty"),
    ],
    ids=["parentheses", "signs", "indexes", "characters", "tokens", "empty"],
)
def test_limits(text, message):
    with pytest.raises(PolyformulaError, match=message):
        parse(text)


@pytest.mark.parametrize(
    "text",
    [f"I({' + '.join(f'x{i}' for i in range(3000))})", "f(" * 99 + "x" + ")" * 99],
    ids=["long", "deep"],
)
def test_the_largest_trees_stay_within_the_recursion_limit(text):
    node = parse(text)
    copy = pickle.loads(pickle.dumps(node))
    assert copy == node and hash(copy) == hash(node) and repr(copy) == repr(node)
    assert copy.span == node.span
    assert deparse(copy) == text
    assert node != parse(text.replace("x", "z", 1))


def test_a_pickle_carries_no_hash():
    # The tree is loaded alone: importing the whole package would take most of a second.
    script = (
        "import pickle, sys, types; package = types.ModuleType('polyformula');"
        "package.__path__ = sys.argv[1:]; sys.modules['polyformula'] = package;"
        "from polyformula.syntax.tree import Call, Name;"
        "assert pickle.load(sys.stdin.buffer) in {Call('-', (Call('f', ()), Name('x')))}"
    )
    subprocess.run(
        [sys.executable, "-c", script, *sys.modules["polyformula"].__path__],
        input=pickle.dumps(parse("f() - x")),
        env={**os.environ, "PYTHONHASHSEED": "123"},
        check=True,
    )


def test_variable_names():
    assert variable_names(parse("log(y) ~ poly(x, k, raw=TRUE) + d$x + NA")) == ["y", "x", "k", "d"]


def test_arbitrary_text_parses_or_raises_our_error():
    pieces = [*"xy.1_eL0()[]+-*/^~:$,=<>!&|%'\"`\\# \n\0é“\ud800", "0x", "::", "[[", "if", "f("]
    rng, parsed = random.Random(1), 0
    for _ in range(10_000):
        with contextlib.suppress(PolyformulaError):
            parsed += bool(deparse(parse("".join(rng.choices(pieces, k=rng.randint(1, 7))))))
    assert parsed > 200
