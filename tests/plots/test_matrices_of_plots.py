"""coplot, ggpairs, mosaics of many factors, and what plots assume of their libraries."""

import numpy as np
import plotnine
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from numpy.testing import assert_allclose

from polyformula import PolyformulaError, dataset, lm, plot, r
from polyformula.plots.devices import is_open

iris, mtcars = dataset("iris"), dataset("mtcars")


def test_coplots_intervals_are_rs(recorded):
    titles = [ax.get_title() for ax in r.coplot("lat ~ long | depth", dataset("quakes")).axes]
    ends = np.array(recorded["depth_intervals"]) + [0.5, -0.5]  # R's lie between the values
    assert titles == [f"depth: {low:g} to {high:g}" for low, high in ends]


def test_a_coplots_panel_gets_its_own_rows():
    seen = []
    r.coplot("mpg ~ wt | factor(cyl) * factor(am)", mtcars, panel=lambda x, y: seen.append(y.sum()))
    assert_allclose(seen, mtcars.groupby(["am", "cyl"])["mpg"].sum())
    with pytest.raises(PolyformulaError, match="needs a formula such as"):
        r.coplot("mpg ~ wt", mtcars)


def test_ggpairs_gives_each_groups_correlation():
    figure = r.ggpairs(iris, plotnine.aes(colour="Species"), columns=[1, 2, 5])
    own = iris[iris["Species"] == "setosa"]
    expected = f"setosa: {own['Sepal.Length'].corr(own['Sepal.Width']):.3f}***"
    assert len(figure.axes) == 9 and figure.axes[1].texts[1].get_text() == expected


def test_a_mosaics_areas_follow_the_counts():
    counts = r.table(a=[1] * 4 + [2] * 12, b=[1, 1, 2, 2] * 4, c=[1, 2] * 8)
    ax = r.mosaicplot(counts)
    boxes = [path.get_extents() for tiles in ax.collections for path in tiles.get_paths()]
    areas = np.sort([box.width * box.height for box in boxes])
    assert_allclose(areas / areas.sum(), np.repeat([1, 3], 4) / 16, rtol=0.03)


def test_steps_of_a_distribution():
    ax = plot(r.ecdf([3, 1, 2, 2]))
    assert [step[0, 1] for step in ax.collections[0].get_segments()] == [0, 0.25, 0.75, 1]


def test_parallel_slopes_are_one_models():
    mapping = plotnine.aes("Sepal.Length", "Petal.Length", color="Species")
    picture = r.ggplot(iris, mapping) + plotnine.geom_smooth(method="parallel_slopes")
    slope = lm("Petal.Length ~ Sepal.Length + Species", iris).coefficients["Sepal.Length"]
    slopes = [np.polyfit(*line.get_data(), 1)[0] for line in picture.draw().axes[0].lines]
    assert_allclose(slopes, [slope] * 3)


def test_tags_run_through_nested_plots():
    one = r.ggplot(mtcars, plotnine.aes("wt", "mpg"))
    figure = ((one | one) / one + r.plot_grid(tags="A")).figure_of()
    assert {"A", "B", "C"} <= {text.get_text() for text in figure.findobj(Text)}
    assert one.labels.tag is None


def test_plotnine_draws_the_data_that_a_layer_keeps_privately():
    picture = plotnine.ggplot(mtcars, plotnine.aes("wt", "mpg")) + plotnine.geom_point()
    assert picture.layers[0]._data is None
    picture.layers[0]._data = mtcars.head(3)
    assert len(picture.draw().axes[0].collections[0].get_offsets()) == 3


def test_a_closed_figure_is_told_from_the_one_that_took_its_number():
    pyplot.close(first := pyplot.figure(1))
    second, current = pyplot.figure(1), pyplot.figure(2)
    assert (is_open(first), is_open(second), pyplot.gcf()) == (False, True, current)


def test_many_variables_share_one_axes_whose_scales_read_each_panel():
    (ax,) = r.pairs(mtcars.iloc[:, :6]).axes
    x, y = ax.collections[1].get_offsets().T  # the first row's second panel
    for places, ticks, name, panel in (
        (x, ax.get_xticklabels(), "cyl", 1),
        (y, ax.get_yticklabels(), "mpg", 0),
    ):
        marks = [(sum(tick.get_position()), float(tick.get_text())) for tick in ticks]
        line = np.polyfit(*np.transpose([mark for mark in marks if mark[0] // 1 == panel]), 1)
        assert_allclose(np.polyval(line, places), mtcars[name])


def test_many_variables_get_their_own_axes_for_what_one_would_ignore():
    figure = r.pairs(mtcars.iloc[:, :6], col_axis="red")
    assert figure.axes[-2].get_xticklabels()[0].get_color() == "#FF0000"


def test_an_infinite_value_is_not_drawn_on_the_edge_of_a_panel():
    frame = mtcars.iloc[:, :6].assign(mpg=[np.inf, *mtcars["mpg"][1:]])
    first_panel = r.pairs(frame).axes[0].collections[1]
    assert np.isfinite(np.array(first_panel.get_offsets())).all(axis=1).sum() == 31


def test_a_coplots_axis_takes_the_first_of_two_labels():
    figure = r.coplot("mpg ~ wt | factor(am)", mtcars, xlab=["Weight", "Given: gearbox"])
    assert figure.axes[0].get_xlabel() == "Weight"


def layer_data(picture):
    picture.draw()
    return picture.layers[0].data


def test_a_quantile_line_follows_its_distribution():
    layer = plotnine.geom_qq_line(distribution="expon")
    ends = layer_data(r.ggplot(mtcars, plotnine.aes(sample="mpg")) + layer)
    heights = np.interp(-np.log([0.75, 0.25]), ends["x"], ends["y"])
    assert_allclose(heights, mtcars["mpg"].quantile([0.25, 0.75]))


def test_a_dot_is_a_thirtieth_of_its_scale():
    dots = r.ggplot(mtcars, plotnine.aes("mpg")) + plotnine.geom_dotplot()
    on_logs = layer_data(dots + plotnine.scale_x_log10())
    assert_allclose(on_logs["binwidth"], np.ptp(np.log10(mtcars["mpg"])) / 30)
    by_level = layer_data(r.ggplot(iris, plotnine.aes("Species")) + plotnine.geom_dotplot())
    assert_allclose(by_level["binwidth"], 2 / 30)
