from pathlib import Path

import pytest

from polyformula.data.datasets.catalog import (
    dataset,
    dataset_names,
    datasets_by_package,
    package_data,
)
from polyformula.errors import PolyformulaError


def test_each_call_gives_a_fresh_copy():
    changed = dataset("cars")
    changed.loc[1, "speed"] = -1
    assert dataset("cars").loc[1, "speed"] == 4


def test_types_are_rs():
    assert [dtype.kind for dtype in dataset("airquality").dtypes] == list("fffiii")
    assert dataset("ChickWeight")["Chick"].cat.ordered
    assert not dataset("ChickWeight")["Diet"].cat.ordered


@pytest.mark.parametrize(("typed", "meant"), [("mtcar", "mtcars"), ("toothgrowth", "ToothGrowth")])
def test_a_typo_gets_the_nearest_name(typed, meant):
    with pytest.raises(PolyformulaError, match=f"Did you mean '{meant}'"):
        dataset(typed)


def test_every_data_set_is_credited():
    page = (Path(__file__).parents[2] / "docs" / "datasets.md").read_text(encoding="utf-8")
    assert [name for name in dataset_names() if f" `{name}`" not in page] == []


def test_a_package_has_only_its_own_data_sets():
    packages = datasets_by_package()
    assert [name for name in packages if "Wage" in packages[name]] == ["ISLR", "ISLR2"]
    with pytest.raises(
        PolyformulaError, match="'Boston' of ISLR here. It comes from MASS and ISLR2"
    ):
        dataset("Boston", package="ISLR")


def test_a_data_set_that_is_not_shipped_still_hides_its_namesake():
    assert "Grunfeld" in package_data("AER").loads
    with pytest.raises(PolyformulaError, match="polyformula data AER"):
        dataset("Grunfeld", package="AER")
