"""Every kind of report exports its table, and names that look like markup stay text."""

import re
from xml.etree import ElementTree

import pytest

from polyformula import *

NAME, LEVEL = "a|b^c_d<e$f", "<g>|h_$^&%#"
X = f"`{NAME}`"
DATA = data_frame(
    y=dataset("mtcars")["mpg"].to_numpy(),
    z=dataset("mtcars")["hp"].to_numpy(),
    g=factor([LEVEL + "1", LEVEL + "2"] * 16),
).assign(**{NAME: dataset("mtcars")["wt"].to_numpy()})
DATA.index = [f"{NAME}{row}" for row in range(32)]
FIT = lm(f"y ~ {X} + z + g", DATA)
COUNTS = glm(f"z ~ {X} + g", quasipoisson, DATA)
GROUPS = aov("y ~ g", DATA)
CURVE = nls(f"y ~ a + b / {X}", DATA, start={"a": 1, "b": 1})

NAMED = {
    "lm": lambda: FIT,
    "summary": lambda: summary(FIT),
    "anova": lambda: anova(FIT),
    "call": lambda: FIT.call,
    "prediction": lambda: predict(FIT, se_fit=True),
    "glm": lambda: COUNTS,
    "glm summary": lambda: summary(COUNTS),
    "glm anova": lambda: anova(COUNTS),
    "aov": lambda: GROUPS,
    "aov summary": lambda: summary(aov(f"y ~ {X}", DATA)),
    "TukeyHSD": lambda: TukeyHSD(GROUPS),
    "Anova": lambda: Anova(FIT),
    "drop1": lambda: drop1(FIT),
    "coeftest": lambda: coeftest(FIT),
    "alias": lambda: alias(update(FIT, f". ~ . + I(2 * {X})")),
    "influence": lambda: influence_measures(FIT),
    "outlierTest": lambda: outlierTest(FIT),
    "frame summary": lambda: summary(DATA),
    "factor summary": lambda: summary(DATA["g"]),
}
UNNAMED = {
    "comparison": lambda: anova(update(FIT, ". ~ . - z"), FIT),
    "nls": lambda: CURVE,
    "nls summary": lambda: summary(CURVE),
    "logLik": lambda: logLik(FIT),
    "family": binomial,
    "t_test": lambda: t_test("y ~ g", DATA),
    "ncvTest": lambda: ncvTest(FIT),
    "leveneTest": lambda: leveneTest("y ~ g", DATA),
    "linearHypothesis": lambda: linearHypothesis(FIT, "z = 0"),
    "vector summary": lambda: summary(DATA["y"]),
    "lowess": lambda: lowess(DATA["z"], DATA["y"]),
    "select_degree": lambda: select_degree(f"y ~ {X}", DATA, max_degree=2),
}


@pytest.mark.parametrize("kind", NAMED | UNNAMED)
def test_each_format_holds_the_same_cells(kind):
    report = (NAMED | UNNAMED)[kind]()
    rows = ElementTree.fromstring(report.to_html()).iter("tr")
    cells = [["".join(cell.itertext()).strip() for cell in row] for row in rows]
    assert len(cells) > 1
    assert kind in UNNAMED or any(NAME in cell or LEVEL in cell for row in cells for cell in row)

    header, _, *body = report.to_markdown().splitlines()
    split = [re.split(r"(?<!\\)\|", line)[1:-1] for line in (header, *body)]
    assert [[re.sub(r"\\(.)", r"\1", cell).strip() for cell in row] for row in split] == cells
    assert not re.search(r"(?<!\\)[<>$^_]", "".join([header, *body]))

    lines = [line for line in report.to_latex().splitlines() if line.endswith(r"\\")]
    assert [len(re.split(r"(?<!\\)&", line)) for line in lines] == list(map(len, cells))
    assert not re.search(r"(?<!\\)[<>|$^_%#]", "".join(lines))
    assert ElementTree.fromstring(report._repr_html_()).text == str(report)
