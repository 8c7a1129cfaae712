"""A port is run in this process, since a new one takes seconds to load the package."""

import contextlib
import io
import runpy
import warnings

from polyformula import PolyformulaError


def printed_by(script):
    """Up to any refusal, as for a file that is missing."""
    output = io.StringIO()
    with (
        contextlib.chdir("."),
        contextlib.redirect_stdout(output),
        contextlib.suppress(PolyformulaError),
        warnings.catch_warnings(action="ignore"),
    ):
        runpy.run_path(script, run_name="__main__")
    return output.getvalue()
