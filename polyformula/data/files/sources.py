"""A file's bytes and text, and the extra that a format needs."""

import bz2
import gzip
import importlib
import io
import lzma
import os
import re
import zipfile
from types import ModuleType
from typing import IO, Any, TypeAlias, TypedDict

from polyformula.calls.effects import Effect
from polyformula.errors import PolyformulaError

FileLike: TypeAlias = str | os.PathLike[str] | IO[Any]


class _Traits(TypedDict):
    pairs: bool
    effects: Effect


READS = _Traits(pairs=False, effects=Effect.READS)  # those of a reader
MAX_BYTES = 500_000_000
TIMEOUT_SECONDS = 60
ZIP = b"PK\x03\x04"
_USUAL = ("utf-8", "utf-16le", "utf-16be", "cp1252")
_NOT_WESTERN = re.compile("[À-ÿ]{4}")  # as a Greek or a Cyrillic word comes out


def _open_zstd(stream: IO[bytes]) -> Any:
    from zstandard import ZstdDecompressor

    return ZstdDecompressor().stream_reader(stream, read_across_frames=True)


_OPENERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh.1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\\(\xb5/\xfd": _open_zstd,
}


def source_name(file: FileLike) -> str:
    """What to call the file in a message."""
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    return f"'{name}'" if name is not None else "the file"


def contents(file: FileLike) -> Any:
    """The unpacked bytes of a path, a URL or an open file; text if it was opened as text."""
    if not (isinstance(file, str | os.PathLike) or hasattr(file, "read")):
        raise PolyformulaError(f"`file` must be a path, a URL or an open file, not {file!r:.40}.")
    try:
        if not isinstance(file, str | os.PathLike):
            return _unpacked(_within_limit(file))
        if not re.match(r"(https?|ftp|file)://", str(file), re.IGNORECASE):
            with open(os.path.expanduser(file), "rb") as stream:
                is_finite = os.path.isfile(stream.name)
                return _unpacked(stream.read() if is_finite else _within_limit(stream))
        from urllib.request import urlopen

        with urlopen(str(file).replace(" ", "%20"), timeout=TIMEOUT_SECONDS) as stream:
            data = _within_limit(stream)
            if getattr(stream, "length", None):
                raise OSError("the download was cut short")
        return _unpacked(data)
    except Exception as error:  # Each of the compressions and protocols has errors of its own.
        cause = getattr(error, "strerror", None) or str(error) or "there is not enough memory"
        raise PolyformulaError(f"Cannot read {source_name(file)}: {cause}.") from error


def _within_limit(stream: Any) -> Any:
    blocks, size = [stream.read(0)], 0
    while block := stream.read(1 << 22):
        check_bytes(size := size + len(block))
        blocks.append(block)
    return blocks[0].join(blocks)


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise OSError(f"it holds more than the limit of {MAX_BYTES // 10**6} MB")


def _unpacked(data: Any, depth: int = 0) -> Any:
    """As in R, the first bytes tell the compression, whatever the file is called."""
    if isinstance(data, str):
        return data
    if depth > 2:
        raise OSError("it is compressed over and over")
    for start, opener in _OPENERS.items():
        if re.match(start, data):
            return _unpacked(_within_limit(opener(io.BytesIO(data))), depth + 1)
    if not data.startswith(ZIP):
        return data
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_bytes(sum(member.file_size for member in archive.infolist()))
    names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX", name)]
    return _unpacked(_within_limit(archive.open(names[0])), depth + 1) if len(names) == 1 else data


def decoded(data: Any, encoding: str = "") -> str:
    """Text in the given encoding, or else in UTF-8, UTF-16 or Windows-1252."""
    if isinstance(data, str):
        return data
    if encoding or not data:
        try:
            return data.decode(encoding.upper().removesuffix("-BOM") or "ascii")
        except LookupError:
            raise PolyformulaError(f"There is no encoding called {encoding!r}.") from None
        except UnicodeError:
            raise _not_text(encoding) from None
    from bs4 import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text, encoding = found.unicode_markup or "", found.original_encoding or "utf-8"
    if encoding not in _USUAL or (encoding == "cp1252" and _NOT_WESTERN.search(text)):
        raise _not_text("recognisably UTF-8, UTF-16 or Windows-1252")
    return text


def _not_text(encoding: str) -> PolyformulaError:
    return PolyformulaError(
        f"The file is not {encoding} text. "
        'Give its encoding, as in fileEncoding="cp1252", or save it again as "CSV UTF-8".'
    )


def import_extra(module: str, extra: str) -> ModuleType:
    """The module that one of the project's extras installs."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise PolyformulaError(
            f"Reading this file needs the {module} package. In polyformula's folder, run: "
            f'pip install ".[{extra}]"'
        ) from None
