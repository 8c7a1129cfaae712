"""What cannot be ported is marked, with all that depends on it, and the rest runs."""

import ast
import shutil
from pathlib import Path

import pytest

SAVED = Path(__file__).parents[1] / "data" / "files" / "saved"


def test_a_gap_keeps_the_r_and_gives_advice(ported):
    done = ported("1\nfit <- coxph(y ~ x,\n  d)\n2\n")
    assert "lifelines" in done.gaps[2]
    assert "# NOT PORTED: There is no survival::coxph()" in done.text
    assert "#   fit <- coxph(y ~ x,\n#     d)" in done.text
    assert done.run() == "[1] 1\n[1] 2\n"


@pytest.mark.parametrize(
    "source",
    [
        "x <- 1\nx <- unknown(x)\nx",
        "x <- 1\nfor (i in 1:2) x <- unknown(x)\nx + 1",
        "x <- 1; f <- function() x\nx <- unknown()\nf()",
        "x <- 1; f <- function() x <<- unknown()\nf()\nx",
        "d <- cars\nd$dist <- unknown(d)\nmean(d$dist)",
        "d <- cars\nd$dist <- unknown(d)\nlm(dist ~ speed, d)",
        "d <- cars\nd$dist <- unknown(d)\nsummary(d)",
        "d <- cars\nd[1, 2] <- unknown(d)\nmean(d$dist)",
        "k <- 1\nk <- unknown()\nlm(dist ~ poly(speed, k), cars)",
        "attach(cars)\nattach(unknown())\nmean(speed)",
        "set.seed(1)\nunknown()\nrnorm(1)",
        "set.seed(1)\nx <- unknown(rnorm(3))\nsample(5)",
        "f <- function() runif(1)\nunknown()\nf()",
        "plot(cars)\nunknownPlot(cars)\nabline(h = 1)",
        'x <- 1\neval(parse(text = "x <- 2"))\nx',
        'x <- 1\nassign(paste0("x"), 2)\nx',
        'x <- 1\nsource("other.R")\nx',
        "d <- cars\nd$dist <- unknown(d)\nmean(d$di)",
        "d <- cars\nd$dist <- unknown(d)\nmean(d[d$speed > 10, ][, 2])",
        "x <- 1\nunknown(sapply(1:2, function(i) x <<- x + 1))\nx",
        "g <- function() f(); f <- function() runif(1)\nunknown()\ng()",
        "f <- function(i) unknown()\nx <- sapply(1:2, f)\nrunif(1)",
        "set.seed(1)\nunknown()\ndo.call('rnorm', list(1))",
        "set.seed(1)\nsystem(sapply(1:2, rnorm))\nrunif(1)",
        "d <- cars\nd$dist <- unknown(); fit <- lm(speed ~ 1, d)\nupdate(fit, . ~ dist)",
        "k <- 1; f <- dist ~ I(speed * k)\nk <- unknown()\nlm(f, cars)",
        "k <- 1\nk <- unknown()\nlm(as.formula('dist ~ I(speed * k)'), cars)",
        "f <- rnorm\nunknown()\nf(1)",
        "l <- list(f = function() runif(1))\nunknown()\nl$f()",
        "unknown()\nif (FALSE) set.seed(1)\nrunif(1)",
        "\noptions(na.action = na.exclude)\nlm(Ozone ~ Wind, airquality)",
        "cars <- cars[1:3, ]\nrm(list = ls(pattern = '^c'))\nnrow(cars)",
        "pi <- 3\nfor (i in 1) rm(pi)\npi",
        "x <- 1\nf <- function() { x <- 2; rm(x); x }\nf()",
        "\nd <- within(cars, if (TRUE) rm(speed))\nnames(d)",
        "speed <- 1\nd <- within(cars, { rm(speed); z <- speed })\nd$z[1]",
        "\n\nSys.setlocale('LC_COLLATE', 'C')",
        "f <- function(a, b) a\n\nf(1, print('never'))",
        "f <- function(a, b) a; x <- 1\ny <- f(2, x <- 5)\nx",
        "f <- function(m) { cat('first'); m }\n\nf(step(lm(dist ~ speed, cars)))",
        "f <- function() 1; f <- function() invisible(2)\ng <- function() f()\ng()",
        "set.seed(1)\nunknown()\nwith(cars, sample(dist, 2))",
        "set.seed(1)\nunknown()\ndplyr::mutate(cars, e = rnorm(50))",
        "set.seed(1)\nunknown()\npurrr::map_dbl(1:2, ~ rnorm(1))",
        "fit <- lm(dist ~ speed, cars)\nfit$coefficients[2] <- 0\nfit",
        "\n\nas.Date('01/05/20', '%m/%d/%Y')",
        "x <- 1; f <- function() assign('x', 2, envir = .GlobalEnv)\nf()\nx",
        "x <- 1; l <- list(set = function() x <<- 2)\nunknown(l$set)\nx",
        "f <- function(x, FUN) FUN(x)\n\nf(1, print)",
        "\n\ntryCatch({ x <- 1; x }, finally = cat('done'))",
        "s <- 1; pop <- function() s <<- 0; push <- function(v) s <<- c(s, v)\npush(pop())\ns",
        "m <- tapply(cars$dist, cars$speed, mean)\n\nrownames(m)",
        "\ntook <- system.time(x <- 1)\ntook",
    ],
)
def test_no_stale_value_is_used(ported, source):
    done = ported(source)
    assert 3 in done.gaps
    assert done.run() == ""


