from pathlib import Path

FITS = "a <- lm(mpg ~ wt, mtcars)\nb <- lm(mpg ~ wt + hp, mtcars)\n"


def rows(text):
    return [line.split() for line in text.splitlines()]


def test_stargazer_of_models(ported):
    done = ported(f"""{FITS}
        errors <- list(sqrt(diag(sandwich::vcovHC(a, type = "HC1"))), NULL)
        for (k in 1) stargazer(list(a, b), type = "text", se = errors, digits = NA,
            column.labels = c("Both"), column.separate = 2, dep.var.labels = "Mileage",
            add.lines = list(c("Controls", "No", "Yes")), keep.stat = c("n", "rsq"), out = "t.tex")
    """)
    printed = rows(done.run())
    assert not done.gaps and printed[4:7] == [["Mileage"], ["Both"], ["(1)", "(2)"]]
    assert printed[-5:-2] == [
        ["Controls", "No", "Yes"],
        ["Observations", "32", "32"],
        ["R2", "0.753", "0.827"],
    ]
    assert r"Controls & \multicolumn{1}{c}{No}" in Path("t.tex").read_text()


def test_stargazer_of_a_frame_gives_its_statistics(ported):
    printed = rows(ported('stargazer(iris, type = "text", median = TRUE, omit = "Petal")').run())
    assert printed[2] == ["Statistic", "N", "Mean", "St.", "Dev.", "Min", "Median", "Max"]
    assert printed[4] == ["Sepal.Length", "150", "5.843", "0.828", "4.300", "5.800", "7.900"]


def test_xtable_prints_latex_or_writes_a_file(ported):
    done = ported(f"""{FITS}
        xtable(a)
        print(xtable(aov(mpg ~ wt, mtcars), "Sums"), booktabs = TRUE)
        x <- xtable(head(cars), digits = c(0, 1, 3))
        print(x, type = "html", file = "x.doc")
    """)
    printed = done.run()
    assert r"wt & -5.3445 & 0.5591 & -9.56 & 0.0000 \\" in printed and r"\caption{Sums}" in printed
    assert r"& 1 & 847.73 & 847.73 & 91.38 & 0.0000 \\" in printed
    assert not done.gaps and ">.000</span>" in Path("x.doc").read_text()


def test_styling_passes_the_table_on(ported):
    done = ported("""
        k <- head(cars, 1) |> kable(booktabs = TRUE) |> kable_styling(full_width = FALSE)
        row_spec(k, 0, bold = TRUE)
        save_kable(k, "k.tex")
    """)
    assert done.run() == "\n\n| speed| dist|\n|-----:|----:|\n|     4|    2|\n"
    assert not done.gaps and r"4 & 2 \\" in Path("k.tex").read_text()


def test_what_would_change_the_numbers_is_a_gap(ported):
    done = ported(f"""{FITS}stargazer(a, apply.se = exp)
        stargazer(a, style = "asr")
        print(xtable(a), add.to.row = list())
        save_kable(kable(cars), "k.png")
    """)
    causes = ["`apply.se`", "`style`", "`add_to_row`", ".tex"]
    assert all(cause in gap for cause, gap in zip(causes, done.gaps.values(), strict=True))


def test_a_formula_cannot_follow_a_panel_outside_plm(ported):
    done = ported("""data(Grunfeld, package = "plm")
        g <- plm::pdata.frame(Grunfeld)
        lm(diff(g$inv) ~ diff(g$value))
    """)
    assert len(done.gaps) == 2 and "follows the panel" in next(iter(done.gaps.values()))
