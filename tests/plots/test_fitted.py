import numpy as np
import pytest
from numpy.testing import assert_allclose

from polyformula import *

pytestmark = pytest.mark.filterwarnings("error::polyformula.errors.PolyformulaWarning")
cars, mtcars = dataset("cars"), dataset("mtcars")


def curves(ax, gid="fit"):
    return [line.get_xydata().T for line in ax.lines if line.get_gid() == gid]


def curve_and_band(ax, places):
    ((x, y),) = curves(ax)
    (outline,) = [each.get_paths()[0].vertices for each in ax.collections if each.get_gid()]
    edges = [outline[np.isclose(outline[:, 0], place), 1] for place in places]
    return np.column_stack([np.interp(places, x, y), [(min(e), max(e)) for e in edges]])


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_bands_are_those_of_r(recorded):
    bands, speeds = recorded["bands"], [4, 14.5, 25]
    ax = plot_fit(lm("dist ~ poly(speed, 2)", cars))
    assert_allclose(curve_and_band(ax, speeds), bands["confidence"], 1e-7)
    ax = plot_fit(lm("log(dist) ~ speed", cars), interval="prediction", level=0.9)
    assert_allclose(curve_and_band(ax, speeds), bands["prediction"], 1e-7)
    assert_allclose(ax.collections[0].get_offsets(), cars)
    ax = plot_fit(glm("am ~ wt", binomial, mtcars))
    assert_allclose(curve_and_band(ax, [1.513, 5.424]), bands["logistic"], 1e-6)


@pytest.mark.parametrize(
    ("response", "undo"),
    [
        ("log(dist + 1, 2)", lambda v: 2**v - 1),
        ("I(100 / dist)", lambda v: 100 / v),
        ("I((dist^0.5 - 1) / 0.5)", lambda v: (v / 2 + 1) ** 2),
        ("I(-sqrt(dist))", lambda v: v**2),
        ("I((dist - 50)^2)", lambda v: v),  # two distances share each value
        ("I(dist / speed)", lambda v: v),
    ],
)
def test_a_response_is_transformed_back_where_it_can_be(response, undo):
    fit = lm(f"{response} ~ speed", cars)
    ((x, y),) = curves(plot_fit(fit, xlim=(5, 15)))
    assert_allclose(y, undo(predict(fit, {"speed": x})))


def test_several_fits_are_named_and_dotted_beyond_their_own_data():
    slow, whole = lm("dist ~ poly(speed, 3)", cars, "speed < 16"), lm("log(dist) ~ speed", cars)
    ax = plot_fit(slow, whole, xlim=(0, 40))
    assert legend(ax) == ["dist ~ poly(speed, 3)", "log(dist) ~ speed"]
    assert [(x[0], x[-1]) for x, _ in curves(ax)] == [(4, 15), (4, 25)]
    x, y = curves(ax, "beyond")[1]
    assert np.isnan(y[(x > 4) & (x < 25)]).all()
    assert_allclose(y[[0, -1]], np.exp(predict(whole, {"speed": [0, 40]})))
    assert len(ax.collections[0].get_offsets()) == 50
    assert 120 < ax.get_ylim()[1] < 250


def test_groups_get_a_curve_each_with_other_predictors_held():
    fit = lm("mpg ~ wt * factor(cyl) + hp + qsec", mtcars)
    ax = plot_fit(fit, lm("mpg ~ wt", mtcars), at={"qsec": 17}, labels=["full", "plain"])
    assert legend(ax) == ["4", "6", "8", "full", "plain"]
    *grouped, _ = curves(ax)
    for (x, y), (cyl, rows) in zip(grouped, mtcars.groupby("cyl"), strict=True):
        assert (x[0], x[-1]) == (rows["wt"].min(), rows["wt"].max())
        assert_allclose(y, predict(fit, {"wt": x, "cyl": cyl, "hp": mtcars.hp.mean(), "qsec": 17}))
    assert "hp=146.7, qsec=17" in " ".join(ax.texts[-1].get_text().split())


def test_a_predictor_held_beyond_its_data_dots_the_whole_curve():
    ax = plot_fit(lm("mpg ~ wt + hp", mtcars), at={"hp": 900})
    assert (curves(ax)[0].size, np.isnan(curves(ax, "beyond")).any()) == (0, False)
    assert "hp=900 (beyond the data)" in " ".join(ax.texts[-1].get_text().split())


def points(ax):
    return np.vstack([x.get_offsets() for x in ax.collections if x.get_gid() != "band"])


def test_a_moderator_gets_curves_at_chosen_values():
    fit = lm("mpg ~ wt * hp", mtcars)
    assert legend(plot_fit(fit, by="hp")) == ["66", "123", "245"]
    ax = plot_fit(fit, at={"hp": [100, 200, 400]})
    assert (legend(ax), len(points(ax))) == (["100", "200", "400"], 32)
    low, high, beyond = curves(ax)
    for (x, y), hp in (low, 100), (high, 200):
        assert_allclose(y, predict(fit, {"wt": x, "hp": hp}))
    assert low[0].max() == mtcars.wt[mtcars.hp <= 150].max() and not beyond.size


def test_chosen_levels_leave_out_the_rows_of_others():
    ax = plot_fit(lm("mpg ~ wt + factor(cyl)", mtcars), at={"cyl": [8, 4]})
    assert (legend(ax), len(points(ax))) == (["8", "4"], 25)


