"""The trial is confined, finds gaps, and takes nothing from what it could not try."""

import socket
from pathlib import Path

import pytest

from polyformula import port
from polyformula.porter.stages import causes


def test_a_statement_that_fails_is_a_gap_and_the_rest_runs(ported):
    done = ported("m <- solve(matrix(0, 2, 2))\nm + 1\nnrow(cars)")
    assert "singular" in done.gaps[1] and "`m` from line 1" in done.gaps[2]
    assert done.run() == "[1] 50\n"


def test_it_changes_no_file(ported):
    Path("old.csv").write_text("x\n1\n")
    done = ported(
        'write.csv(cars, "old.csv", row.names = FALSE)\ndir.create("out")\n'
        'png("a.png"); plot(1); dev.off()\nmax(read.csv("old.csv")$dist)'
    )
    assert sorted(x.name for x in Path().iterdir()) == ["lesson.R", "lesson.py", "old.csv"]
    assert Path("old.csv").read_text() == "x\n1\n"
    assert (done.gaps, done.run()) == ({}, "[1] 120\n")


def test_it_opens_no_connection(ported):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/d.csv"
        assert ported(f'd <- read.csv("{address}")\nmean(d$x)').gaps == {}
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_what_needs_a_missing_file_stays_careful(tmp_path):
    script = tmp_path / "a.R"
    script.write_text(
        'half <- function(x) x / 2\nhalf(4)\nd <- read.csv("no.csv")\nhalf(d$x)\n2 * pi'
    )
    (done,) = port(script)
    assert done.gaps == [] and "with the data" in repr(done)
    assert "r.each(x) / 2" in done.output.read_text() and "2 * r.pi" in done.output.read_text()


def test_a_script_that_never_ends_is_ported(ported):
    done = ported("x <- 1 + 1\nrepeat x <- x + 1\nx * 2\nsolve(0)", seconds=2)
    assert list(done.gaps) == [4] and "r.each(x) * 2" in done.text


def test_a_plot_that_fails_costs_no_print(ported):
    done = ported("for (i in 1:2) {\n  plot(1:3, 1:2)\n  print(i)\n}")
    assert list(done.gaps) == [2] and done.run() == "[1] 1\n[1] 2\n"


@pytest.mark.parametrize(
    "source",
    [
        "if (FALSE) exec <- 1\nexec(\"open('made', 'w')\")",
        'if (FALSE) open <- 1\nopen("made", "w")',
        'if (FALSE) port <- 1\nport("lesson.R", "made.py")',
        '\ndo.call(paste0("po", "rt"), list("lesson.R", "made.py"))',
        "fit <- lm(dist ~ speed, cars)\nfit$specification$scope$close()",
        "if (FALSE) `__builtins__` <- 1\n`__builtins__`$open('made', 'w')",
    ],
)
def test_no_script_reaches_pythons_objects(ported, source):
    assert list(ported(source).gaps) == [2]
    with pytest.raises((NameError, TypeError, ValueError)):
        ported(source, run=False).run()
    assert not list(Path().glob("made*"))


def test_a_function_in_a_variable_is_not_taken_for_ours(ported):
    done = ported("mean <- list(function(x) 0)[[1]]\nmean(1:3)")
    assert "holds a function" in done.gaps[2]


def test_a_handler_catches_only_what_r_raises_too(ported):
    caught = 'tryCatch(stop("no"), error = function(e) conditionMessage(e))'
    refused = "tryCatch(str(ggplot2::ggplot()), error = function(e) 0)"
    done = ported(f"{caught}\n{refused}")
    assert list(done.gaps) == [2] and done.run() == '[1] "no"\n'


