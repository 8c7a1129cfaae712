"""A plain spelling is written where the trial saw it hold, and nowhere else."""

from pathlib import Path

import pytest

VALUES = "x <- c(3, 1, 2); d <- cars; m <- matrix(c(2, 1, 1, 3), 2); fit <- lm(dist ~ speed, d)\n"
PLAIN = {
    "a <- 2 * x - 1": "a = 2 * x - 1",
    "a <- (1:3) * 2": "a = seq(1, 3) * 2.0",
    "a <- x[x > 1]": "a = x[x > 1]",
    "a <- x[2:3]": "a = x[1:3].copy()",
    "a <- sum(x[-2])": "a = r.sum(np.delete(x, 1))",
    "a <- m[2, 1]": "a = m[1, 0]",
    "a <- t(m) %*% m": "a = m.T @ m",
    "a <- mean(d$dist - fitted(fit))": 'a = r.mean(d["dist"] - fitted(fit))',
    "a <- d[d$speed > 20, ]": 'a = d[d["speed"] > 20]',
    "a <- summary(fit)$r.squared": "a = summary(fit).r_squared",
    "d$z <- log(d$dist)": 'd["z"] = r.log(d["dist"])',
    "names(d)[1] <- 'v'": 'd = d.rename(columns={d.columns[0]: "v"})',
    "for (i in 2:length(x)) x[i] <- x[i - 1]": "    x[i - 1] = x[i - 2]",
    "for (j in seq_len(2)) m[, j] <- 0": "for j in range(1, 3):",
    "if (x[1] > 2 && x[2] < 2) a <- 1": "if x[0] > 2 and x[1] < 2:",
    "fit": "print(fit)",
}
CAREFUL = {
    "a <- c(1, NA) > 0": "r.each(",  # NA
    "a <- 1:4 + c(1, 2)": "r.each(",  # recycling
    "a <- -(x > 1)": "-r.each(",
    "a <- x[5]": "r.at(",
    "for (i in 1:0) a <- i": "seq(1, 0)",
    "e <- resid(fit); a <- e[-1] - e[-50]": "r.each(",  # labels
    "for (v in list(1, NA)) a <- v > 0": "r.each(",  # on a later turn
    "if (FALSE) a <- x + 1": "r.each(",  # never reached
    "f <- function(v) { v[1] <- 0; v }; a <- f(x)": "r.put(",  # the caller holds it
    "v <- d$dist; d[1, 'dist'] <- 0": "r.put(",  # `v` lies within the frame
}


def test_plain_spellings(ported):
    lines = ported("".join(f"{VALUES}{source}\n" for source in PLAIN)).text.splitlines()
    assert [line for line in PLAIN.values() if line not in lines] == []
    assert "PAIR_BY_POSITION" not in "".join(lines)


@pytest.mark.parametrize("source", CAREFUL)
def test_where_plain_python_would_differ(ported, source):
    done = ported(VALUES + source)
    assert done.gaps == {} and CAREFUL[source] in done.text


def test_an_argument_that_is_printed_keeps_its_spelling(ported):
    done = ported("rows <- c(1L, 5L, 9L)\nlm(dist ~ speed, cars[rows, ])$call")
    assert "cars.iloc[rows - 1, :]" in done.text
    assert done.run() == "lm(formula = dist ~ speed, data = cars[rows, ])\n"


def test_row_labels_never_stop_a_port(ported):
    done = ported("e <- resid(lm(dist ~ speed, cars))\ncor(e, sort(e)) < 1")
    assert "PAIR_BY_POSITION = True" in done.text and done.run() == "[1] TRUE\n"


@pytest.mark.parametrize(
    ("source", "printed"),
    [
        ("sum(d$x > 3)", "[1] NA\n"),
        ("nrow(d[d$x > 3, ])", "[1] 2\n"),
        ("d$y[3:4]", "[1]  9 NA\n"),
        ("d$y[sum(d$y == 5)]", "integer(0)\n"),
        ("n <- 0; for (i in 1:sum(d$y == 5)) n <- n + 1; n", "[1] 2\n"),
        ("m <- cbind(d$y, d$y); m[d$y %in% c(2, 3, 9), ]", "[1] 9 9\n"),
        ("for (z in as.character(d$x)) cat(z, '')", "1 NA 6 "),
        ("d$z <- d$x * 2; d$z", "[1]  2 NA 12\n"),
    ],
)
def test_a_port_stays_right_when_its_file_changes(ported, source, printed):
    Path("d.csv").write_text("x,y\n1,5\n5,2\n6,3\n7,4\n")
    done = ported(f'd <- read.csv("d.csv")\n{source}')
    Path("d.csv").write_text("x,y\n1,7\nNA,8\n6,9\n")
    assert done.run() == printed


def test_draws_without_a_seed_may_change_too(ported):
    source = "x <- c(1, 2, 3)\na <- x[rbinom(1, 2, 0.5) + 1]"
    assert "r.at(" in ported(source).text
    assert "r.at(" not in ported(f"set.seed(1)\n{source}").text


@pytest.mark.parametrize(
    ("turns", "spelling"), [(6, 'cars["dist"].iloc[k - 1]'), (600, 'r.at(cars)[k, "dist"]')]
)
def test_a_long_loop_reads_a_cell_without_making_a_series(ported, turns, spelling):
    done = ported(f"s <- 0\nfor (i in 1:{turns // 3}) for (k in 1:3) s <- s + cars$dist[k]\ns")
    assert spelling in done.text
    assert done.run() == f"[1] {(2 + 10 + 4) * turns // 3}\n"
