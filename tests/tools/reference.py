"""The reference, from the functions and their docstrings.

docs/reference.md is its index. The site adds an entry for each name.
"""

import inspect
import re
import textwrap
from typing import Literal, get_args, get_origin

import polyformula
from polyformula import r
from polyformula.calls.registry import all_functions, python_name
from polyformula.interop.sklearn import FormulaRegressor

# A function's subject is that of the innermost folder here that holds it.
SUBJECTS = {
    "models": "Fits and their results",
    "models.families": "Families",
    "models.mixed": "Mixed models",
    "models.gls": "Correlated and unequal errors",
    "models.panel": "Instruments, absorbed effects and panels",
    "models.shrinkage": "Shrinkage and components",
    "models.additive": "Smoothing splines and additive models",
    "inference": "After the fit",
    "inference.diagnostics": "Influence and collinearity",
    "inference.assumptions": "Tests of assumptions",
    "inference.coefficients": "Robust errors and tests of coefficients",
    "inference.variance": "Analysis of variance",
    "inference.means": "Marginal means",
    "inference.selection": "Choosing terms",
    "inference.samples": "Tests of samples",
    "inference.resampling": "Resampling",
    "curves": "Polynomials and cross-validation",
    "functions.bases": "Bases",
    "plots": "Plots, pages and colours",
    "plots.charts": "Charts",
    "plots.additions": "Adding to a plot",
    "interop": "Tables and other libraries",
    "interop.knitr": "Documents",
    "data": "Data sets and files",
    "functions.files": "Paths and folders",
    "design": "Formulas, and names within a frame",
    "functions.frames": "Data frames",
    "functions.factors": "Factors",
    "functions.statistics": "Summaries",
    "functions.random": "Random numbers",
    "functions.numbers": "Mathematics and distributions",
    "functions.numerics": "Minima and roots",
    "functions.matrices": "Matrices",
    "functions.vectors": "Vectors",
    "functions.groups": "Lists, groups and tables",
    "functions.text": "Text and printing",
    "functions.tidyverse": "The tidyverse",
    "": "Porting, options and errors",
}
_HEADING = """<!-- Written by `python -m tests.tools.manual`. -->
# Reference

`from polyformula import *` gives the plain names, and `from polyformula import r` gives every
function as `r.name`. `help(lm)` shows a function's arguments, as this page does on the searchable
site. To serve that from a clone, run `pip install ".[docs]" && mkdocs serve`.

| Subject | Names |
|---|---|
"""


def is_public(name):
    """Whether `r` offers it: operators and R's hidden names are only for formulas and ports."""
    return name.isidentifier() and not name.startswith("_")


def by_subject():
    """For each subject, its objects by their names in Python, the plain names first."""
    names = filter(is_public, map(python_name, all_functions()))
    found = {f"r.{name}": getattr(r, name) for name in names}
    for name in polyformula.__all__:
        found.pop(f"r.{name}", None)
        found[name] = getattr(polyformula, name)
    found["interop.sklearn.FormulaRegressor"] = FormulaRegressor
    subjects = {title: {} for title in SUBJECTS.values()}
    for name in sorted(found, key=lambda name: ("." in name, name.lower(), name)):
        place = found[name].__module__.removeprefix("polyformula.")
        subjects[SUBJECTS[max(filter(place.startswith, SUBJECTS), key=len)]][name] = found[name]
    return {title: members for title, members in subjects.items() if members}


def index(form="`{}`"):
    rows = (
        f"| {title} | {', '.join(form.format(name) for name in members)} |\n"
        for title, members in by_subject().items()
    )
    return _HEADING + "".join(rows)


def in_full():
    parts = [index("[`{0}`](#{0})")]
    for title, members in by_subject().items():
        parts.append(f"## {title}")
        for name, each in members.items():
            parts += [f"### `{name}` {{#{name}}}", _usage(name, each), _markdown(each)]
    return "\n\n".join(parts)


def _usage(name, function):
    if inspect.isclass(function) and issubclass(function, Exception):
        return ""
    signature, choices = inspect.signature(function), []
    for each in signature.parameters.values():
        for kind in (each.annotation, *get_args(each.annotation)):
            if get_origin(kind) is Literal:
                choices.append(f"\n# {each.name}: {', '.join(map(repr, get_args(kind)))}")
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    text = re.sub(r"<function (?:\S+\.)?(\w+) at \w+>", r"\1", str(inspect.Signature(bare)))
    call = textwrap.fill(name + text, 88, subsequent_indent="    ")
    return f"```python\n{call}{''.join(choices)}\n```"


def _markdown(function):
    """A NumPy-style docstring, with its parameters as a definition list."""
    prose, prompt, example = inspect.getdoc(function).partition(">>>")
    prose = re.sub(r"^(\w+)\n-+\n", r"**\1**\n\n", prose, flags=re.M)
    prose = re.sub(r"^(\S.*)\n {4}(?=\S)", r"\n`\1`\n:   ", prose, flags=re.M)
    return prose + f"\n```pycon\n{prompt}{example}\n```".replace("<BLANKLINE>", "") * bool(prompt)
