import io

import numpy as np
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose

from polyformula import *
from polyformula import r

cars = dataset("cars")


def test_a_legend_shows_what_it_is_told_and_keeps_text():
    ax, odd = plot(cars), r"_$\nosuch{$"
    look = {"col": ["red", "blue"], "lty": [None, 2], "pch": [1, None], "lwd": 2}
    key = legend("topright", [odd, "b"], title=odd, bty="n", cex=0.8, **look)
    ax.figure.savefig(io.BytesIO(), format="raw")
    assert [text.get_text() for text in (key.get_title(), *key.get_texts())] == [odd, odd, "b"]
    shown = [
        (to_hex(k.get_color()), k.get_linestyle(), k.get_marker() != "None")
        for k in key.get_lines()
    ]
    assert shown == [("#ff0000", "None", True), ("#0000ff", "--", False)]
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
    with pytest.raises(PolyformulaError, match="Did you mean 'legend'"):
        legend("top", ["a"], legends=["a"])


def test_matlines_recycles_styles_over_columns():
    plot(cars)
    added = matlines([5, 9], np.array([[1, 2, 3], [4, 5, 6]]), col=["red", "blue"])
    assert [line.get_xydata().tolist() for line in added] == [
        [[5, k], [9, k + 3]] for k in (1, 2, 3)
    ]
    assert [line.get_color() for line in added] == ["#FF0000", "#0000FF", "#FF0000"]
    assert [line.is_dashed() for line in added] == [False, True, True]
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


def test_additions_leave_the_limits_as_they_are():
    ax = plot(cars)
    limits = ax.axis()
    lines([0, 99], [0, 999]), abline(h=500), r.rect(-9, -9, 0, 0), r.segments(0, 0, 50)
    assert ax.axis() == limits
    assert_allclose(r.par("usr"), [3.16, 25.84, -2.72, 124.72])


def test_segments_and_text_recycle_and_polygons_break_at_a_gap():
    plot(cars)
    drawn = r.segments([5, 6], 0, y1=[7, 8], col=["red", np.nan])
    assert np.array(drawn.get_segments()).tolist() == [[[5, 0], [5, 7]], [[6, 0], [6, 8]]]
    assert drawn.get_edgecolors().tolist() == [[1, 0, 0, 1], [0, 0, 0, 0]]
    written = r.text(10, [1, 2, 3], ["a", None, "$"], pos=2)
    assert [(t.xy, t.get_text(), t.get_ha()) for t in written] == [
        ((10, 1), "a", "right"),
        ((10, 3), "$", "right"),
    ]
    (shapes,) = r.polygon([0, 1, 1, np.nan, 2, 3, 3], [0, 0, 1, np.nan, 0, 0, 1])
    assert [path.vertices[0, 0] for path in shapes.get_paths()] == [0, 2]


def test_a_formula_finds_points_and_labels_in_the_data():
    plot(cars)
    assert lines("dist ~ speed", cars, subset="speed < 5").get_xydata().tolist() == [
        [4, 2],
        [4, 10],
    ]
    written = r.text("dist ~ speed", data=cars, subset="dist > 90", labels="~ dist / 2")
    assert [each.get_text() for each in written] == ["46", "46.5", "60"]


def test_an_axis_takes_the_place_of_a_hidden_one_and_stands_beside_a_shown_one():
    ax = plot(cars, xaxt="n")
    assert not ax.get_xticklabels()
    assert r.axis(1, [5, 20, 99], ["low", "high", "out"]).tolist() == [5, 20, 99]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["low", "high"]
    assert r.axis(4).tolist() == list(range(0, 121, 20))
    assert len(ax.child_axes) == 1


def test_a_line_on_log_axes_is_in_the_logarithms():
    plot(cars, log="xy")
    fit = lm("log10(dist) ~ log10(speed)", cars)
    x, y = abline(fit)[0].get_xydata().T
    assert_allclose(np.log10(y), coef(fit).iloc[0] + coef(fit).iloc[1] * np.log10(x))
    with pytest.raises(PolyformulaError, match="plot_fit"):
        abline(lm("dist ~ speed", cars))
    x, y = abline(1, 2, untf=True)[0].get_xydata().T
    assert_allclose(y, 1 + 2 * x)
