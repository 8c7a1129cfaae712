"""Fetch a file's contents, and import the extra that a format needs."""

import importlib
import os
from types import ModuleType
from typing import IO, Any, TypeAlias

from pandas.io.common import get_handle

from polyformula.errors import PolyformulaError

Source: TypeAlias = str | os.PathLike[str] | IO[Any]


def source_name(file: Source) -> str:
    """What to call the file in a message."""
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    return f"'{name}'" if name is not None else "the file"


def contents(file: Source, encoding: str | None = None) -> Any:
    """The text of a path, URL or open file; its bytes if there is no `encoding`."""
    is_text = encoding is not None
    try:
        # pandas' own opener, so that URLs, "~" and compressed files work as they do there.
        with get_handle(
            file, "r" if is_text else "rb", encoding=encoding, compression="infer", is_text=is_text
        ) as opened:
            return opened.handle.read()
    except UnicodeError:
        raise PolyformulaError(
            f"Cannot read {source_name(file)} as {str(encoding).removesuffix('-sig')} text. Give "
            'its encoding: fileEncoding="cp1252" for most files from Windows, or "utf-16" for '
            'Excel\'s "Unicode Text". Or save it again as "CSV UTF-8".'
        ) from None
    except Exception as error:  # Each of the compressions and protocols has errors of its own.
        cause = getattr(error, "strerror", None) or error
        raise PolyformulaError(f"Cannot read {source_name(file)}: {cause}.") from error


def import_extra(module: str, extra: str) -> ModuleType:
    """The module that one of the project's extras installs."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise PolyformulaError(
            f"Reading this file needs the {module} package. In polyformula's folder, run: "
            f'pip install ".[{extra}]"'
        ) from None
