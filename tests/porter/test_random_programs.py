import json
from collections import Counter

import pytest

from tests.tools.random_programs import RECORDING, verdicts

PROGRAMS = json.loads(RECORDING.read_text())


@pytest.mark.parametrize(
    ("programs", "is_tried"), [(PROGRAMS, False), (PROGRAMS[:40], True)], ids=["careful", "plain"]
)
def test_a_port_prints_what_r_printed_or_says_why_not(programs, is_tried):
    found = list(verdicts(programs, is_tried))
    assert [account for verdict, account in found if verdict in ("crashes", "differs")] == []
    assert Counter(verdict for verdict, _ in found)["same"] > 0.95 * len(programs)
