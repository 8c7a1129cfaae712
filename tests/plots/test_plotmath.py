import pytest

from polyformula import *
from polyformula import r


def written(label):
    """The characters that are drawn, each with its height."""
    from matplotlib.mathtext import MathTextParser

    text = plot([1], main=label).title
    assert text.get_parse_math()
    glyphs = MathTextParser("path").parse(text.get_text()).glyphs
    return "".join(chr(glyph[2]) for glyph in glyphs).replace(" ", ""), [g[-1] for g in glyphs]


@pytest.mark.parametrize(
    ("source", "characters"),
    [
        ('paste("a ", mu, "g")', "aμg"),
        ("Delta * x %+-% 1.5", "Δx±1.5"),
        ("f(x, italic(y)) <= sigma", "f(x,y)≤σ"),
        (r'"$a_b^{c} 5% #\\"', "$a_b^{c}5%#\\"),
        ("group('[', list(a, b), ')')", "[a,b)"),
    ],
)
def test_characters(source, characters):
    assert written(r.expression(source))[0] == characters


def test_scripts_stand_below_and_above():
    characters, heights = written(r.expression("x[i]^{n}"))
    assert sorted(characters, key=dict(zip(characters, heights)).get) == ["i", "x", "n"]


def test_bquote_takes_values_from_the_caller_and_keeps_text_as_text():
    share, name = 0.6511, "$x$"
    assert written(r.bquote(".(name) == .(round(share, 2))"))[0] == "$x$=0.65"


def test_plain_text_stays_text_beside_mathematics():
    ax = plot([1], xlab=r.expression("mu"), sub=r"$\nosuch$")
    key = legend("top", [r.expression("a^2"), r"$\nosuch$"])
    ax.figure.canvas.draw()
    assert [text.get_parse_math() for text in key.get_texts()] == [True, False]
