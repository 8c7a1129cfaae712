"""The process in which ports are tried. On Linux it stays, and forks anew for each script."""

import io
import os
import pickle
import signal
import sys
import warnings
from typing import IO

FORKS = sys.platform == "linux"


def serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    """One trial: its settings, then calls of the Run's methods until `finish`."""
    from polyformula.porter.trial.confinement import Confinement
    from polyformula.porter.trial.running import Run

    def answer(value: object) -> None:
        answers.write(pickle.dumps(value))
        answers.flush()

    folder, environment, seconds = pickle.load(requests)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment, MPLBACKEND="Agg")
    run, method = Run(Confinement(seconds)), ""
    answer(os.getpid())
    while method != "finish":
        method, *arguments = pickle.load(requests)
        answer(getattr(run, method)(*arguments))


def main() -> None:
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.stdin, kept_open = io.StringIO(), sys.stdin
    sys.setrecursionlimit(5000)  # the watched code is deeper than the port
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")
    import matplotlib.font_manager  # noqa: F401  It may write its cache, which a trial may not.

    import polyformula.porter.trial.running  # noqa: F401
    from polyformula.calls.registry import all_functions

    all_functions()
    while FORKS and (child := os.fork()):
        if os.waitpid(child, 0)[1]:
            return
    try:
        serve(requests, answers)
    except EOFError:
        os._exit(1)
    kept_open.detach()
    os._exit(0)


if __name__ == "__main__":
    main()
