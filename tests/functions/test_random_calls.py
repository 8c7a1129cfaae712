import json

from tests.tools.random_calls import RECORDING, our_print, verdict


def test_random_calls_print_what_r_printed():
    recorded = json.loads(RECORDING.read_text())
    assert len(recorded) > 700
    differing = [
        x for x, theirs in recorded.items() if verdict(x, our_print(x), theirs) == "differs"
    ]
    assert differing == []
