import functools
import gc
import linecache
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from polyformula.calls.caller import Caller
from polyformula.syntax.deparse import deparse

# Stand-ins for public functions, which are told from the user's code by their module's name.
PACKAGE = {"__name__": "polyformula.stand_in", "Caller": Caller, "deparse": deparse}
exec(
    """
def tree(formula, data=None):
    return Caller().spell(data, 1, "data", "data")

def fit(formula, data=None):
    return deparse(Caller().spell(data, 1, "data", "data"))

def refit(data, other):
    return fit("y ~ x", data)

def named(formula):
    return Caller().variable_name(formula, 0, "formula")

def lookup(name):
    return Caller().variables.get(name)
""",
    PACKAGE,
)
tree, fit, refit, named, lookup = map(PACKAGE.get, ["tree", "fit", "refit", "named", "lookup"])


class Anything:
    def __getattr__(self, name):
        return self

    def __call__(self, *arguments, **keywords):
        return self

    __getitem__ = __pow__ = __mul__ = __add__ = __rtruediv__ = __gt__ = __and__ = __call__
    __invert__ = __call__


def run(source, path=None, **variables):
    """The `result` of a script, run from a file or, without a path, as if typed at a prompt."""
    if path:
        path.write_text(source, encoding="utf-8")
    scope = {"fit": fit, "named": named, "tree": tree, **variables}
    exec(compile(source, str(path or "<typed>"), "exec"), scope)
    return scope["result"]


@pytest.mark.parametrize(
    ("python", "shown"),
    [
        ("df", "df"),
        ('df["x"]', "df$x"),
        ('df["a b"]', "df$`a b`"),
        ("1/df.x**2", "1/df$x^2"),
        ("(df.x + 1) * 2", "(df$x + 1) * 2"),
        ("(df.x > 1) & ~df.b", "df$x > 1 & !df$b"),
        ("[1, 2.5, -3, True, None, 'é']", 'c(1, 2.5, -3, TRUE, NULL, "é")'),
        ("{'a': 'contr.sum'}", 'list(a = "contr.sum")'),
        ("dict(a=1)", "list(a = 1)"),
        ("f(df,a_b=False)", "f(df, a_b = FALSE)"),
        ("df[df != 1]", "df[df != 1]"),
        ('df.query("x>1")', 'df.query("x>1")'),
        ("df.x.values", "df.x.values"),
        ("df.head(\n    3)", "df.head(3)"),
        ("f(**{})", "f(**{})"),
        (str(list(range(100))), "data"),
    ],
)
def test_an_argument_is_spelt_from_its_source(python, shown, tmp_path):
    source = f"result = 'é', tree('y ~ x', {python}), tree(data={python}, formula='')"
    _, by_position, by_keyword = run(source, tmp_path / "script.py", df=Anything(), f=Anything())
    assert deparse(by_position) == shown
    assert deparse(pickle.loads(pickle.dumps(by_keyword))) == shown


@pytest.mark.parametrize("from_file", [True, False])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("d = PlantGrowth; result = fit('y ~ x', data=d)", "d"),
        ("d = PlantGrowth; result = fit('y ~ x', data=PlantGrowth)", "PlantGrowth"),
        ("d = PlantGrowth\ndef f(a, b): return fit('y ~ x', b)\nresult = f(d, d)", "b"),
        ("result = [fit('y ~ x', part) for part in [PlantGrowth]]", ["part"]),
        ("f = 'y ~ x'; result = named(f), named('y ~ x'), named(f + '+ z')", ("f", None, None)),
        ("result = fit('y ~ x')", "data"),
    ],
)
def test_a_variable_is_named_with_or_without_source(source, expected, from_file, tmp_path):
    path = tmp_path / "script.py" if from_file else None
    assert run(source, path, PlantGrowth=object()) == expected


def test_without_source_an_expression_gets_the_default():
    assert run("result = fit('y ~ x', d[:1])", d=[1, 2]) == "data"


def test_indirect_calls_name_the_variable_that_holds_the_value():
    cars, other = object(), object()
    arguments, keywords = ("y ~ x", cars), {"data": cars}
    assert fit(*arguments) == "cars"
    assert fit("y ~ x", **keywords) == "cars"
    assert functools.partial(fit, "y ~ x")(cars) == "cars"
    assert next(map(fit, ["y ~ x"], [cars]), other) == "cars"
    assert refit(cars, other) == "cars"
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(fit, "y ~ x", cars).result() == "data"


def test_an_alias_or_a_module_prefix_is_a_direct_call():
    rows, alias, module = [1, 2], fit, SimpleNamespace(fit=fit)
    spellings = alias("y ~ x", rows[:1]), module.fit("y ~ x", rows[1:])
    assert spellings == ("rows[:1]", "rows[1:]")


def test_a_file_edited_since_it_was_loaded_is_not_believed(tmp_path):
    path = tmp_path / "script.py"
    code = compile("result = fit('y ~ x', old)", str(path), "exec")
    path.write_text("result = fit('y ~ x', new)")
    linecache.checkcache()
    scope = {"fit": fit, "old": object()}
    exec(code, scope)
    assert scope["result"] == "old"


def test_variables_are_locals_then_globals():
    run = 3
    assert lookup("run") == run
    assert lookup("Anything") is Anything
    assert lookup("print") is None


def test_comprehensions_and_lambdas_see_the_function_around_them():
    degree = 3
    assert [[lookup("degree") for _ in "a"] for _ in "a"] == [[degree]]
    assert sum(lookup("degree") for _ in "a") == degree
    assert [lookup("degree") for degree in [5]] == [5]

    def apply(function, degree=99):
        return function()

    assert apply(lambda: lookup("degree")) == degree


def test_nothing_keeps_the_data_alive():
    def analyse():
        data = Anything()
        fit(*["y ~ x", data])
        return weakref.ref(data)

    gc.disable()
    try:
        assert analyse()() is None
    finally:
        gc.enable()
