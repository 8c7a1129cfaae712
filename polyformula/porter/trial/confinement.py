"""The one place where a trial is confined: no file changed, no connection, window or process."""

import _thread
import os
import signal
import sys
import threading
from contextlib import suppress
from time import monotonic, process_time
from types import CodeType
from typing import Any

MAX_BYTES = 4 * 2**30
MOST_DELAY = 3  # how many times its limit a trial may last on a busy computer
_SHARE = 0.75  # of the time that is left, so that one long loop does not cost the rest their trial
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_READING = ("os.chdir", "os.listdir", "os.scandir", "os.walk", "os.putenv", "os.unsetenv")
_OUTSIDE = ("os.", "shutil.", "socket.", "subprocess.", "urllib.", "tempfile.", "webbrowser.")


class OutOfTime(BaseException):
    """No handler in a port catches it."""


class Confinement:
    """It lasts as long as the process: Python lets no one remove an audit hook."""

    def __init__(self, seconds: float) -> None:
        self.is_late = self.has_refused = self._is_running = False  # of the latest statement
        self._seconds, self._began = seconds, (monotonic(), process_time())
        self._unwritten: set[str] = set()
        sys.dont_write_bytecode = True
        with suppress(ImportError, ValueError):  # Windows and macOS have no such limit
            import resource

            resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
        signal.signal(signal.SIGINT, self._stop)
        sys.addaudithook(self._audit)

    def run(self, code: CodeType, variables: dict[str, Any]) -> BaseException | None:
        """Run a statement, and give what stopped it."""
        left, ended = self._left(), threading.Event()
        self.is_late, self.has_refused = left <= 0, False
        if self.is_late:
            return OutOfTime()
        try:
            self._is_running = True
            threading.Thread(target=self._watch, args=[ended, left * (1 - _SHARE)]).start()
            exec(code, variables)
            self._is_running = False
        except (Exception, OutOfTime) as error:
            self._is_running = False
            return error
        finally:
            ended.set()
        return PermissionError() if self.has_refused else None

    def _left(self) -> float:
        """Time spent waiting for a processor is not counted, or a port would vary with the load."""
        passed, used = monotonic() - self._began[0], process_time() - self._began[1]
        return self._seconds - max(min(passed, used), passed / MOST_DELAY)

    def _watch(self, ended: threading.Event, reserve: float) -> None:
        while not ended.wait(0.1):
            if self._left() < reserve:
                _thread.interrupt_main()
                return

    def _stop(self, *_: object) -> None:
        if self._is_running:
            self.is_late, self._is_running = True, False
            raise OutOfTime

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            if arguments[2] & _WRITING:
                self._unwritten.add(path)
            if path not in self._unwritten:  # what lies there is not what the port would read
                return
        elif not event.startswith(_OUTSIDE) or event in _READING:
            return
        self.has_refused = True
        raise PermissionError(f"A trial does not allow {event}.")
