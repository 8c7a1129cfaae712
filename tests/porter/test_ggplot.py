"""ggplot2's plots as plotnine's: the numbers drawn, the text, and when a plot is shown."""

import json
import runpy
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from numpy.testing import assert_allclose

from polyformula import PolyformulaError, PolyformulaWarning
from polyformula.porter.rules.ggplot import tables

HERE = Path(__file__).parent
PLOTS = (HERE / "ggplots.txt").read_text().splitlines()
pytestmark = pytest.mark.filterwarnings("error", "ignore::DeprecationWarning")


@pytest.fixture(autouse=True)
def no_screen():
    matplotlib.use("Agg")
    pyplot.close("all")
    yield
    pyplot.close("all")


@pytest.fixture
def plot_of(ported):
    def made(source):
        assert ported(source).gaps == {}
        return runpy.run_path("lesson.py")["p"]

    return made


def texts(figure):
    figure.draw_without_rendering()
    return {text.get_text(): text.get_parse_math() for text in figure.findobj(Text)}


@pytest.mark.parametrize("place", range(len(PLOTS)))
def test_the_numbers_drawn_are_ggplot2s(place, plot_of):
    plot = plot_of(f"p <- {PLOTS[place]}")
    plot.draw()
    for name, expected in json.loads((HERE / "ggplots.json").read_text())[place].items():
        assert_allclose(plot.layers[0].data[name].astype(float), expected, 1e-3, 1e-9)


def test_plotnine_has_every_function_that_the_tables_list_and_tells_its_arguments():
    for name in tables.FUNCTIONS - {"element_blank", "position_identity"}:
        assert tables.arguments_of(name), name
    assert {tables.partner(f"geom_{name}") for name in tables.GEOMS} <= tables.STATS
    assert {tables.partner(f"stat_{name}") for name in tables.STATS} <= tables.GEOMS
    assert {"binwidth", "weight"} <= set(tables.arguments_of("stat_bin"))


def test_names_and_labels_stay_text(plot_of):
    plot = plot_of(
        """d <- data.frame(a = 1:2, b = c("$a$", "$\\\\b$"), c = c("u", "v"), d = 3:4)
        names(d) <- c("exit()", "$x$ in $", "open('made', 'w')", "stat(a)")
        p <- ggplot(d, aes(`$x$ in $`, `exit()`, size = `stat(a)`)) + geom_hline(yintercept = 1) +
          geom_point(aes(colour = "quit()")) + facet_wrap(~ `open('made', 'w')`) +
          labs(title = "$1 or $2", caption = expression(R^2))"""
    )
    found = texts(plot.draw())
    assert not any(found[x] for x in ("exit()", "$x$ in $", "$\\b$", "quit()", "$1 or $2"))
    assert sum(found.values()) == 1
    assert not Path("made").exists()


def test_a_missing_column_is_named_and_never_evaluated(plot_of):
    plot = plot_of("p <- ggplot(cars, aes(speed, `open('made', 'w')`)) + geom_point()")
    with pytest.raises(PolyformulaError, match="no column named 'open"):
        plot.draw()
    assert not Path("made").exists()


def test_colours_go_to_levels_in_rs_order(plot_of):
    plot = plot_of(
        """p <- ggplot(cars, aes(speed, dist)) + geom_point(aes(colour = "Seen")) +
        geom_line(aes(colour = "fitted")) + scale_colour_manual(values = c("green", "grey40"))"""
    )
    plot.draw()
    assert [set(layer.data["color"]) for layer in plot.layers] == [{"#666666"}, {"#00FF00"}]


def test_bars_lie_sideways_when_the_groups_are_on_y(plot_of):
    figure = plot_of("p <- ggplot(iris, aes(y = Species)) + geom_bar()").draw()
    names = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert names == ["setosa", "versicolor", "virginica"]


def test_each_printed_plot_shows_once_and_prints_nothing(ported):
    done = ported(
        """f <- function(v) ggplot(airquality, aes(.data[[v]], Ozone)) + geom_point()
        p <- f("Wind")
        for (v in "Temp") f(v)
        for (v in "Temp") print(f(v))
        plots <- list(p)
        plots[[1]]
        gridExtra::grid.arrange(p, p, nrow = 1)"""
    )
    assert done.run() == ""
    assert [len(pyplot.figure(k).axes) for k in pyplot.get_fignums()] == [1, 1, 2]


def test_jitter_takes_one_number_from_rs_stream(ported):
    done = ported("set.seed(1)\nggplot(cars, aes(speed, dist)) + geom_jitter()\nrunif(1)")
    assert done.run() == ported("set.seed(1)\nx <- sample(2^31 - 1, 1)\nrunif(1)").run()


