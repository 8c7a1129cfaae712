import contextlib
import io

import pytest

from polyformula import *
from polyformula import r

DATA = dataset("cars").rename(columns={"speed": "vélo速"})
FIT = lm("dist ~ vélo速", DATA)
PRINTS = [
    lambda: print(summary(FIT)),
    lambda: print(FIT.call),
    lambda: print([anova(FIT)]),
    lambda: print(model_table(FIT)),
    lambda: print(equation(FIT)),
    lambda: rprint(coef(FIT)),
    lambda: step(FIT),
    lambda: r.cat(list(DATA)),
    lambda: r.writeLines(list(DATA)),
    lambda: r.str(DATA, tibble=True),
    lambda: r.write_csv(DATA),
    lambda: r.glimpse(DATA),
]


def shown(show, encoding):
    console = io.TextIOWrapper(io.BytesIO(), encoding, newline="", write_through=True)
    with contextlib.redirect_stdout(console):
        show()
    return console.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize("show", PRINTS)
def test_a_console_gets_what_it_can_show(show):
    plain = shown(show, "utf-8").translate(str.maketrans("‘’×…", "''x~")).replace("速", r"\u901f")
    assert r"vélo\u901f" in plain
    assert shown(show, "cp437") == plain
    assert shown(show, "ascii") == plain.replace("é", r"\xe9")


def test_exports_do_not_depend_on_the_console():
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "ascii")):
        texts = summary(FIT).to_markdown(), summary(FIT)._repr_html_(), summary(FIT).render()
    assert all("vélo速" in text for text in texts)
