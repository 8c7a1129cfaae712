"""How a pipeline reads once the trial has seen it, and what one unknown function costs."""

import ast

READINGS = {
    "cars %>% mutate(z = dist / speed)": "cars.assign(z=lambda d: d['dist'] / d['speed'])",
    "cars %>% mutate(z = speed * limit)": "cars.assign(z=lambda d: d['speed'] * limit)",
    "mtcars %>% filter(hp > limit) %>% arrange(desc(wt))": (
        "mtcars.loc[lambda d: d['hp'] > limit].sort_values('wt', ascending=False, kind='stable')"
    ),
    # pandas would keep the rows' numbers, where dplyr counts anew.
    "cars %>% filter(speed > 9)": "cars.pipe(r.filter, lambda d: d['speed'] > 9)",
    "cars %>% filter(speed > 9) %>% count(speed)": (
        "cars.loc[lambda d: d['speed'] > 9].pipe(r.count, 'speed')"
    ),
    "cars %>% group_by(speed) %>% summarise(n = n(), m = mean(dist))": (
        "cars.groupby('speed', as_index=False).agg(n=('speed', 'size'), m=('dist', 'mean'))"
        ".pipe(r.as_tibble)"
    ),
    # pandas would skip the missing values.
    "airquality %>% group_by(Month) %>% summarise(m = mean(Ozone))": (
        "airquality.pipe(r.group_by, 'Month').pipe(r.summarise, m=lambda d: r.mean(d['Ozone']))"
    ),
    # pandas would know nothing of the groups.
    "by_speed %>% mutate(z = dist - mean(dist))": (
        "by_speed.pipe(r.mutate, z=lambda d: d['dist'] - r.mean(d['dist']))"
    ),
    "select(iris, -Species)": "iris.drop(columns='Species')",
    "cars %>% select(speed)": "cars[['speed']]",
    "cars %>% rename(v = speed)": "cars.rename(columns={'speed': 'v'})",
    "subset(cars, dist > limit)": "cars[cars['dist'] > limit]",
}


def test_a_verb_becomes_pandas_only_where_that_is_the_same(ported):
    setting = "library(dplyr)\nlimit <- 100\nspeed <- 0\nby_speed <- group_by(cars, speed)\n"
    done = ported(setting + "".join(f"out <- {source}\n" for source in READINGS))
    lines = map(ast.unparse, ast.parse(done.text).body)
    assert [x[6:] for x in lines if x.startswith("out = ")] == list(READINGS.values())


def test_a_column_that_draws_is_not_computed_twice(ported):
    source = "library(dplyr)\nset.seed(1)\nd <- mutate(cars, z = runif(50))\nround(runif(1), 4)"
    done = ported(source)
    assert "r.mutate" in done.text
    assert done.run() == "[1] 0.4776\n"


def test_a_comparison_on_a_file_keeps_its_missing_values(ported, tmp_path):
    (tmp_path / "d.csv").write_text("x\n1\n5\n")
    source = 'library(dplyr)\nd <- read.csv("d.csv")\n'
    source += "nrow(filter(d, x > 2))\nnrow(filter(d, x != 5))\nmutate(d, big = x > 2)$big"
    done = ported(source)
    (tmp_path / "d.csv").write_text("x\n1\nNA\n5\n")
    assert done.run() == "[1] 1\n[1] 1\n[1] FALSE    NA  TRUE\n"


def test_an_unknown_function_costs_its_column_only(ported):
    uses = ["d", "lm(dist ~ ., d)", "drop_na(d)", "distinct(d)", "mean(d$z)", "count(d, z)"]
    others = ["round(coef(lm(dist ~ w, filter(d, w > 0)))[[2]], 3)", "ncol(d)"]
    making = ["library(tidyverse)", "d <- mutate(cars, z = mystery(dist), w = 2 * speed)"]
    done = ported("\n".join([*making, *uses, *others]))
    assert "mystery()" in done.gaps[2]
    assert list(done.gaps) == list(range(2, 3 + len(uses)))
    assert done.run() == "[1] 1.966\n[1] 4\n"
