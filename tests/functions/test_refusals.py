import pytest

from polyformula import (
    PolyformulaError,
    PolyformulaWarning,
    bs,
    contr_poly,
    cor,
    cut,
    dataset,
    factor,
    lm,
    predict,
    quantile,
    r,
    relevel,
    rep,
    seq,
)


@pytest.fixture(scope="module")
def mtcars():
    return dataset("mtcars")


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("I(1:1e12)", "limit"),
        ("I(1:Inf)", "limit"),
        ("seq(0, 1, by = 1e-300)", "limit"),
        ("seq(0, 1, length.out = 1e12)", "limit"),
        ("seq_len(1e12)", "limit"),
        ("rep(wt, 1e11)", "limit"),
        ("rep(wt, each = 1e11)", "limit"),
        ("gl(1e9, 2)", "limit"),
        ("gl(2, 1e12)", "limit"),
        ("matrix(1, 1e6, 1e6)", "limit"),
        ("I(matrix(1, 1e6, 1) %*% matrix(1, 1, 1e6))", "limit"),
        ("bs(wt, df = 1e9)", "limit"),
        ("bs(wt, degree = 1e9)", "at most"),
        ("ns(wt, 1e9)", "limit"),
        ("cut(wt, 1e10)", "limit"),
        ("contr.sum(1e6)", "limit"),
        ("interaction(wt, wt, wt, wt, wt, wt)", "limit"),
        ("I(wt * 1:5)", "lengths differ"),
        ("I(cbind(wt, hp) + cbind(wt, hp, am))", "shapes"),
        ("I(factor(cyl) + 1)", "a factor"),
        ("log(factor(cyl))", "a factor"),
        ("cbind(wt, factor(cyl))", "a factor"),
        ("I(factor(cyl) > 4)", "ordered"),
        ("I(ordered(cyl) > 5)", "'5' is not a level"),
        ("I(wt > 3 && hp > 99)", "write & or"),
        ("ifelse(wt > 3, factor(cyl), 0)", "codes"),
        ("lag(wt)", "shift"),
        ("cut(cyl, quantile(cyl))", "not unique"),
        ("cut(wt, 3, labels = 1:2)", "2 labels"),
        ("factor(cyl, levels = c(4, 4))", "twice"),
        ("relevel(factor(cyl), 8)", 'ref = "8"'),
        ("relevel(cyl, 1)", "needs a factor"),
        ("C(factor(cyl), summ)", "contr.sum"),
        ("C(factor(cyl), c(1, 1, 1))", "singular"),
        ("C(factor(cyl), c(1, -1))", "2 rows"),
        ("ns(vs, 2)", "boundary"),
        ("scale(wt, center = 1:2)", "each column"),
        ("round(wt, NA)", "digits"),
        ("as.Date(paste(cyl, 'May'))", "not a date"),
    ],
)
@pytest.mark.filterwarnings("ignore:All interior knots")
def test_in_a_formula(mtcars, term, message):
    with pytest.raises(PolyformulaError, match=message):
        lm(f"mpg ~ {term}", mtcars)


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("log(wt - 2)", "NaNs produced"),
        ("bs(wt, Boundary.knots = c(2, 4))", "beyond boundary knots"),
        ("bs(wt, df = 2)", "too small"),
        ("as.numeric(ifelse(wt > 2, wt, 'light'))", "'light' is not a number"),
    ],
)
def test_warnings(mtcars, term, message):
    with pytest.warns(PolyformulaWarning, match=message):
        lm(f"mpg ~ {term}", mtcars)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: seq(1, 5, by=-1), "sign"),
        (lambda: seq(1, 5, 1, 5), "at most three"),
        (lambda: seq("a", 5), "'from'"),
        (lambda: rep([1, 2], [1, 2, 3]), "'times'"),
        (lambda: rep(1, -1), "'times'"),
        (lambda: quantile([1, None]), "missing"),
        (lambda: quantile([1, 2], 50), "between 0 and 1"),
        (lambda: quantile([1, 2], type=10), "1 to 9"),
        (lambda: cut(["a"], 2), "needs numbers"),
        (lambda: factor([1, 2], labels=["a", "b", "c"]), "3 labels"),
        (lambda: relevel(factor(["low", "high"]), "Low"), "Did you mean 'low'"),
        (lambda: cor([1, 2]), "both x and y"),
        (lambda: cor([1, 2], [1, 2, 3]), "rows"),
        (lambda: cor(dataset("iris")), "Species"),
        (lambda: cor([1, None], [1, 2], use="all.obs"), "missing"),
        (lambda: contr_poly(96), "95 levels"),
        (lambda: bs([1, 1, 1]), "two different"),
        (lambda: predict(dataset("cars"), [1]), "fitted model"),
    ],
)
def test_in_python(call, message):
    with pytest.raises(PolyformulaError, match=message):
        call()


def test_an_odd_mistake_names_the_function_and_its_arguments():
    with pytest.raises(PolyformulaError, match=r"recoded\(\) cannot work with `x` of type list"):
        r.recoded([1, 2], ["a"])
    with pytest.raises(KeyError):
        r.sapply([1], lambda x: {}[x])
