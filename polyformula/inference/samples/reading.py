"""The samples that a test is given, as vectors or by a formula, and R's name for them."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers
from polyformula.calls.caller import Caller
from polyformula.calls.function import Reach, r_function
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError
from polyformula.functions.groups.splitting import group_rows
from polyformula.models.specification import specify
from polyformula.syntax.deparse import deparse
from polyformula.values.coercion import as_factor, without_unused
from polyformula.values.from_python import from_python, value_of
from polyformula.values.indexing import as_list
from polyformula.values.kinds import Factor, Floats, List, Value, kind_of, matrix_of, numbers
from polyformula.values.labels import checked_labels


def read_samples(
    caller: Caller, x: Any, y: Any, paired: bool, data: Any, subset: Any, na_action: Any, env: Any
) -> tuple[list[Floats], list[str], str, bool]:
    """The samples or the pairs' differences; any groups; R's name for them; whether they pair."""
    frame = formula_frame(caller, x, y, data, subset, na_action, env)
    if paired and (frame or y is None):
        raise PolyformulaError("A paired test takes two vectors, as in t_test(x, y, paired=True).")
    if frame and getattr(frame.terms.response, "function", "") == "Pair" and len(frame.values) == 1:
        return [np.subtract(*numbers(frame.values[0]).T)], [], frame.terms.column_names[0], True
    if frame:
        return *_split(frame), " by ".join(frame.terms.column_names), False
    given: dict[str, Any] = {"x": x} if y is None else {"x": x, "y": y}
    samples = [sample_values(value, key) for key, value in given.items()]
    if paired:
        checked_labels(y, "y", checked_labels(x, "x", None))
        samples = [np.subtract(*complete_pairs(*samples))]
    samples = [each[~np.isnan(each)] for each in samples]
    if not min(map(len, samples)):
        raise PolyformulaError("There are not enough observations: a sample is empty.")
    return samples, [], written_as(caller, **given), paired


@r_function("Pair", package="stats", reach=Reach.ROW)
def Pair(x: Numbers, y: Numbers) -> Value:
    """Paired samples for a test's formula, as in "Pair(before, after) ~ 1"."""
    return matrix_of(np.column_stack([x, y]), ["x", "y"])


def _split(frame: ModelFrame) -> tuple[list[Floats], list[str]]:
    """The response by group, and the groups' names."""
    if frame.terms.response is None or len(frame.values) > 2:
        raise PolyformulaError('The formula must be "y ~ group", or "y ~ 1" for one sample.')
    response = numeric_sample(frame.values[0], frame.terms.column_names[0])
    if len(frame.values) == 1:
        return [response], []
    group = without_unused(as_factor(frame.values[1]))
    if len(group.levels) != 2:
        raise PolyformulaError(
            f"The grouping factor must have exactly 2 levels, but {frame.terms.column_names[1]} "
            f"has {len(group.levels)}. Pick two with `subset`, or use aov()."
        )
    return split_by(response, group), [f"group {k}" for k in group.levels]


def read_groups(
    caller: Caller,
    x: object,
    g: object,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    env: Any = None,
    is_oneway: bool = False,
) -> tuple[Floats, Factor, str]:
    """The complete observations, their groups, and R's name for the data."""
    if frame := formula_frame(caller, x, g, data, subset, na_action, env):
        if frame.terms.response is None or len(frame.values) != 2:
            raise PolyformulaError(
                'The formula must be "y ~ group". For two factors, write "y ~ interaction(a, b)".'
            )
        labels = frame.terms.column_names
        values, by = numeric_sample(frame.values[0], labels[0]), frame.values[1]
        name = " and ".join(frame.terms.variable_labels) if is_oneway else " by ".join(labels)
    elif g is None and isinstance(listed := from_python(x), List | pd.DataFrame):
        samples = [sample_values(each, "x") for each in as_list(listed)]
        values, name = np.hstack(samples), written_as(caller, x=x)
        by = np.repeat(np.arange(len(samples)), list(map(len, samples)))
    elif g is None:
        raise PolyformulaError('Give "y ~ group" with `data`, or the values `x` and groups `g`.')
    else:
        values, by, name = sample_values(x, "x"), value_of(g, "g"), written_as(caller, x=x, g=g)
    values, groups = complete_groups(values, as_factor(by), "x", "g")
    if len(groups.levels) < 2:
        raise PolyformulaError("The test needs observations in two or more groups.")
    return values, groups, name


def written_as(caller: Caller, joint: str = " and ", **vectors: Any) -> str:
    """R's name for the data: how the first arguments were written."""
    given = enumerate(vectors.items())
    nodes = (caller.spell(x, place, name, name) for place, (name, x) in given if x is not None)
    return joint.join(map(deparse, nodes))


def formula_frame(
    caller: Caller, x: object, y: Any, data: Any, subset: Any, na_action: Any, env: Any
) -> ModelFrame | None:
    """The variables of `x` if it is a formula, whose data may stand second. None for vectors."""
    if not isinstance(x, str):
        if any(each is not None for each in (data, subset, na_action, env)):
            raise PolyformulaError("`data`, `subset`, `na_action` and `env` need a formula.")
        return None
    if y is not None and data is not None:
        raise PolyformulaError("With a formula, give `data` and no second sample.")
    given = {"data": y if data is None else data, "subset": subset, "na_action": na_action}
    arguments = {name: (value, None) for name, value in given.items()}
    return specify("model.frame", caller, x, arguments, env).frame()


def sample_values(given: object, name: str) -> Floats:
    """A Python vector as floats, with NaN where missing."""
    return numeric_sample(value_of(given, name), name)


def numeric_sample(value: Value, name: str) -> Floats:
    values = None if isinstance(value, Factor) else numbers(value)
    if values is None or values.size != len(values):
        raise PolyformulaError(f"{name} must be a vector of numbers, but it is {kind_of(value)}.")
    if np.isinf(values).any():
        raise PolyformulaError(f"{name} has infinite values. Drop them first.")
    return values.ravel()


def complete_pairs(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    if len(x) != len(y):
        raise PolyformulaError(f"x and y must have the same length, not {len(x)} and {len(y)}.")
    both = ~(np.isnan(x) | np.isnan(y))
    return (x, y) if both.all() else (x[both], y[both])


def complete_groups(values: Floats, groups: Factor, name: str, by: str) -> tuple[Floats, Factor]:
    """The observations whose value and group are known, without groups that this leaves empty."""
    if len(values) != len(groups):
        raise PolyformulaError(f"{name} has {len(values)} values, but `{by}` has {len(groups)}.")
    known = ~np.isnan(values) & (groups.codes >= 0)
    return values[known], without_unused(Factor(groups.codes[known], groups.levels))


def split_by(values: Floats, groups: Factor) -> list[Floats]:
    return [values[rows] for rows in group_rows([groups], len(values))]


def group_moments(values: Floats, groups: Factor) -> tuple[Any, Floats, Any]:
    """Each group's size, mean and sum of squares about its mean."""
    sizes = np.bincount(groups.codes)
    means = np.bincount(groups.codes, values) / sizes
    return sizes, means, np.bincount(groups.codes, (values - means[groups.codes]) ** 2)
