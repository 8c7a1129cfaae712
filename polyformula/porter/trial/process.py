"""The porter's side of a trial: it starts the other process, asks it, and stops it if it must."""

import ast
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from time import monotonic
from typing import Any

import polyformula
from polyformula.calls.effects import Effect
from polyformula.porter.translation import python as py
from polyformula.porter.trial.confinement import MOST_DELAY
from polyformula.porter.trial.running import Findings, Outcome
from polyformula.porter.trial.worker import FORKS

_GRACE_SECONDS = 10  # for a statement that is busy outside Python when its time is up
_IDLE: list[subprocess.Popen[bytes]] = []
if FORKS:
    os.register_at_fork(after_in_child=_IDLE.clear)


def _new_worker() -> subprocess.Popen[bytes]:
    package = str(Path(polyformula.__file__).parents[1])
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), package]))
    # With -P, no file beside the script can stand in for a module.
    command = [sys.executable, "-P", "-m", "polyformula.porter.trial.worker"]
    environment = {**os.environ, "PYTHONPATH": path, "MPLBACKEND": "Agg"}
    errors = None if "POLYFORMULA_DEBUG" in os.environ else subprocess.DEVNULL
    return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=errors, env=environment)


class Trial:
    """Once its process has died, nothing more is tried."""

    def __init__(self, folder: Path, seconds: float, statements: int) -> None:
        from tqdm import tqdm

        self._worker = _IDLE.pop() if _IDLE else _new_worker()
        self._is_alive, self._is_finished, self._ended = True, False, threading.Event()
        self._tried: list[ast.stmt] = []
        self._pid = self._ask(folder.absolute(), dict(os.environ), seconds)
        self.bar = tqdm(
            desc="Trying", total=statements, delay=2, leave=False, disable=None, miniters=0
        )
        threading.Thread(target=self._watch, args=[MOST_DELAY * seconds], daemon=True).start()

    def _watch(self, seconds: float) -> None:
        deadline = monotonic() + seconds
        while not self._ended.wait(1):
            self.bar.update(0)
            if monotonic() > max(deadline, self._asked_at) + _GRACE_SECONDS:
                self._kill()

    def _ask(self, *request: Any) -> Any:
        assert self._worker.stdin and self._worker.stdout
        if self._is_alive:
            message, self._asked_at, self._is_alive = pickle.dumps(request), monotonic(), False
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                self._worker.stdin.write(message)
                self._worker.stdin.flush()
                answer, self._is_alive = pickle.load(self._worker.stdout), True
                return answer
        return None

    def attempt(self, python: list[ast.stmt], effects: Effect, imports: dict[str, str]) -> Outcome:
        if all(map(py.is_comment, python)):
            return Outcome()
        outcome = self._ask("attempt", python, effects, imports) or Outcome()
        self._tried += python * (not outcome.failure)
        return outcome

    def finish(self) -> Findings | None:
        """What each statement that was tried becomes, by its id."""
        found = self._ask("finish")
        self._is_finished = found is not None
        ids = list(map(id, self._tried))
        return found and found._replace(plain={ids[k]: x for k, x in found.plain.items()})

    def close(self) -> None:
        self._ended.set()
        self.bar.close()
        if self._is_finished and FORKS:
            _IDLE.append(self._worker)
            return
        if not self._is_finished:
            self._kill()
        self._worker.kill()
        with suppress(OSError):
            self._worker.communicate()

    def _kill(self) -> None:
        if pid := self._pid:
            self._pid = None
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM)
