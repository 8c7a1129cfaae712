import subprocess
import sys
import warnings

import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image

from polyformula import *
from polyformula import r

cars = dataset("cars")


def cell(ax):
    place = ax.get_subplotspec()
    return list(place.rowspan), list(place.colspan)


def test_plots_fill_the_panels_and_then_a_new_page_until_the_old_settings_are_back():
    old = r.par(mfcol=(2, 2), las=2)
    axes = [plot(cars) for _ in range(5)]
    assert list(map(cell, axes)) == [([k % 2], [k // 2 % 2]) for k in range(5)]
    assert [ax.figure is axes[0].figure for ax in axes] == [True] * 4 + [False]
    assert axes[0].get_xticklabels()[0].get_rotation() == 90
    r.par(old)
    assert lines([5, 9], [5, 9]).axes is axes[-1]
    alone = plot(cars)
    assert (alone.figure.axes, alone.get_xticklabels()[0].get_rotation()) == ([alone], 0)


def test_all_the_settings_can_be_put_back():
    plot(cars)
    old = r.par(no_readonly=True)
    r.par(mfrow=(1, 2), mar=(1, 1, 1, 1), pch=2, xpd=np.nan)
    r.par(old)
    np.testing.assert_equal(r.par(), old)


def test_the_panels_of_a_fit_take_their_turn_in_a_layout():
    assert r.layout([[1, 1], [2, 3]]) == 3
    first = plot(cars)
    last = plot(lm("dist ~ speed", cars))
    assert list(map(cell, first.figure.axes)) == [([0], [0, 1]), ([1], [0]), ([1], [1])]
    assert [ax.get_title() for ax in last.axes] == ["Scale-Location", "Residuals vs Leverage"]


def test_a_failed_plot_gives_back_its_panel_and_closing_the_figure_forgets_the_settings():
    r.par(mfrow=(1, 2))
    plot(cars)
    with pytest.raises(PolyformulaError, match="not a colour"):
        plot(cars, col="nosuch")
    assert list(map(cell, plot(cars).figure.axes)) == [([0], [0]), ([0], [1])]
    pyplot.close()
    assert r.par("mfrow").tolist() == [1, 1]


def test_new_puts_one_plot_over_the_last():
    first = plot(cars)
    r.par(new=True)
    second, third = plot([1, 2]), plot([1, 2])
    assert first.figure.axes == [first, second]
    assert third.figure is not first.figure


def test_the_current_subplot_of_matplotlib_is_used_while_it_is_empty():
    ax = pyplot.subplot(1, 2, 2)
    assert plot(cars) is ax
    assert plot(cars).figure is not ax.figure
    figure = pyplot.subplots(2, 2)[0]
    assert plot(lm("dist ~ speed", cars)) is figure
    figure = pyplot.figure(figsize=(3, 3))
    assert r.hist(cars["dist"]).figure is figure


def test_unseen_pages_do_not_pile_up():
    with warnings.catch_warnings(action="error"):
        for _ in range(25):
            r.plot_new()
        r.show_plots()
    assert len(pyplot.get_fignums()) == 15


def test_files_get_their_pages_and_the_screen_keeps_its_plot(tmp_path):
    ax = plot(cars)
    r.png(tmp_path / "100% %02d.png", 300, 200)
    plot(cars), plot(cars), abline(h=50, col="red", lwd=9)
    assert r.dev_off().tolist() == [2]
    first, second = (Image.open(tmp_path / f"100% 0{k}.png").convert("RGB") for k in (1, 2))
    reds = [(np.asarray(each) == (255, 0, 0)).all(axis=2).any() for each in (first, second)]
    assert (first.size, reds) == ((300, 200), [False, True])
    r.pdf(tmp_path / "all.pdf")
    r.plot_new(), r.plot_new(), r.dev_off()
    assert b"/Count 2" in (tmp_path / "all.pdf").read_bytes()
    assert (len(pyplot.get_fignums()), points(5, 5).axes) == (1, ax)
    with pytest.raises(PolyformulaError, match="folder that exists"):
        r.jpeg(tmp_path / "nowhere" / "a.jpg")


def test_a_file_left_open_is_finished_at_the_end(tmp_path):
    script = "from polyformula import r; import sys; r.svg(sys.argv[1]); r.plot([1])"
    subprocess.run([sys.executable, "-c", script, tmp_path / "a.svg"], check=True)
    assert "</svg>" in (tmp_path / "a.svg").read_text()


def test_a_histogram_shows_its_numbers_only_when_asked():
    drawn = r.hist([1, 2])
    assert "\n" not in repr(drawn) and str(drawn).startswith("$breaks")
    assert repr(r.hist([1, 2], plot=False)).startswith("$breaks")


def test_par_keeps_nothing_of_a_stranger_or_of_a_call_that_fails():
    before = list(r.par())
    with pytest.warns(UserWarning, match="not a graphical parameter"):
        r.par(foo=1)
    with pytest.raises(PolyformulaError, match="`las` must be"):
        r.par(cex=2, las=9)
    assert (list(r.par()), r.par("cex")) == (before, 1)
