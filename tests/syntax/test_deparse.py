import json
import random
from pathlib import Path

from polyformula.syntax.deparse import deparse, deparse_label, deparse_lines
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Number, String, chain

RECORDED = Path(__file__).with_name("recorded_expressions.jsonl")
BINARY = ["~", "|", "&&", "<", "==", "+", "-", "*", "/", "%%", "%in%", ":", "^"]


def test_lines_and_labels_are_as_r_recorded_them():
    for line in RECORDED.read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        node = parse(case["text"])
        assert deparse_lines(node) == case["lines"]
        assert deparse_lines(node, 20) == case["narrow"]
        assert deparse_label(Call("f", (node,))) == case["label"]


def test_only_needed_parentheses_are_added():
    a, b = Name("a"), Name("b")
    total = chain("+", [a, b])
    assert deparse(chain("+", [total, total])) == "a + b + (a + b)"
    assert deparse(chain("^", [Call("-", (a,)), Call("-", (b,))])) == "(-a)^-b"
    assert deparse(chain("+", [a, Call("!", (b,)), a])) == "a + (!b) + a"


def random_tree(rng, depth):
    if depth == 0:
        text = "".join(rng.choices("ab1._ `'\"\\\n\x01é", k=rng.randint(1, 3)))
        return rng.choice([Name(text), String(text), Number(0.25), Number(3, integer=True)])
    left, right = (random_tree(rng, rng.randrange(depth)) for _ in range(2))
    if rng.random() < 0.6:
        return Call(rng.choice(BINARY), (left, right))
    return rng.choice([
        Call(rng.choice("-+!~"), (left,)),
        Call(rng.choice(["[", "[[", "f", "a b"]), (left, right), (None, "k")),
        Call("$", (left, Name("x"))),
    ])  # fmt: skip


def without_parentheses(node):
    if not isinstance(node, Call):
        return node
    arguments = tuple(map(without_parentheses, node.arguments))
    return arguments[0] if node.function == "(" else Call(node.function, arguments, node.keywords)


def test_any_tree_reads_back_as_itself():
    rng = random.Random(1)
    for _ in range(1500):
        tree = random_tree(rng, 6)
        assert without_parentheses(parse("\n".join(deparse_lines(tree, 20)))) == tree
