import numpy as np
import pytest

from polyformula import dataset, lm, predict
from polyformula.models.typical import predictor_columns
from polyformula.values.to_python import to_python


def typical_values(fit):
    columns = predictor_columns(fit)
    return {name: to_python(column.typical(fit.has_weight)) for name, column in columns.items()}


def test_columns_are_those_that_predictions_read():
    fit = lm(
        "log(mpg) ~ poly(wt, 2) + factor(cyl) + cut(hp, 3) + drat + offset(qsec / 9) - drat",
        dataset("mtcars"),
        weights="gear",
    )
    found = [(c.name, c.is_factor, c.is_offset) for c in predictor_columns(fit).values()]
    assert found == [
        ("wt", False, False),
        ("cyl", True, False),
        ("hp", False, False),
        ("qsec", False, True),
    ]


def test_typical_values_are_means_and_commonest_levels_of_the_rows_that_count():
    data = dataset("penguins")
    fit = lm("body_mass ~ bill_len + sex + island + factor(year)", data, weights="year - 2007")
    used = data.dropna().query("year > 2007")
    typical = typical_values(fit)
    assert typical["bill_len"] == pytest.approx([used.bill_len.mean()])
    for name in ("sex", "island", "year"):
        assert list(typical[name]) == [used[name].mode()[0]]
    assert len(predict(fit, typical)) == 1


def test_dates_logicals_and_matrices_give_a_row_that_predicts_the_mean():
    rng = np.random.default_rng(1)
    data = {
        "y": rng.normal(size=20),
        "day": np.arange("2020-01-01", "2020-01-21", dtype="datetime64[D]"),
        "m": rng.normal(size=(20, 2)),
        "flag": np.arange(20) % 3 > 0,
    }
    fit = lm("y ~ day + m", data)
    assert predict(fit, typical_values(fit)).item() == pytest.approx(data["y"].mean())
    assert typical_values(lm("y ~ flag", data))["flag"].tolist() == [True]
