"""`joint_tests`: a test of each term, from contrasts of marginal means."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from polyformula.calls.arguments import Strings
from polyformula.calls.function import r_function
from polyformula.inference.means.estimates import MarginalMeans
from polyformula.inference.means.joint import JointTest, joint_table, joint_test
from polyformula.inference.means.table import MeansTable
from polyformula.inference.means.verbs import emmeans, starting_grid
from polyformula.models.grid import Grid, rows_of
from polyformula.models.protocols.model import Model
from polyformula.values.coercion import text_of


@r_function("joint_tests", package="emmeans", pairs=False)
def joint_tests(object: Model | MarginalMeans, by: Strings = (), **options: Any) -> MeansTable:
    """Type III tests that do not depend on the fit's contrasts; with `by`, in each of its levels.

    A covariate is tested over one unit on each side of its mean. With empty cells, what belongs to
    no one term is "(confounded)". The options are those of `emmeans` for the grid, and `weights`.

    Examples
    --------
    >>> joint_tests(lm("breaks ~ wool * tension", data=dataset("warpbreaks")))["F.ratio"].tolist()
    [3.765, 8.498, 4.189]
    """
    options.setdefault("cov_reduce", lambda x: x.mean() + np.array([-1, 1]))
    start = starting_grid(object, options)
    options.pop("cov_reduce", None)
    weights = options.pop("weights", "equal")
    by = start.with_settings("joint_tests", options).grid.checked(by or ())
    groups, labels, tests, firsts = start.grid.groups(by), [], [], []
    for group in range(groups.max() + 1):
        rows = np.flatnonzero(groups == group)
        for label, test in _tests(start.rows(rows), weights):
            labels.append(label)
            tests.append(test)
            firsts.append(rows[0])
    held = rows_of({x: start.grid.points[x] for x in by}, np.array(firsts, int))
    return joint_table(
        Grid({"model term": text_of(labels)} | held, np.ones(len(tests)), {}), by, tests
    )


def _tests(start: MarginalMeans, weights: str) -> Iterator[tuple[str, JointTest]]:
    fit, nests = start.fit, start.grid.nests
    names = [name for name in start.grid.points if start.grid.groups([name]).any()]
    found = []
    for term in (x for size in range(len(names)) for x in combinations(names, size + 1)):
        outer = [x for x in names if any(x in nests.get(name, ()) for name in term)]
        if not set(outer) <= set(term):
            continue
        steps = emmeans(start, list(term), weights=weights).contrast(interaction="consec", by=outer)
        test = joint_test(fit, steps.functions, steps.values)
        if len(test.values):
            found.append(test)
            yield ":".join(term), test._replace(note=test.note.replace("d", " ").rstrip())
    if found and fit.undetermined(start.functions).any():
        whole = joint_test(fit, np.diff(start.functions, axis=0), np.diff(start.values))
        tested = joint_test(fit, *(np.concatenate([x[k] for x in found]) for k in (0, 1)))
        if (count := len(whole.values) - len(tested.values)) > 0:
            # emmeans subtracts its rounded F ratios.
            parts = [round(x.chisq / len(x.values), 3) * len(x.values) for x in (whole, tested)]
            left = max(parts[0] - parts[1], 0.0)
            yield "(confounded)", whole._replace(values=np.zeros(count), chisq=left, note="")
