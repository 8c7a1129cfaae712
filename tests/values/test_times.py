from datetime import date

import pandas as pd
import pytest

from polyformula import r


@pytest.mark.parametrize(("text", "pattern"), [("2020-01-02", "%F"), ("01/02/20", "%D")])
def test_a_shorthand_is_read(text, pattern):
    assert pd.Timestamp(r.as_Date(text, pattern)[0]) == pd.Timestamp("2020-01-02")


def test_what_a_pattern_leaves_out_is_todays():
    before = date.today()
    day = pd.Timestamp(r.as_Date("15.01", "%d.%m")[0])
    time = r.as_POSIXct("10:30", format="%R", tz="UTC")[0]
    assert (day.day, day.month, time.hour, time.minute) == (15, 1, 10, 30)
    assert before.year <= day.year <= date.today().year
    assert before <= time.date() <= date.today()
