"""Run the manual's examples and the vignettes, and write their output and pictures into the pages.

usage: python -m tests.tools.manual

A page's `python` blocks run in order. What one prints goes in a `text` block after it, and a
picture that follows it is saved from the current figure. A vignette's page is made from its script,
whose unindented comments are the prose. The reference's index is made from the functions, and the
README's port by the porter.
"""

import contextlib
import io
import itertools
import linecache
import re
import sys
import tempfile
import textwrap
from pathlib import Path

import matplotlib.pyplot as plt

from polyformula import options, port, r, set_seed
from polyformula.calls.registry import all_functions, python_name
from tests.tools.reference import index, is_public

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(
    r"^```python\n(?P<code>.*?)^```\n(?:\n```text\n.*?^```\n)?"
    r"(?=\n!\[[^\]]*\]\((?P<picture>[^)]+)\)|)",
    re.S | re.M,
)
PORT = re.compile(r"(?P<head>^```r\n(?P<source>.*?)^```\n.*?^```python\n).*?(?=^```)", re.S | re.M)


def pages():
    scripts = sorted(ROOT.glob("vignettes/*.py"))
    return [
        ROOT / "README.md",
        *sorted(ROOT.glob("docs/*.md")),
        *(s.with_suffix(".md") for s in scripts),
    ]


def rendered(page, save_pictures=False):
    """The page's text, with what its examples print today."""
    if page.name == "reference.md":
        return index()
    script = page.with_suffix(".py")
    text = _page_of(script) if script.exists() else page.read_text(encoding="utf-8")
    if page.name == "README.md":
        text = PORT.sub(lambda found: found["head"] + _ported(found["source"]), text)
    variables = {"__name__": "__main__", "__file__": str(script)}
    exec("from polyformula import *", variables)

    def run(example):
        code, name = example["code"], f"<{page.name} at {example.start()}>"
        linecache.cache[name] = (len(code), None, code.splitlines(True), name)
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(compile(code, name, "exec"), variables)
        if example["picture"]:
            assert plt.get_fignums(), f"{name} drew nothing"
            if save_pictures:
                plt.savefig(page.parent / example["picture"], dpi=80, metadata={"Software": None})
            plt.close("all")
        printed = output.getvalue().strip("\n")
        return f"```python\n{code}```\n" + (f"\n```text\n{printed}\n```\n" if printed else "")

    set_seed(1, sample_kind="Rejection")
    with options(), contextlib.chdir(page.parent):
        return EXAMPLE.sub(run, text)


def _ported(source):
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "lesson.R")).write_text(source)
        return port(script)[0].output.read_text()


def _page_of(script):
    source = script.read_text(encoding="utf-8").removesuffix("\nplt.show()\n")
    parts = []
    for is_prose, lines in itertools.groupby(source.splitlines(), lambda line: line[:1] == "#"):
        body = "\n".join(line[2:] if is_prose else line for line in lines).strip("\n")
        if body:
            parts.append(body if is_prose else f"```python\n{body}\n```")
    return "\n\n".join([*parts, f"Run it with `python vignettes/{script.name}`.\n"])


def stub():
    """r.pyi: where each of `r`'s functions is defined."""
    imports = {}
    for name, function in all_functions().items():
        if not is_public(public := python_name(name)):
            continue
        module = sys.modules[function.body.__module__]
        own = [key for key, value in vars(module).items() if value is getattr(r, public)]
        imports[public] = (
            f"from {module.__name__} import {own[0]} as {public}\n"
            if own
            else f"{public}: Callable[..., Any]\n"  # one of a family that a loop defines
        )
    constants = {name: getattr(kind, "__name__", "Any") for name, kind in r.__annotations__.items()}
    imports |= {name: f"{name}: {kind}\n" for name, kind in constants.items()}
    names = textwrap.fill(", ".join(f'"{name}"' for name in sorted(imports)), 96)
    return (
        "# Written by `python -m tests.tools.manual`.\n"
        "from collections.abc import Callable\nfrom typing import Any\n\n"
        + "".join(sorted(imports.values(), key=lambda line: (not line.startswith("from "), line)))
        + f"\n__all__ = [\n{textwrap.indent(names, '    ')}\n]\n"
    )


if __name__ == "__main__":
    (ROOT / "polyformula/r.pyi").write_text(stub())
    plt.switch_backend("Agg")
    for page in pages():
        page.write_text(rendered(page, save_pictures=True), encoding="utf-8")
