"""Record how R deparses random expressions, and expands and updates random formulas.

usage: python -m tests.tools.record_formulas [COUNT [SEED]]

Needs R ($RSCRIPT). For a wider search, record thousands, run pytest on tests/syntax and
tests/design, and record the default sample again.
"""

import json
import random
import sys
from pathlib import Path

from tests.tools.record import run_r

TESTS = Path(__file__).parent.parent

# fmt: off
ATOMS = [
    "x", "y", "speed", "Sepal.Length", "a_rather_long_name", "größe", ".z", r"`a\`b`", "`if`",
    "T", "TRUE", "NULL", "NA", "NA_real_", "Inf", "2", "2L", "100000L", "2.0", ".5", "1e3", "1e5",
    "123456.7", "0x10", "1e-4", "0.1234567890123456789", "1e15", "'a'", '"it\'s"', r"""'q"\n\\'""",
    r"'\u00e9'", r"'\x01'", "d$x", "d$`1`", "stats::pi",
]
BINARY = [
    "+", "+", "+", "-", "*", "*", "/", "^", "**", ":", "%in%", "%%", "%/%", "%*%", "&", "|", "&&",
    "||",
]
# fmt: on
FACTORS = ["a", "b", "c"]
NUMBERS = ["x", "I(x^2)", "log(w)"]

R_EXPRESSIONS = """
show <- function(text) {
  e <- str2lang(text)
  label <- rownames(attr(terms(as.formula(call("~", call("f", e)))), "factors"))
  list(text = text, lines = I(deparse(e, backtick = TRUE)),
       narrow = I(deparse(e, 20, backtick = TRUE)), label = label)
}
"""
R_FORMULAS = """
d <- data.frame(y = 1:4, x = 1:4, a = gl(2, 2), b = gl(2, 2), c = gl(2, 2))
z <- w <- 1:4
show <- function(text) {
  # R misplaces a name that follows a dot and is not part of it, and warns of its own fault.
  t <- tryCatch(terms(as.formula(text[1]), data = d), warning = function(w) NULL)
  if (is.null(t)) return(NULL)
  columns <- model.matrix(t, model.frame(t, d))
  list(text = text[1], formula = deparse1(formula(t), width.cutoff = 500L),
       variables = I(sapply(as.list(attr(t, "variables"))[-1], deparse)),
       labels = I(attr(t, "term.labels")), columns = I(as.character(colnames(columns))),
       change = text[2], updated = I(deparse(update(formula(t), as.formula(text[2])))))
}
"""


def random_expression(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(ATOMS)
    left, right = (random_expression(rng, depth - 1) for _ in range(2))
    if rng.random() < 0.55:
        return f"{left} {rng.choice(BINARY)} {right}"
    return rng.choice([
        f"({left})", f"-{left}", f"!{left}", f"+{left}", f"log({left})", f"g({left},k={right})",
        f"splines::bs({left}, {right}, `a b`=1)", f"m[{left},]", f"m[,{left},drop={right}]",
        f"m[[{left}]]$v", f"(({left}) {rng.choice(['<', '>=', '==', '!=', '~'])} ({right}))",
    ])  # fmt: skip


def random_terms(rng, depth, extra):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(extra if rng.random() < 0.15 else FACTORS + NUMBERS)
    left, right = (random_terms(rng, depth - 1, extra) for _ in range(2))
    operator = rng.choice(["+", "+", "+", "+", "-", "*", ":", ":", ":", "/", "%in%", "^"])
    if operator == "^":
        return f"({left})^{rng.choice('234')}"
    text = f"{left} {operator} {right}"
    return f"({text})" if rng.random() < 0.3 else text


def random_formula(rng):
    right = random_terms(rng, rng.randint(1, 4), [".", ".", ".", "0", "1", "-1", "-x", "y"])
    right += rng.choice(["", "", "", " - 1", " + 0", " + offset(z)"])
    change = random_terms(rng, 2, ["1", "0", "."])
    return [
        f"{rng.choice(['y', 'y', 'log(y)', 'y - w', ''])} ~ {right}",
        f"{rng.choice(['.', '', 'sqrt(.)', '. - 1'])} ~ . {rng.choice('++-*:')} {change}",
    ]


def record(path, definition, inputs):
    (printed,) = run_r([
        f"""{definition}
        for (text in jsonlite::fromJSON(r"---({json.dumps(inputs)})---", simplifyMatrix = FALSE))
          if (length(shown <- show(text)))
            cat(jsonlite::toJSON(shown, auto_unbox = TRUE), "\\n", sep = "")"""
    ])  # fmt: skip
    path.write_text(printed, encoding="utf-8")


def main(count=200, seed=1):
    rng = random.Random(seed)
    expressions = [random_expression(rng, rng.randint(1, 5)) for _ in range(count)]
    expressions.append(" + ".join(f"variable{number}" for number in range(90)))
    record(TESTS / "syntax/recorded_expressions.jsonl", R_EXPRESSIONS, expressions)
    formulas = [random_formula(rng) for _ in range(count)]
    record(TESTS / "formula/recorded_formulas.jsonl", R_FORMULAS, formulas)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
