"""Random data frames and formulas, each written out in both R and Python."""

import json
from typing import NamedTuple

NUMBERS, FACTORS = ("x", "z", "u"), ("g", "h", "o", "b")
LEVELS = ("control", "Drug", "placebo", "Acid", "10", "9 a", "_z", "B", "b")


class RandomCase(NamedTuple):
    title: str
    r: str
    python: str
    kind: str = "lm"


def random_case(rng):
    columns = _columns(rng, rng.choice([rng.randint(5, 14), *[rng.randint(25, 90)] * 5, 1100]))
    formula = f"{rng.choice(['y'] * 6 + ['log(abs(y))', 'I(y/3)', '-y'])} ~ {_right_side(rng)}"
    arguments = {}
    if rng.random() < 0.3:
        arguments["weights"] = rng.choice(["w", "1/(w + 1)", "w^2"])
    if rng.random() < 0.12:
        arguments["subset"] = rng.choice(["w > 1", "-(1:2)", "b | w < 3"])
    r_arguments = "".join(f", {name} = {value}" for name, value in arguments.items())
    python_arguments = "".join(f', {name}="{value}"' for name, value in arguments.items())
    if rng.random() < 0.15:
        r_arguments += ", na.action = na.exclude"
        python_arguments += ", na_action=na_exclude"
    interval = rng.choice(["none", "confidence", "prediction"])
    r = f"""d <- data.frame({", ".join(f"{k} = {in_r(k, v)}" for k, v in columns.items())})
fit <- lm({formula}, data = d{r_arguments})
fit$rank; cat("#####\\n"); summary(fit); cat("#####\\n"); anova(fit); cat("#####\\n")
predict(fit, d[names(head(fit$residuals, 4)), ], interval = "{interval}")
"""
    python = f"""d = data_frame({", ".join(f"{k}={in_python(k, v)}" for k, v in columns.items())})
fit = lm({formula!r}, data=d{python_arguments})
rprint(fit.rank); print("#####"); rprint(summary(fit)); print("#####")
rprint(anova(fit)); print("#####")
rprint(predict(fit, d.loc[head(fit.residuals, 4).index], interval="{interval}"))
"""
    return RandomCase(f"{formula}{r_arguments}; {len(columns['y'])} rows", r, python)


def _columns(rng, rows):
    def scale():
        return 10.0 ** rng.choice([0, 0, 1, rng.randint(-8, 12)])

    def measured():
        size, middle, decimals = scale(), rng.choice([0, 3, 20]), rng.choice([1, 3, 15])
        return [round(rng.gauss(middle, 1), decimals) * size for _ in range(rows)]

    def drawn(levels):
        return [rng.choice(levels) for _ in range(rows)]

    size = scale()
    columns = {
        "x": measured(),
        "z": measured(),
        "u": [rng.uniform(0.5, 9) * size for _ in range(rows)],
        "k": drawn(range(1, 7)),
        "g": drawn(rng.sample(LEVELS, rng.randint(2, 4))),
        "h": drawn([f"h{k}" for k in range(rng.choice([2, 3]) if rows < 1000 else 24)]),
        "o": drawn(["lo", "mid", "top"]),
        "b": drawn([True, False]),
        "w": [0.0 if rng.random() < 0.03 else rng.uniform(0.2, 5) for _ in range(rows)],
    }
    size, strength = scale(), rng.choice([0, 0.3, 3])
    columns["y"] = [
        size * (5 + strength * (k + (o == "lo")) + rng.gauss(0, 1))
        for k, o in zip(columns["k"], columns["o"])
    ]
    for name in rng.sample(["y", "z", "g", "b", "w"], rng.choice([0, 0, 1, 2])):
        columns[name] = [None if rng.random() < 0.08 else value for value in columns[name]]
    return columns


def _variable(rng):
    name, degree = rng.choice(NUMBERS), rng.randint(2, 3)
    return rng.choice(
        [
            *NUMBERS * 3,
            *FACTORS * 3,
            "k",
            f"I({name}^{degree})",
            f"({name} + I({name}^2))",
            f"(I({name}^2) + {name})",
            f"poly({rng.choice('xu')}, {degree})",
            f"poly({name}, {degree}, raw = TRUE)",
            "poly(x, u, degree = 2, raw = TRUE)",
            "I(x * z)",
            "log(u)",
            "sqrt(u)",
            f"scale({name})",
            "ns(u, 2)",
            "bs(u, df = 4)",
            "factor(k)",
            "I(k > 3)",
            "C(factor(o), sum)",
            "pmax(k, 3)",
            'ifelse(k %% 2 == 0, "even", "odd")',
            "cut(k, c(0, 2, 4, 6))",
        ]
    )


def _term(rng):
    first, second, third = (_variable(rng) for _ in range(3))
    return rng.choice(
        [
            *[first] * 8,
            *[f"{first} * {second}"] * 3,
            f"{first}:{second}",
            f"{first}/{second}",
            f"{first} + {second} %in% {first}",
            f"({first} + {second} + {third})^2",
            f"{first} * {second} - {second}",
        ]
    )


def _right_side(rng):
    terms = [_term(rng) for _ in range(rng.choice([1, 1, 2, 2, 3]))]
    return " + ".join(terms) + rng.choice([""] * 9 + [" - 1", " + 0", " + offset(k)"])


def in_r(name, values):
    def cell(value):
        if value is None or isinstance(value, bool):
            return {None: "NA", True: "TRUE", False: "FALSE"}[value]
        return value.hex() if isinstance(value, float) else json.dumps(value)

    vector = "c(" + ",\n".join(map(cell, values)) + ")"
    return {"h": f"factor({vector})", "o": f"ordered({vector})"}.get(name, vector)


def in_python(name, values):
    return {"h": f"factor({values})", "o": f"ordered({values})"}.get(name, repr(values))