def test_plots_go_to_files(ported):
    ported(
        """p <- qplot(speed, dist, data = cars)
        ggsave("last.png", width = 3, height = 2, dpi = 50)
        png("device.png", 300, 200); print(p); invisible(dev.off())"""
    ).run()
    assert pyplot.imread("last.png").shape[:2] == (100, 150)
    assert pyplot.imread("device.png").shape[:2] == (200, 300)


def test_a_curve_that_cannot_be_fitted_is_left_out_with_a_warning(plot_of):
    plot = plot_of(
        "p <- ggplot(mtcars, aes(am, mpg)) + geom_smooth(method = lm, formula = y ~ poly(x, 2))"
    )
    with pytest.warns(PolyformulaWarning, match="draws no curve"):
        plot.draw()


def test_a_script_goes_on_after_a_plot_that_plotnine_cannot_draw(ported):
    done = ported("ggplot(iris, aes(Sepal.Width, Species)) + geom_segment()\n1")
    with pytest.warns(PolyformulaWarning, match="cannot draw"):
        assert done.run() == "[1] 1\n"


def test_an_unknown_argument_of_a_scale_is_named_and_left_out(plot_of):
    plot = plot_of(
        "p <- ggplot(cars, aes(speed, dist)) + scale_y_continuous('Feet', sec.axis = dup_axis())"
    )
    assert "Feet" in texts(plot.draw())
    assert "# Left out of the plot: `sec_axis` of" in Path("lesson.py").read_text()


def test_patchworks_operators_arrange_plots(plot_of):
    whole = plot_of(
        "a <- ggplot(cars, aes(speed, dist))\np <- (a | a) / a + plot_annotation('Three')"
    )
    figure = whole.figure_of()
    assert "Three" in texts(figure)
    left, right, below = (ax.get_position() for ax in figure.axes)
    assert left.x1 < right.x0 < below.x1 and below.y1 < left.y0


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("p + geom_smooth(method = 'rlm')", "`method`"),
        ("p + geom_smooth(method = 'gam', formula = y ~ s(x, k = 3))", "default"),
        ("p + facet_wrap(~ speed > 9)", "Make that column"),
        ("p + geom_bar(aes(y = after_stat(exit())))", "after_stat"),
        ("p + geom_hex()\nggsave('a.png')", "plot of line 2"),
        ("x <- unknown()\np + geom_point(aes(x))", "from line 2"),
        ("geom_point()", "added to no plot"),
    ],
)
def test_gaps(source, reason, ported):
    done = ported(f"p <- ggplot(cars, aes(speed, dist))\n{source}")
    assert reason in done.gaps[2 + source.count("\n")]


@pytest.mark.parametrize(
    ("part", "named"),
    [("ggthemes::theme_few()", "theme_few()"), ("scale_colour_npg()", "scale_colour_npg()")],
)
def test_an_unknown_decoration_is_named_and_left_out(part, named, plot_of):
    plot = plot_of(f"p <- ggplot(cars, aes(speed, dist)) + {part} + geom_point()")
    assert len(plot.draw().axes[0].collections[0].get_offsets()) == 50
    assert f"# Left out of the plot: {named}" in Path("lesson.py").read_text()


def test_an_ampersand_adds_to_every_plot(plot_of):
    whole = plot_of("a <- ggplot(cars, aes(speed, dist))\np <- (a | a) & labs(x = 'Pace')")
    assert [plot.labels.x for plot in whole.plots] == ["Pace"] * 2


def test_the_parts_of_ggpairs_keep_their_usual_plots(ported):
    done = ported("GGally::ggpairs(cars, lower = list(continuous = 'smooth'))")
    assert done.gaps == {} and "# Left out of the plot: `lower` of ggpairs()" in done.text
    assert done.run() == "" and len(pyplot.gcf().axes) == 4


def test_an_unknown_argument_costs_a_layer_only_if_it_computes(plot_of, ported):
    plot = plot_of("p <- ggplot(cars, aes(speed, dist)) + geom_point(glow = 2)")
    assert len(plot.draw().axes[0].collections[0].get_offsets()) == 50
    assert "# Left out of the plot: `glow` of geom_point()" in Path("lesson.py").read_text()
    assert ported("ggplot(cars, aes(sample = dist)) + stat_qq(distribution = qexp)").gaps


def test_plot_shows_a_ggplot(ported):
    done = ported("p <- qplot(speed, dist, data = cars, log = 'y')\nplot(p)\np + xlab('Pace')")
    assert (done.gaps, done.run(), len(pyplot.get_fignums())) == ({}, "", 2)
    assert "Pace" in texts(pyplot.gcf())


def test_decorations_after_a_piped_ggpairs_are_left_out(ported):
    done = ported("cars |> GGally::ggpairs() + labs(title = 'Cars')")
    assert done.gaps == {} and "# Left out of the plot: labs()" in done.text
