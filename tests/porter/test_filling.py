"""A loop changes a long vector in place only where no other name can see that."""

import pytest

FILL = "for (i in seq_along(x)) x[i] <- i"


@pytest.mark.parametrize(
    "source",
    [
        f"n <- 3; x <- numeric(n); {FILL}; cat(x)",
        f"n <- 3; x <- rep(NA, n); x[1] <- 0; {FILL}; y <- x; x[1] <- 9; cat(y)",
        f"f <- function(n) {{ x <- numeric(n); {FILL}; x }}; cat(f(3))",
        "n <- 3; m <- matrix(NA, n, 2); for (i in 1:n) m[i, ] <- c(0.5, i); cat(m[, 2])",
    ],
)
def test_a_vector_that_nothing_else_holds_is_filled_in_place(ported, source):
    done = ported(source, run=False)
    assert done.text.count("copy=False") == 1
    assert done.run() == "1 2 3"


@pytest.mark.parametrize(
    "source",
    [
        f"x <- numeric(n); y <- x; {FILL}",
        f"y <- numeric(n); x <- y; {FILL}",
        f"x <- y <- numeric(n); {FILL}",
        f"x <- numeric(n); kept <- list(x); {FILL}; y <- kept[[1]]",
        f"get_x <- function() x; x <- numeric(n); y <- get_x(); {FILL}",
        f"f <- function(x) {{ {FILL}; x }}; y <- numeric(n); z <- f(y)",
        "x <- numeric(n); y <- 0; for (i in 1:n) { if (i == 1) y <- x; x[i] <- i }",
        f"x <- numeric(n); y <- x[]; {FILL}",
    ],
)
def test_another_name_keeps_the_old_values(ported, source):
    assert ported(f"n <- 3; {source}; cat(y)").run() == "0 0 0"


def test_a_short_vector_is_simply_copied(ported):
    assert "copy=False" not in ported(f"x <- numeric(1000); {FILL}", run=False).text


def test_a_blank_index_is_not_taken_for_a_position(ported):
    source = "n <- 3; m <- matrix(0, n, 2); for (i in 1:2) m[i + 1, ] <- c(i, 0.5); cat(m)"
    assert ported(source).run() == "0 1 2 0 0.5 0.5"
