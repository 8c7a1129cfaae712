"""What the verbs refuse. The scripts named dplyr_ and tidyverse_ have their results."""

import pandas as pd
import pytest

from polyformula import PolyformulaError, dataset, r


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("pivot_wider(cars, values_fn = mean)", "values_fn"),
        ("n()", "only within"),
        ("library(MASS)\nselect(cars, speed)", "MASS::select"),
        ("f <- function(d, v) summarise(d, mean({{ v }}))", "Give this column a name"),
    ],
)
def test_gaps(source, reason, ported):
    assert reason in ported(f"library(dplyr)\n{source}", run=False).gaps[2 + source.count("\n")]


def test_the_lag_of_stats_is_not_taken_for_that_of_dplyr(ported):
    assert "time series" in ported("library(dplyr)\nstats::lag(1:3)").gaps[2]


def test_a_result_shares_nothing_with_its_source(ported):
    source = "library(dplyr)\na <- cars\nb <- ungroup(a)\nb$dist <- 0\na$speed <- 0\n"
    assert ported(source + "c(a$dist[1], b$speed[1])").run() == "[1] 2 4\n"


@pytest.mark.parametrize(
    ("verb", "message"),
    [
        (lambda d: r.mutate(d, z=[1, 2]), "has 2 values"),
        (lambda d: r.summarise(d, z=lambda d: d["sped"]), "Did you mean 'speed'"),
        (lambda d: r.filter(d, lambda d: d["speed"]), "TRUE or FALSE"),
        (lambda d: r.left_join(d, d.astype(str), "speed"), "would mix"),
        (lambda d: r.pivot_wider(d, id_cols=[], names_from="speed", values_from="dist"), "share"),
        (lambda d: d[r.selection("speed:starts_with('z')")], "Each end"),
        (lambda d: d[r.selection("system('ls')")], "cannot be chosen"),
    ],
)
def test_mistakes_are_named_and_change_no_data(verb, message):
    cars = dataset("cars")
    with pytest.raises(PolyformulaError, match=message):
        verb(cars)
    pd.testing.assert_frame_equal(cars, dataset("cars"))
