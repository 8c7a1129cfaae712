"""The process in which ports are tried. On Linux it stays, and forks anew for each script."""

import importlib
import io
import itertools
import os
import pickle
import signal
import sys
import warnings
from contextlib import suppress
from typing import IO, Any

FORKS = sys.platform == "linux"
# Once a second script comes, these are loaded for all, and not by each that needs them.
_HEAVY = ("matplotlib.pyplot", "scipy.stats", "scipy.interpolate", "statsmodels.api", "plotnine")


def serve(settings: tuple[Any, ...], requests: IO[bytes], answers: IO[bytes]) -> None:
    """One trial: calls of the Run's methods, until `finish`."""
    from polyformula.porter.trial.confinement import Confinement
    from polyformula.porter.trial.running import Run

    def answer(value: object) -> None:
        answers.write(pickle.dumps(value))
        answers.flush()

    folder, environment, seconds = settings
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment, MPLBACKEND="Agg")
    run, method = Run(Confinement(seconds)), ""
    answer(os.getpid())
    while method != "finish":
        method, *arguments = pickle.load(requests)
        answer(getattr(run, method)(*arguments))


def main() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.stdin = io.StringIO()
    sys.setrecursionlimit(5000)  # the watched code is deeper than the port
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")
    import matplotlib.font_manager  # noqa: F401  It may write its cache, which a trial may not.

    import polyformula.porter.trial.running  # noqa: F401
    from polyformula.calls.registry import all_functions

    all_functions()
    for served in itertools.count():
        if not requests.peek(1):
            return
        settings = pickle.load(requests)
        for module in _HEAVY * (served == 1):
            importlib.import_module(module)
        if not (FORKS and (child := os.fork())):
            with suppress(EOFError):
                serve(settings, requests, answers)
                os._exit(0)
            os._exit(1)
        if os.waitpid(child, 0)[1]:
            return


if __name__ == "__main__":
    main()
