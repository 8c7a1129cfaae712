"""The command `polyformula data PACKAGE`: an R package's data sets, into the user's cache."""

import argparse
import json
import re
import sys
import tempfile
import textwrap
import zipfile
from collections.abc import Sequence
from email.parser import HeaderParser
from pathlib import Path

from polyformula.data.datasets.archives import Package, read_package
from polyformula.data.datasets.catalog import DATA_KEPT_IN
from polyformula.data.datasets.fetched import (
    INDEX,
    PACKAGE_NAME,
    Index,
    cache_folder,
    fetched_packages,
    index_of,
    text_table,
)
from polyformula.data.files.r_data import saved_classes
from polyformula.data.files.sources import TIMEOUT_SECONDS, contents, decoded
from polyformula.errors import PolyformulaError, suggestion
from polyformula.text.progress import progress

CRAN = "https://cloud.r-project.org"
_FILE = re.compile(r"(.+?)\.(rda|rdata|rds|tab|txt|csv|r)(?:\.(?:gz|bz2|xz))?", re.IGNORECASE)
# As plain numbers, these would not print or index as they do in R.
_TIME_SERIES = {"ts", "zoo", "xts"}


def main(arguments: Sequence[str]) -> int:
    """Run the command, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="polyformula data",
        description="Store the data sets of R packages, for dataset() and for ports. "
        "With no package, list those that are stored.",
    )
    add = parser.add_argument
    add("packages", metavar="PACKAGE", nargs="*", help="its name on CRAN, or its archive or folder")
    add("--again", action="store_true", help="download a package that is stored already")
    add("--repository", metavar="URL", default=CRAN, help="a mirror to use (default: %(default)s)")
    given, status = parser.parse_intermixed_args(arguments), 0
    if not given.packages:
        print(f"In {cache_folder()}: {', '.join(fetched_packages()) or 'no package yet'}.")
    for wanted in given.packages:
        try:
            _bring(wanted, given.repository.rstrip("/"), given.again)
        except PolyformulaError as error:
            print(f"polyformula: {error}", file=sys.stderr)
            status = 1
        except KeyboardInterrupt:
            return 130
    return status


def _bring(wanted: str, repository: str, again: bool) -> None:
    path, name = Path(wanted).expanduser(), DATA_KEPT_IN.get(wanted, wanted)
    is_on_disk = not PACKAGE_NAME.fullmatch(wanted) or (path / "DESCRIPTION").is_file()
    if is_on_disk or path.suffix.lower() in (".gz", ".tgz", ".tar", ".zip", ".bz2", ".xz"):
        package = read_package(path)
    elif (index := index_of(name)) and not again:
        print(f"{_described(name, index)}\nIt was stored already. --again downloads it afresh.")
        return
    else:
        package = _downloaded(name, repository)
    print(_described(package.name, store(package)))


def _downloaded(name: str, repository: str) -> Package:
    import pooch

    listing = decoded(contents(f"{repository}/src/contrib/PACKAGES.gz"))
    entry = re.search(rf"^Package: {re.escape(name)}\r?\n(?:.*\S.*\n?)*", listing, re.MULTILINE)
    about = HeaderParser().parsestr(entry[0] if entry else "")
    if not re.fullmatch(r"[\d.-]+", about["Version"] or ""):
        hint = suggestion(name, re.findall(r"^Package: ([\w.]+)", listing, re.MULTILINE))
        raise PolyformulaError(
            f"{repository} has no package '{name}'.{hint} If it is kept elsewhere, download it "
            "and give its archive or its folder."
        )
    url = f"{repository}/src/contrib/{name}_{about['Version']}.tar.gz"
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)
    pooch.get_logger().setLevel("ERROR")
    with tempfile.TemporaryDirectory() as folder:
        try:
            checksum = about["MD5sum"] and f"md5:{about['MD5sum']}"
            file = pooch.retrieve(url, checksum, "source.tar.gz", folder, downloader=downloader)
        except (OSError, ValueError) as error:
            raise PolyformulaError(f"Cannot download {url}: {error}") from error
        package = read_package(Path(file))
    if package.name != name:
        raise PolyformulaError(f"{url} holds the package '{package.name}', not '{name}'.")
    return package


def store(package: Package) -> Index:
    """Read each of its files, and put those that hold data in the cache: all at once, or none."""
    index = Index(package.version, package.licence, package.is_lazy, {}, dict(package.groups), {})
    kept: dict[str, bytes] = {}
    for file, data in progress(package.files.items(), f"Reading {package.name}"):
        if not (parts := _FILE.fullmatch(file)):
            continue
        stem, ending = parts[1], parts[2].lower().replace("rdata", "rda")
        member = f"{len(kept)}.{ending}"  # no name from the archive becomes a path
        for name, reason in _objections(stem, data, member).items():
            if reason:
                index.left_out[name] = reason
            else:
                index.members[name], kept[member] = member, data
            if not package.groups:
                index.groups.setdefault(stem, []).append(name)
    if not kept:
        reasons = "".join(f" {name}: {reason}." for name, reason in index.left_out.items())
        raise PolyformulaError(f"{package.name} has no data sets that can be read.{reasons:.500}")
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
            with zipfile.ZipFile(Path(folder, "new"), "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(INDEX, json.dumps(index._asdict()))
                for member, content in kept.items():
                    archive.writestr(member, content)
            Path(folder, "new").replace(cache_folder() / f"{package.name}.zip")
    except OSError as error:
        raise PolyformulaError(f"Cannot write in {cache_folder()}: {error.strerror}.") from error
    return index


def _objections(stem: str, data: bytes, member: str) -> dict[str, str | None]:
    """Each object in a file, with the reason why it cannot be used, if there is one."""
    if member.endswith(".r"):
        return {stem: "it is R code, which is never run"}
    try:
        if not member.endswith((".rda", ".rds")):
            text_table(data, member)
            return {stem: None}
        return {name: _objection(x) for name, x in saved_classes(data, stem).items()}
    except PolyformulaError:
        return {stem: "its file cannot be read"}


def _objection(classes: list[str] | None) -> str | None:
    if classes is None:
        return "it is not a table, a vector or a list"
    return "it is a time series" if _TIME_SERIES.intersection(classes) else None


def _described(name: str, index: Index) -> str:
    names = sorted(index.members, key=str.lower)
    left_out: dict[str, list[str]] = {}
    for each, reason in index.left_out.items():
        left_out.setdefault(reason, []).append(each)
    paragraphs = [
        f"{name} {index.version} ({index.licence or 'no licence given'}): {', '.join(names)}.",
        *(f"Left out, since {reason}: {', '.join(own)}." for reason, own in left_out.items()),
        f'Use them as in dataset("{names[0]}", package="{name}").',
    ]
    printable = ("".join(filter(str.isprintable, text)) for text in paragraphs)
    return "\n".join(textwrap.fill(text, 100) for text in printable)