def test_many_groups_get_a_panel_each_on_common_scales():
    plants = dataset("CO2")
    fit = lm("uptake ~ log(conc) * Plant", plants)
    axes = plot_fit(fit, by="Plant").axes
    assert len({(ax.get_xlim(), ax.get_ylim()) for ax in axes}) == 1
    for ax, (plant, rows) in zip(axes, plants.groupby("Plant", observed=True), strict=True):
        ((x, y),) = curves(ax)
        assert ax.get_title() == f"Plant = {plant}"
        assert_allclose(y, predict(fit, {"conc": x, "Plant": plant}))
        assert_allclose(points(ax), rows[["conc", "uptake"]])


def test_a_panel_has_no_curve_for_a_group_that_it_lacks():
    fit = lm("mpg ~ wt + factor(am) + factor(gear)", mtcars)
    assert [len(curves(ax)) for ax in plot_fit(fit, by="am", facet="gear").axes] == [1, 2, 1]


def test_both_bands():
    fit = lm("dist ~ speed", cars)
    bands = [x for x in plot_fit(fit, interval="both").collections if x.get_gid() == "band"]
    for band, interval in zip(bands, ["prediction", "confidence"], strict=True):
        outline = band.get_paths()[0].vertices
        expected = predict(fit, {"speed": [4]}, interval=interval).iloc[0, 1:]
        assert_allclose(np.unique(outline[outline[:, 0] == 4, 1]), expected)


def test_partial_residuals_are_those_of_the_term():
    fit = lm("mpg ~ poly(wt, 2) + hp", mtcars)
    expected = predict(fit, type="terms").iloc[:, 0] + residuals(fit) + mtcars.mpg.mean()
    assert_allclose(points(plot_fit(fit, partial_residuals=True))[:, 1], expected)
    counts = glm("carb ~ wt + hp", poisson, mtcars)
    link = predict(counts, mtcars.assign(hp=100)) + residuals(counts, type="working")
    ax = plot_fit(counts, at={"hp": 100}, partial_residuals=True)
    assert_allclose(points(ax)[:, 1], np.exp(link))


def test_a_factor_alone_shows_its_means():
    plants = dataset("PlantGrowth")
    ((x, y),) = curves(plot_fit(lm("weight ~ group", plants)))
    assert_allclose([x, y], [[1, 2, 3], plants.groupby("group", observed=True)["weight"].mean()])


def test_two_numeric_predictors_give_contours_veiled_outside_the_data():
    fit = lm("mpg ~ wt + hp", mtcars)
    ax = plot_fit(fit)
    contours = ax.collections[1]
    level, (wt, hp) = contours.levels[5], contours.get_paths()[5].vertices.T
    assert len(wt) > 10
    assert_allclose(predict(fit, {"wt": wt, "hp": hp}), level)
    _, hull = ax.patches[0].get_path().to_polygons()
    assert {(1.513, 113), (3.57, 335)} <= set(map(tuple, hull)) <= set(zip(mtcars.wt, mtcars.hp))
    assert len(curves(plot_fit(fit, interval="prediction"))) == 1


def test_a_cell_that_the_data_do_not_determine_is_left_out():
    estimates = np.array(curves(plot_fit(lm("mpg ~ factor(cyl) * factor(gear)", mtcars))))[:, 1]
    assert_allclose(estimates, mtcars.pivot_table("mpg", "gear", "cyl"))


@pytest.mark.parametrize(
    ("formulas", "arguments", "message"),
    [
        (["mpg ~ wt", "hp ~ wt"], {}, "different responses"),
        (["mpg ~ wt", "log(mpg) ~ wt"], {"back_transform": False}, "different responses"),
        (["mpg ~ 1"], {}, "needs a predictor"),
        (["mpg ~ wt"], {"x": "wtt"}, "Did you mean 'wt'"),
        (["mpg ~ wt + hp"], {"at": {"hp": range(70)}}, "70 groups"),
        (["mpg ~ wt + hp"], {"at": {"hp": ["a", "b"]}}, "values of 'hp'"),
        (["mpg ~ wt + hp"], {"at": {"hp": []}}, "values of 'hp'"),
        (["mpg ~ wt + hp"], {"by": "hp", "facet": "hp"}, "different predictors"),
        (["mpg ~ wt + factor(cyl)"], {"at": {"cyl": [4, 5]}}, "such as 4, 6, 8"),
        (
            ["mpg ~ wt + hp + am + vs"],
            {"by": "am", "facet": "vs", "at": {"hp": [1, 2]}},
            "one value",
        ),
        (["mpg ~ wt + factor(am)"], {"x": ["wt", "am"]}, "two numeric"),
    ],
)
def test_refusals(formulas, arguments, message):
    with pytest.raises(PolyformulaError, match=message):
        plot_fit(*(lm(formula, mtcars) for formula in formulas), **arguments)


def test_a_nonlinear_fit_has_a_curve_and_a_band():
    fit = nls("dist ~ a * speed^b", cars, start={"a": 1, "b": 1})
    expected = predict(fit, {"speed": [4, 25]}, interval="prediction")
    assert_allclose(curve_and_band(plot_fit(fit, interval="prediction"), [4, 25]), expected)
