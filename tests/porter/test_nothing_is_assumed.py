"""Where the porter must not take the convenient reading."""

import pytest

from polyformula import port


@pytest.mark.parametrize("force", [False, True])
def test_data_survives_an_output_folder_that_links_to_it(tmp_path, force):
    (data := tmp_path / "course/data").mkdir(parents=True)
    (data / "d.csv").write_text("a\n1\n")
    (tmp_path / "course/a.R").write_text('read.csv("data/d.csv")')
    (tmp_path / "out").mkdir()
    (tmp_path / "out/data").symlink_to(data)
    port(tmp_path / "course", tmp_path / "out", force=force, run=False)
    assert (data / "d.csv").read_text() == "a\n1\n"


@pytest.mark.parametrize("writing", ["keep(cars)", 'do.call("write.csv", list(cars, "a.csv"))'])
def test_a_chunk_that_may_write_does_not_run_without_its_condition(tmp_path, writing):
    (tmp_path / "h.R").write_text('keep <- function(d) write.csv(d, "a.csv")')
    text = f'```{{r}}\nsource("h.R")\n```\n\n```{{r, eval=wanted}}\n{writing}\n```\n'
    (tmp_path / "a.Rmd").write_text(text)
    (done,) = port(tmp_path / "a.Rmd", run=False)
    assert done.gaps and not any("always runs" in reason for _, reason in done.gaps)


@pytest.mark.parametrize(
    "writing", ['write.csv(cars, "o.csv")', 'png("o.png"); plot(cars); invisible(dev.off())']
)
def test_a_failure_after_a_write_is_still_a_gap(ported, writing):
    done = ported(f"{writing}\nanova(lm(dist ~ speed, cars), lm(speed ~ dist, cars))\n4")
    assert list(done.gaps) == [2] and done.run() == "[1] 4\n"


@pytest.mark.parametrize(
    "source",
    [
        "f <- function(x, y = x * 2) { if (x > 0) { x <- 5; y } }\nf(1)",
        "f <- function(x, n = length(x)) { for (k in 1:2) { x <- c(x, 0); print(n) } }\nf(1)",
        "g <- glm(am ~ wt, binomial, mtcars)\nresiduals.lm(g)",
    ],
)
def test_what_would_give_another_number_is_a_gap(ported, source):
    done = ported(source)
    assert 2 in done.gaps and done.run() == ""


def test_a_default_that_is_used_before_its_input_changes_ports(ported):
    source = "f <- function(x, m = mean(x)) { if (TRUE) x <- x - m; x }\nf(c(1, 3))"
    assert ported(source).run() == "[1] -1  1\n"


def test_ls_lists_only_what_the_script_set(ported):
    source = "m <- mean(cars$dist)\nset.seed(1); z <- ifelse(runif(2) > .5, rnorm(2), 0)\nls()"
    assert ported(source).run() == '[1] "m" "z"\n'


def test_a_function_in_a_pipe_keeps_its_further_arguments(ported):
    assert ported("mtcars |> (function(d, k = 1) nrow(d) * k)(k = 2)").run() == "[1] 64\n"
