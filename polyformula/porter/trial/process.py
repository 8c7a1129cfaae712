"""The porter's side of a trial: it starts the other process, asks it, and stops it if it must."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

import polyformula
from polyformula.porter.trial.worker import FORKS

_GRACE_SECONDS = 10  # for a statement that is busy outside Python when its time is up
_IDLE: list[subprocess.Popen[bytes]] = []
if FORKS:
    os.register_at_fork(after_in_child=_IDLE.clear)


def start_worker() -> None:
    """It takes a second to load, which can be spent on other work."""
    if not _IDLE:
        package = str(Path(polyformula.__file__).parents[1])
        path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), package]))
        # With -P, no file beside the script can stand in for a module.
        command = [sys.executable, "-P", "-m", "polyformula.porter.trial.worker"]
        environment = {**os.environ, "PYTHONPATH": path, "MPLBACKEND": "Agg"}
        pipe, errors = (
            subprocess.PIPE,
            None if "POLYFORMULA_DEBUG" in os.environ else subprocess.DEVNULL,
        )
        _IDLE.append(
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=environment)
        )


class Trial:
    """Once its process has died, every answer is None."""

    def __init__(self, folder: Path, seconds: float, statements: int) -> None:
        from tqdm import tqdm

        start_worker()
        self._worker, self._is_alive, self._ended = _IDLE.pop(), True, threading.Event()
        self._pid = self.ask(folder.absolute(), dict(os.environ), seconds)
        self.bar = tqdm(
            desc="Trying", total=statements, delay=2, leave=False, disable=None, miniters=0
        )
        threading.Thread(target=self._watch, args=[monotonic() + seconds], daemon=True).start()
        self._asked_at = monotonic()

    def _watch(self, deadline: float) -> None:
        while not self._ended.wait(1):
            self.bar.update(0)
            if monotonic() > max(deadline, self._asked_at) + _GRACE_SECONDS:
                self._kill()

    def ask(self, *request: Any) -> Any:
        assert self._worker.stdin and self._worker.stdout
        if self._is_alive:
            message, self._asked_at, self._is_alive = pickle.dumps(request), monotonic(), False
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                self._worker.stdin.write(message)
                self._worker.stdin.flush()
                answer, self._is_alive = pickle.load(self._worker.stdout), True
                return answer
        return None

    def close(self, is_finished: bool) -> None:
        self._ended.set()
        self.bar.close()
        if is_finished and FORKS:
            _IDLE.append(self._worker)
            return
        if not is_finished:
            self._kill()
        self._worker.kill()
        with suppress(OSError):
            self._worker.communicate()

    def _kill(self) -> None:
        if pid := self._pid:
            self._pid = None
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM)
