import pytest

from polyformula import PolyformulaError, options
from polyformula.options import Settings, current


def test_a_block_restores_every_option_even_after_an_error():
    with pytest.raises(ZeroDivisionError), options(digits=3):
        options(width=40, contrasts=["contr.sum", "contr.poly"])
        assert current() == Settings(digits=3, width=40, contrasts=("contr.sum", "contr.poly"))
        raise ZeroDivisionError
    assert current() == Settings()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"digits": 23}, "from 1 to 22"),
        ({"digits": 2.5}, "whole number"),
        ({"digits": True}, "whole number"),
        ({"width": "80"}, "whole number"),
        ({"useFancyQuotes": "no"}, "True or False"),
        ({"contrasts": "contr.sum"}, "two of"),
        ({"contrasts": ["contr.sum", "poly"]}, "two of"),
        ({"digit": 3}, "Did you mean 'digits'"),
    ],
)
def test_a_bad_option_changes_nothing(given, message):
    with pytest.raises(PolyformulaError, match=message):
        options(scipen=5, **given)
    assert current() == Settings()