@pytest.mark.filterwarnings("ignore")
def test_a_known_departure_gets_a_comment(ported):
    fit = "fit <- lm(dist ~ I(speed - mean(speed)), cars)\n"
    lines = ported(f"{fit}predict(fit, cars[1:2, ])").text.splitlines()
    place = next(k for k, line in enumerate(lines) if line.startswith("rprint(predict"))
    assert lines[place - 1].startswith("# ") and "R" in lines[place - 1]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("change", "use", "words"),
    [
        ("k <- 3", "predict(fit, d[1, ])", "`k` has changed"),
        ("d <- d[-1, ]", "car::ncvTest(fit)", "`d` has changed"),
        ("d <- d[-1, ]", "emmeans::emmeans(fit, ~ speed)", "`d` has changed"),
        ("d <- d[-1, ]", "step(fit, trace = 0)", "This refits it first"),
        ("fit <- lm(d$dist ~ d$speed)", "predict(fit, d[1, ])", "R ignores the new data"),
        ("n <- 2^15", "cumsum(1:n * 8L)[1]", "too large for R's integers"),
    ],
)
def test_a_comment_comes_only_with_what_makes_r_differ(ported, change, use, words):
    fit = "d <- cars; k <- 2; n <- 5; fit <- lm(dist ~ I(speed^k), d); d$unused <- 1\n"
    assert words in ported(f"{fit}{change}\n{use}").text
    assert words not in ported(f"{fit}{use}").text


def test_a_gap_names_all_that_is_lacking_and_counts_what_waits(tmp_path):
    (script := tmp_path / "a.R").write_text(
        "a <- coxph(unheard_of(1))\nb <- a\nb\nrunif(1)\nacf(1)"
    )
    (done,) = port(script, run=False)
    (first, waiting), (last, none) = causes(done.gaps)
    assert "survival::coxph() or unheard_of()" in first.reason and "lifelines" in first.reason
    assert (waiting, last.line, none) == (3, 5, 0)


@pytest.mark.parametrize(
    "source",
    [
        "for (i in 1:1) " * 22 + "print(1)",
        "1i + 2",
        "f <- function(a, b = rnorm(1)) if (a) 0 else b",
        "run <- function(f) f(); run(function() invisible(1))",
        "f <- function(...) list(...); f(a = 1, 2)",
        "f <- function(k = 1) { k <- 2; missing(k) }",
        "(function(f) f(rnorm(1)))(function(x) c(runif(1), x))",
        "f <- function(x) if (x) invisible(1) else 2; f(TRUE)",
    ],
)
def test_what_python_would_do_otherwise_is_a_gap(ported, source):
    done = ported(source, run=False)
    assert list(done.gaps) == [1] and done.run() == ""


def test_a_variable_that_names_another_function_is_not_passed_over(ported):
    done = ported('median <- "mean"\nsapply(list(c(2, 9, 10)), median)')
    assert list(done.gaps) == [2] and "name of a function" in done.gaps[2]


def test_sigma_of_a_within_fit_says_that_it_is_not_rs(ported):
    index = 'index = c("Chick", "Time")'
    for model, departs in [("within", True), ("pooling", False)]:
        fit = f'plm::plm(weight ~ I(as.numeric(Time)), ChickWeight, {index}, model = "{model}")'
        done = ported(f"sigma({fit})")
        assert not done.gaps and ("count the effects" in done.text) == departs


def test_a_long_loop_is_watched_to_its_last_turn(ported):
    loop = "x <- c(1.5, 2.5); s <- 0; for (i in 1:10050) s <- s + sum(x[{}]); cat(s)"
    assert "r.at" not in ported(loop.format("2L")).text
    late = ported(loop.format("(i < 10050) * 2L"))  # x[0] is empty in R
    assert "r.at" in late.text and late.run() == "25122.5"


def test_a_matrix_with_column_names_keeps_the_quicker_form_in_a_long_loop(ported):
    loop = "X <- cbind(a = 1:2 / 2, b = 2); s <- 0; for (i in 1:{}) s <- s + sum(X %*% c(2, 1))"
    assert "r.each(X) @" not in ported(loop.format(5)).text
    done = ported(loop.format(1100) + "; cat(s)")
    assert "r.each(X) @" in done.text and done.run() == "7700"
