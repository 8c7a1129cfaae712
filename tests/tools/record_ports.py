"""Record what R prints for the scripts in tests/porter/scripts.

usage: python -m tests.tools.record_ports [SCRIPT...]      R is $RSCRIPT; by default, every script
"""

import re
import sys
from pathlib import Path

from polyformula.porter.checking.comparing import MARK, printed_by_r
from polyformula.porter.parts import SCRIPTS
from polyformula.porter.porting import planned

FOLDER = Path(__file__).parents[1] / "porter" / "scripts"


def every_script():
    return sorted(path for path in FOLDER.iterdir() if path.suffix.lower() in SCRIPTS)


if __name__ == "__main__":
    for script in list(map(Path, sys.argv[1:])) or every_script():
        (job,) = planned(script, script.with_suffix(".py"), force=True)
        printed = re.sub(f"{MARK}\\d+\n", "", printed_by_r(job))
        for failure in re.findall("Error in R:.*|stopped:.*", printed):
            print(f"{script}: {failure}")
        script.with_suffix(".out").write_text(printed, encoding="utf-8")
