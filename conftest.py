"""Each test and docstring example starts from default options and R's default generator."""

import os
import tempfile

import pytest

import polyformula
from polyformula import r
from polyformula.design.evaluation.scope import ATTACHED

# No test sees the data that `polyformula data` has stored.
_CACHE = tempfile.TemporaryDirectory()
os.environ["POLYFORMULA_CACHE"] = _CACHE.name


@pytest.fixture(autouse=True)
def fresh_session():
    polyformula.set_seed(1, sample_kind="Rejection")
    with polyformula.options():
        yield
    ATTACHED.clear()


@pytest.fixture(autouse=True, scope="session")
def public_names(doctest_namespace):
    doctest_namespace.update({name: getattr(polyformula, name) for name in polyformula.__all__})
    doctest_namespace["r"] = r