@pytest.mark.parametrize(
    "source",
    [
        "x <- unknown()\nx <- 4\nx",
        "d <- cars\nd$dist <- unknown(d)\nmin(d$speed)",
        "unknown()\nset.seed(1)\nsample(4:4 + 0, 1) * 0 + 4",
        "summary(cars$dist, quantile.type = 6)\n4",
        "fit <- lm(dist ~ speed, cars); predict(fit, scale = 2)\n4",
        "anova(lm(dist ~ 1, cars), lm(dist ~ speed, cars), test = 'Cp')\n4",
        "f <- y ~ x; f[2]\n4",
        "T <- 4; lm(dist ~ I(speed / T), cars)\nT",
        "d <- cars; d[sample(50, 2), ]$dist <- 0\n4",
        "d <- data.frame(rt = 1); d$rt[1] <- 4\nts(d$rt)\nd$rt + 0 * runif(1)",
        "system.time(x <- 4)\nunknown()\nx",
        "for (i in 4) {\n  unknownPlot(i)\n  print(i)\n}",
    ],
)
def test_what_does_not_depend_on_a_gap_runs(ported, source):
    done = ported(source)
    assert len(done.gaps) == 1
    assert done.run() == "[1] 4\n"


def test_a_missing_data_set_is_read_once_it_is_saved(ported, tmp_path):
    source = "library(alr4)\ndata(Heights)\nis.data.frame(Heights)"
    assert 'saveRDS(Heights, "Heights.rds")' in ported(source).gaps[2]
    saved = SAVED / "plants.rds"
    shutil.copy(saved, tmp_path / "Heights.rds")
    assert ported(source).run() == "[1] TRUE\n"


def test_a_workspace_may_hold_any_name(ported, tmp_path):
    shutil.copy(SAVED / "workspace.RData", tmp_path)
    load = 'load("C:/workspace.RData")\n'
    assert ported(f"{load}dim(plants)").run() == "[1] 4 7\n"
    assert ported(f"plants <- n <- 1\n{load}c(dim(plants), n)").run() == "[1] 4 7 1\n"


@pytest.mark.parametrize(
    "source",
    ['system("touch made")', 'shell("x")', "eval(parse(text = '1'))", 'unlink("lesson.R")'],
)
def test_commands_are_gaps(ported, tmp_path, source):
    done = ported(source)
    assert list(done.gaps) == [1]
    assert done.run() == ""
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lesson.R", "lesson.py"]


def test_another_packages_function_is_not_taken_for_ours(ported):
    assert "DAAG" in ported("library(DAAG)\nvif(lm(mpg ~ wt + hp, mtcars))").gaps[2]


def test_names_strings_and_comments_stay_text(ported):
    done = ported(
        "# coding: rot13\n# a\x0craise SystemExit \u2028raise SystemExit\n"
        '`x); raise SystemExit(` <- \'"""); raise SystemExit #\\n{x}\\\\\'\n'
        "cat(`x); raise SystemExit(`)\n"
        "`__import__` <- list(`a=1); raise SystemExit(` = 2)\n"
        "unknown('\nraise SystemExit\n')\n"
    )
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(ast.parse(done.text)))
    assert done.run() == '"""); raise SystemExit #\n{x}\\'


def test_draws_after_an_adjustment_that_r_simulates_are_gaps(ported):
    source = "emmeans(lm(count ~ spray, InsectSprays), consec ~ spray)\nrunif(1)"
    assert list(ported(source).gaps) == [2]


def test_a_value_from_an_earlier_turn_of_a_loop_may_be_missing(ported):
    source = "for (i in 1:2) { if (i == 2) print(z > 0); z <- c(NA, 1) }"
    assert ported(source).run() == "[1]   NA TRUE\n"


@pytest.mark.parametrize(
    "setup",
    [
        "pacman::p_load(car, MASS)",
        "for (p in c('MASS')) if (!require(p, character.only = TRUE)) install.packages(p)",
        "if (!'MASS' %in% installed.packages()[, 1]) install.packages('MASS'); library(MASS)",
    ],
)
def test_packages_may_be_loaded_in_any_usual_way(ported, setup):
    done = ported(f"{setup}\nnrow(Boston)")
    assert (done.gaps, done.run()) == ({}, "[1] 506\n")


@pytest.mark.parametrize("use", ["mean(d$dist)", "d[1:2, ]$dist"])
def test_a_lost_column_stays_lost_when_its_frame_gains_a_matrix(ported, use):
    done = ported(
        "d <- cars\nfit <- lm(dist ~ speed, d)\nd$dist <- ts(d$dist) * 2\n"
        f'd$band <- predict(fit, interval = "confidence")\n{use}'
    )
    assert list(done.gaps) == [3, 5] and done.run() == ""
