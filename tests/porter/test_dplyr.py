"""How pipelines read, and what is refused. scripts/dplyr_awkward_data.R has their results."""

import ast

import pandas as pd
import pytest

from polyformula import PolyformulaError, dataset, r


@pytest.mark.parametrize(
    ("source", "python"),
    [
        (
            "cars %>% filter(speed > 9) %>% mutate(z = dist / speed) %>% arrange(desc(z))",
            "cars.loc[lambda d: d['speed'] > 9].assign(z=lambda d: d['dist'] / d['speed'])"
            ".sort_values('z', ascending=False, kind='stable').pipe(r.renumber)",
        ),
        (
            "cars |> group_by(speed) |> summarise(n = n(), m = mean(dist))",
            "cars.groupby('speed', as_index=False).agg(n=('speed', 'size'), m=('dist', 'mean'))"
            ".pipe(r.renumber)",
        ),
        (
            "airquality |> group_by(Month) |> summarise(m = mean(Ozone))",
            "airquality.groupby('Month').pipe(r.summarise, m=lambda d: r.mean(d['Ozone']))",
        ),
        ("select(iris, -Species)", "iris.drop(columns=['Species'])"),
        ("select(iris, ends_with('th'))", """iris[r.selection('ends_with("th")')]"""),
    ],
)
def test_a_pipeline_is_a_chain_of_pandas_methods(source, python, ported):
    done = ported(f"library(dplyr)\nout <- {source}")
    assert ast.unparse(ast.parse(done.text).body[-1]) == f"out = {python}"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("library(MASS)\nlibrary(dplyr)\nselect(cars, speed)", "that of MASS"),
        ("library(car)\nrecode(1:3, '1=2')", "that of car"),
        ("library(plyr)\ncars %>% group_by(speed) %>% summarise(n = 1)", "that of plyr"),
        ("stats::lag(1:3)", "that of stats"),
        ("g <- list(group_by(cars, speed))\nsummarise(g[[1]], n = n())", "still grouped"),
        ("g <- cars\nif (nrow(g) > 9) g <- group_by(g, speed)\ntally(g)", "still grouped"),
        ("g <- group_by(cars, speed)\ng[1, 2] <- 0\ntally(g)", "still grouped"),
        ("f <- function(d) tally(d)\nf(group_by(cars, speed))", "from line 2"),
        ("f <- function(d, v) summarise(d, mean({{ v }}))", ".data[[name]]"),
        ("cars %>% rowwise()", "rowMeans()"),
        ("count(iris, Species, .drop = FALSE)", "`.drop`"),
        ("pivot_longer(cars, speed, names_pattern = '(.)')", "names_pattern"),
        ("n()", "only within"),
    ],
)
def test_gaps(source, reason, ported):
    assert reason in ported(f"library(dplyr)\n{source}").gaps[2 + source.count("\n")]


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
