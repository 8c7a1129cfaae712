"""Record what R prints for the scripts in tests/porter/scripts.

usage: python -m tests.tools.record_ports [SCRIPT...]      R is $RSCRIPT; by default, every script
"""

import re
import sys
from pathlib import Path

from polyformula.porter.checking import MARK, printed_by_r
from polyformula.porter.documents import SCRIPTS

FOLDER = Path(__file__).parents[1] / "porter" / "scripts"


def every_script():
    return sorted(path for path in FOLDER.iterdir() if path.suffix.lower() in SCRIPTS)


if __name__ == "__main__":
    for script in list(map(Path, sys.argv[1:])) or every_script():
        printed = re.sub(f"{MARK}\\d+\n", "", printed_by_r(script))
        for failure in re.findall("Error in R:.*|stopped:.*", printed):
            print(f"{script}: {failure}")
        script.with_suffix(".out").write_text(printed, encoding="utf-8")
