import numpy as np
import pytest

from polyformula import *

FIT = lm("breaks ~ wool * tension", dataset("warpbreaks"))


def test_each_group_has_a_panel_on_a_common_scale():
    means = emmeans(FIT, "~ tension | wool")
    first, second = plot(means).axes
    assert second.get_title() == "wool = B" and first.get_xlim() == second.get_xlim()
    assert [x.get_text() for x in second.get_yticklabels()] == ["L", "M", "H"]
    points = second.collections[-1].get_offsets()
    np.testing.assert_allclose(points[:, 0], means["emmean"][3:])


def test_emmip_puts_a_covariate_at_its_values():
    fit = lm("mpg ~ factor(am) * wt", dataset("mtcars"))
    line = emmip(fit, "am ~ wt", at={"wt": [2, 5]}).lines[1]
    assert line.get_xdata().tolist() == [2, 5]
    np.testing.assert_allclose(line.get_ydata(), predict(fit, {"am": 1, "wt": [2, 5]}))


def test_plot_fit_gives_each_response_a_panel():
    page = plot_fit(lm("cbind(mpg, hp) ~ wt", dataset("mtcars")))
    assert [ax.get_ylabel() for ax in page.axes] == ["mpg", "hp"]


def test_plot_fit_draws_no_band_for_strata():
    fit = aov("yield ~ N + Error(block)", dataset("npk"))
    assert plot_fit(fit).get_ylabel() == "yield"
    with pytest.raises(PolyformulaError, match="emmip"):
        plot_fit(fit, interval="confidence")
