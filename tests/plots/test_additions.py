import io

import numpy as np
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose

from polyformula import *

cars = dataset("cars")


def test_a_legend_shows_what_it_is_told_and_keeps_text():
    ax, odd = plot(cars), r"_$\nosuch{$"
    look = {"col": ["red", "blue"], "lty": [None, 2], "pch": [1, None], "lwd": 2}
    key = legend("topright", [odd, "b"], title=odd, bty="n", cex=0.8, **look)
    ax.figure.savefig(io.BytesIO(), format="raw")
    assert [text.get_text() for text in (key.get_title(), *key.get_texts())] == [odd, odd, "b"]
    shown = [(to_hex(k.get_color()), k.get_linestyle(), k.get_marker()) for k in key.get_lines()]
    assert shown == [("#ff0000", "None", "o"), ("#0000ff", "--", "None")]
    assert ax.transAxes.inverted().transform(key.get_window_extent().max).min() > 0.95
    assert not key.get_frame_on()


def test_a_second_legend_stands_at_its_corner_beside_the_first():
    ax = plot(cars)
    first, second = legend("top", ["a"], fill=2), legend(5, 100, [1, 2.5], lwd=1)
    ax.figure.canvas.draw()
    box = second.get_window_extent()
    assert_allclose([box.x0, box.y1], ax.transData.transform((5, 100)), atol=10)
    assert {first, second} <= set(ax.get_children())
    with pytest.raises(PolyformulaError, match="a place and labels"):
        legend(["a", "b"])
    with pytest.raises(PolyformulaError, match="no argument `labels`"):
        legend("top", labels=["a"])


def test_matlines_recycles_styles_over_columns():
    plot(cars)
    added = matlines([5, 9], np.array([[1, 2, 3], [4, 5, 6]]), col=["red", "blue"])
    assert [line.get_xydata().tolist() for line in added] == [
        [[5, k], [9, k + 3]] for k in (1, 2, 3)
    ]
    assert [line.get_color() for line in added] == ["red", "blue", "red"]
    assert [line.get_linestyle() for line in added] == ["-", "--", ":"]
    with pytest.raises(PolyformulaError, match="2 columns"):
        matlines(np.ones((2, 2)), np.ones((2, 3)))


@pytest.mark.parametrize("pch", "|-I$\\#é")
def test_any_character_is_a_symbol_centred_on_its_point(pch):
    plot(cars)
    added = points([5], [9], pch=pch)
    assert added.get_offsets().tolist() == [[5, 9]]
    assert_allclose(added.get_paths()[0].get_extents().get_points().sum(axis=0), 0, atol=1e-9)


def test_cosmetic_arguments():
    ax = plot(cars, las=2, bty="u", sub="1920s")
    assert {label.get_rotation() for label in ax.get_xticklabels()} == {90}
    assert {label.get_rotation() for label in ax.get_yticklabels()} == {0}
    assert (ax.spines["top"].get_visible(), ax.spines["right"].get_visible()) == (False, True)
    assert ax.get_xlabel() == "speed\n1920s"
    assert plot(cars, frame=True).spines["top"].get_visible()
    assert not plot(cars, frame_plot=False, bty="o").spines["top"].get_visible()
    with pytest.raises(PolyformulaError, match="las"):
        plot(cars, las=4)


def test_a_log_axis_has_plain_numbers_and_padded_limits():
    ax = plot([0.5, 16], [1, 2], log="x", xlim=(0.5, 16))
    assert_allclose(ax.get_xlim(), [0.5 / 32**0.04, 16 * 32**0.04])
    ticks = [t.get_text() for t in ax.get_xticklabels() if 0.4 < t.get_position()[0] < 18]
    assert ticks == ["0.5", "1", "2", "5", "10"]


def test_counts_of_successes_are_labelled_as_a_proportion():
    data = {"dose": [1, 2, 3], "dead": [1, 4, 8], "n": [10] * 3}
    ax = plot_fit(glm("cbind(dead, n - dead) ~ dose", binomial, data))
    assert ax.get_ylabel() == "Proportion dead"


def test_the_legend_of_several_fits_hides_no_point():
    data = dict(zip("xy", np.random.default_rng(1).uniform(size=(2, 900))))
    ax = plot_fit(*(lm(f"y ~ poly(x, {k})", data) for k in (1, 2, 3)), main="Three fits")
    ax.figure.canvas.draw()
    places = ax.transData.transform(ax.collections[0].get_offsets())
    assert len(places) == 900
    assert not ax.get_legend().get_window_extent().count_contains(places)


def test_a_smoother_names_an_argument_that_it_lacks():
    with pytest.raises(PolyformulaError, match="no argument `family`"):
        lm_smoother("y ~ x", family=binomial)
