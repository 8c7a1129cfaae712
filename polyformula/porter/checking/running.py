"""Run a port for `--check`, and stop it if it would change a file outside the scratch copy."""

import os
import runpy
import sys
import tempfile
import traceback
from typing import Any

import polyformula

_CHANGES = {"os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.truncate", "os.link"}
_CHANGES |= {"os.symlink", "os.chmod", "shutil.rmtree"}
_PROGRAMS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"}


def run(port: str, scratch: str) -> None:
    import matplotlib.pyplot  # noqa: F401, as its first import writes a cache

    tempfile.tempdir = scratch = os.path.realpath(scratch)

    def guard(event: str, arguments: tuple[Any, ...]) -> None:
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT)
        given = arguments[:1] if writes else arguments[:2] if event in _CHANGES else ()
        paths = (os.fsdecode(x) for x in given if isinstance(x, str | bytes | os.PathLike))
        outside = (x for x in paths if not os.path.realpath(x).startswith(scratch + os.sep))
        if event in _PROGRAMS or any(x != os.devnull for x in outside):
            lines = [x.lineno for x in traceback.extract_stack() if x.filename == port]
            if lines:  # or the port has ended, and Python is tidying up
                sys.exit(f"Its line {lines[-1]} may change a file outside the scratch copy.")

    sys.addaudithook(guard)
    polyformula.set_seed(1)
    runpy.run_path(port, run_name="__main__")


if __name__ == "__main__":
    run(*sys.argv[1:])
