"""The one place where a trial is confined: no file changed, no connection, window or process."""

import _thread
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import Any

MAX_BYTES = 4 * 2**30
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_READING = ("os.chdir", "os.listdir", "os.scandir", "os.walk", "os.putenv", "os.unsetenv")
_OUTSIDE = ("os.", "shutil.", "socket.", "subprocess.", "urllib.", "tempfile.", "webbrowser.")


class OutOfTime(BaseException):
    """No handler in a port catches it."""


class Confinement:
    """It lasts as long as the process: Python lets no one remove an audit hook."""

    def __init__(self, seconds: float) -> None:
        self.is_running = self.is_late = self.has_refused = False
        self._unwritten: set[str] = set()
        sys.dont_write_bytecode = True
        with suppress(ImportError, ValueError):  # Windows and macOS have no such limit
            import resource

            resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
        signal.signal(signal.SIGINT, self._stop)
        timer = threading.Timer(seconds, _thread.interrupt_main)
        timer.daemon = True
        timer.start()
        sys.addaudithook(self._audit)

    def _stop(self, *_: object) -> None:
        self.is_late = True
        if self.is_running:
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
