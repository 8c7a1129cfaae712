"""`polyformula port SCRIPT`."""

import argparse
import sys
from collections.abc import Sequence

from polyformula.errors import PolyformulaError
from polyformula.porter.checking.comparing import check, find_r
from polyformula.porter.porting import Job, planned, port_file, trial_limit
from polyformula.porter.stages import DEFAULT_SECONDS


def main(arguments: Sequence[str]) -> int:
    """The status is 0 if all is ported, 1 for gaps or prints that differ, and 2 for an error."""
    parser = argparse.ArgumentParser(
        prog="polyformula port",
        description="Write an R script as Python that prints what R printed. The Python is tried "
        "on the data, in a process that can change no file and open no connection.",
    )
    parser.add_argument(
        "script", metavar="SCRIPT", help="a .R, .Rmd or .qmd file, or a folder of them"
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="a .py or .ipynb file; a folder for a folder"
    )
    parser.add_argument("--force", action="store_true", help="replace files that exist")
    parser.add_argument("--no-run", action="store_true", help="skip the trial")
    parser.add_argument(
        "--seconds",
        type=float,
        default=DEFAULT_SECONDS,
        metavar="N",
        help="how long each script's trial may take (default: %(default)g)",
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="then run the script in R and the port in Python, and list the prints that differ. "
        "Without --force, a port that exists is checked as it is",
    )
    given = parser.parse_args(arguments)
    try:
        jobs = planned(given.script, given.output, given.force or given.check)
        limit = trial_limit(not given.no_run, given.seconds)
        if given.check:
            find_r()
    except PolyformulaError as error:
        return _complain(error)
    return max(_port(job, given.check, given.force, limit) for job in jobs)


def _port(job: Job, checks: bool, force: bool, seconds: float | None) -> int:
    """A port that exists is checked as it is, unless it is to be replaced."""
    faults: list[object] = []
    try:
        if force or not job.output.exists():
            print(done := port_file(job, force, seconds))
            faults += done.gaps
        if checks:
            print(checked := check(job))
            faults += [*checked.differences, *checked.failure]
    except PolyformulaError as error:
        return _complain(error)
    return int(bool(faults))


def _complain(error: PolyformulaError) -> int:
    print(f"polyformula: {str(error).replace('force=True', '--force')}", file=sys.stderr)
    return 2
