"""The data files of an R package, from its archive or its folder. Nothing in it is run."""

import bz2
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from email.parser import BytesHeaderParser
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from polyformula.data.datasets.fetched import PACKAGE_NAME
from polyformula.data.files.r_data import readRDS
from polyformula.data.files.sources import MAX_BYTES, check_bytes
from polyformula.errors import PolyformulaError
from polyformula.values.coercion import strings_of
from polyformula.values.from_python import from_python

_WANTED = re.compile(r"(?:\./)?[^/]+/(DESCRIPTION|data/[^/.][^/]*)")
_DATABASE = ("Rdata.rdb", "Rdata.rdx", "Rdata.rds")  # what an installed package has instead


class Package(NamedTuple):
    name: str
    version: str
    licence: str
    is_lazy: bool
    files: dict[str, bytes]  # of its folder `data`
    groups: dict[str, list[str]]


def read_package(path: Path) -> Package:
    """From a .tar.gz or .zip archive, a folder of source, or a folder of R's library."""
    found, size = {}, 0
    try:
        for name, length, read in _entries(path):
            if wanted := _WANTED.fullmatch(name):
                check_bytes(size := size + length)
                found[wanted[1].removeprefix("data/")] = read()
        about = BytesHeaderParser().parsebytes(found.pop("DESCRIPTION", b""))
        groups = _open_database(found) if found.keys() >= {*_DATABASE} else {}
    except Exception as error:  # Each kind of archive and compression has errors of its own.
        raise PolyformulaError(f"Cannot read the package in '{path}': {error}") from error
    name, version, licence, lazy = (
        " ".join(re.sub("[^ -~]", " ", str(about[key] or "")).split())
        for key in ("Package", "Version", "License", "LazyData")
    )
    if not PACKAGE_NAME.fullmatch(name):
        raise PolyformulaError(f"'{path}' is not an R package: no DESCRIPTION gives its name.")
    is_lazy = bool(groups) or lazy.lower() in ("yes", "true")
    return Package(name, version, licence, is_lazy, found, groups)


def _entries(path: Path) -> Iterator[tuple[str, int, Any]]:
    """Each plain file's name and size, and a function that reads it. Links are never followed."""
    if path.is_dir():
        for file in [path / "DESCRIPTION", *sorted(path.glob("data/*"))]:
            if file.is_file() and file.resolve().is_relative_to(path.resolve()):
                name = f"package/{file.relative_to(path).as_posix()}"
                yield name, file.stat().st_size, file.read_bytes
    elif tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            for entry in tar:
                if entry.isfile() and (stream := tar.extractfile(entry)):
                    yield entry.name, entry.size, stream.read
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for info in archive.infolist():
                yield info.filename, info.file_size, partial(archive.read, info)
    else:
        raise OSError("it is cut short, or is not a .tar.gz or .zip archive.")


def _open_database(files: dict[str, bytes]) -> dict[str, list[str]]:
    """Replace R's database by an .rds file for each object, and give its groups."""
    blobs, places, groups = (files.pop(name) for name in _DATABASE)
    index, listed = (cast(Any, readRDS(io.BytesIO(x))) for x in (places, groups))
    size = 0
    has_tags = np.ravel(index["compressed"])[0] in (2, 3)
    for name, (start, length) in index["variables"].items():
        blob = blobs[int(start) + 4 : int(start + length)]  # after its unpacked length
        data = _expanded(blob[:1], blob[1:]) if has_tags else _expanded(b"1", blob)
        check_bytes(size := size + len(data))
        files[f"{name}.rds"] = data
    return {name: strings_of(from_python(x)) for name, x in listed.items()}


def _expanded(tag: bytes, blob: bytes) -> bytes:
    openers: dict[bytes, Any] = {
        b"1": zlib.decompressobj,
        b"2": bz2.BZ2Decompressor,
        b"Z": partial(lzma.LZMADecompressor, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2}]),
    }
    return blob if tag == b"0" else openers[tag]().decompress(blob, MAX_BYTES + 1)
