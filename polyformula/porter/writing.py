"""Translated parts as a Python file or a Jupyter notebook. ruff lays out the code."""

import ast
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import polyformula
from polyformula.errors import PolyformulaError
from polyformula.porter.documents.options import texts_of, truth
from polyformula.porter.parts import Chunk, chunk_of
from polyformula.porter.projects.sources import as_import
from polyformula.porter.stages import Translation
from polyformula.porter.translation import python as py
from polyformula.syntax.deparse import deparse

_MOST_NAMES = 6  # in an import
_CELL = "# <cell 5b1d3f0c>"  # a line that parts the cells while they are laid out together
_PARAGRAPHS = re.compile(r"\n\n+(?=\S)(?!else|elif|except|finally)")
_BY_POSITION = """
PAIR_BY_POSITION = True  # As in R, values pair by position, whatever their row labels say."""
_GIVES_NOTHING = re.compile(
    r"(r?print|set_seed|r\.(cat|str|autoprint|prose|include_graphics))\(|.*\.show\(\)$"
)


class Code(NamedTuple):
    statements: list[ast.stmt]
    chunk: Chunk

    def has_gap(self) -> bool:
        return "# NOT PORTED: " in py.source_of(self.statements)


def _tidied(parts: Sequence[str | Code]) -> list[str | Code]:
    """Helpers are imported, and what was one chunk in R is one again."""
    tidy: list[str | Code] = []
    for part in parts:
        if isinstance(part, Code):
            statements = _with_joined_conditions(part.statements)
            if part.chunk.helper and not part.has_gap():
                used = _names_in(x for x in parts if x is not part)
                statements = as_import(part.chunk, statements, used)
            if part.chunk.follows and isinstance(last := tidy[-1], Code):
                tidy[-1] = Code([*last.statements, *statements], last.chunk)
                continue
            part = Code(statements, part.chunk)
        tidy.append(part)
    return tidy


def _with_joined_conditions(statements: Sequence[ast.stmt]) -> list[ast.stmt]:
    """The statements of a chunk with a condition were translated each under its own."""
    joined: list[ast.stmt] = []
    last: ast.If | None = None
    for statement in statements:
        test = ast.unparse(statement.test) if isinstance(statement, ast.If) else ""
        if isinstance(statement, ast.If) and re.search(r"\brun_(chunk|child)\b", test):
            if last and ast.unparse(last.test) == test:
                after = joined.index(last) + 1
                body = [*last.body, *joined[after:], *statement.body]
                last.body = py.suite([x for x in body if not isinstance(x, ast.Pass)])
                del joined[after:]
                continue
            last = statement
        elif not py.is_comment(statement):
            last = None
        joined.append(statement)
    return joined


def _nodes_in(parts: Iterable[str | Code]) -> Iterator[ast.AST]:
    statements = (x for part in parts if isinstance(part, Code) for x in part.statements)
    return (node for x in statements for node in ast.walk(x))


def _names_in(parts: Iterable[str | Code]) -> set[str]:
    """The variables that code may use, which includes those in a formula."""
    texts = (
        x.id if isinstance(x, ast.Name) else str(x.value)
        for x in _nodes_in(parts)
        if isinstance(x, ast.Name | ast.Constant)
    )
    return {word.replace(".", "_") for x in texts for word in re.findall(r"[\w.]+", x)}


def _header(parts: Sequence[str | Code], done: Translation) -> str:
    """The imports that the code uses, and what must follow them."""
    nodes = list(_nodes_in(parts))
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    wanted = {name: module for name, module in done.imports.items() if name in used}
    lines = ["import numpy as np"] * ("np" in used)
    for module in sorted({*wanted.values(), "polyformula"}, key=lambda x: (x == "polyformula", x)):
        lines += [f"import {module}"] * (module in wanted)
        lines += _imports_from(module, wanted, "r" in used)
    functions = [x for x in nodes if isinstance(x, ast.FunctionDef)]
    is_redefined = len({x.name for x in functions}) < len(functions)
    codes = ["F811"] * is_redefined + ["F841"] * any(map(_has_unread_variable, functions))
    codes += ["F403", "F405"] * any(line.endswith("*") for line in lines)
    lines[:0] = [f"# ruff: noqa: {', '.join(codes)}"] * bool(codes)
    has_code = not all(py.is_comment(x) for chunk in done.code for x in chunk)
    return "\n".join(lines + [_BY_POSITION] * (done.by_position and has_code)).strip()


def _imports_from(module: str, wanted: Mapping[str, str], uses_r: bool) -> list[str]:
    """A long list becomes `*`, unless that would hide a name from another module."""
    names = [name for name, owner in wanted.items() if owner == module != name]
    own = ["r"] * (uses_r and module == "polyformula")
    hides = module == "polyformula" and wanted.keys() - names & {*polyformula.__all__}
    is_long = len(names) > _MOST_NAMES and module in ("polyformula", "plotnine") and not hides
    lists = [["*"], own] if is_long else [sorted({*names, *own})]
    return [f"from {module} import {', '.join(x)}" for x in lists if x]


def _has_unread_variable(function: ast.FunctionDef) -> bool:
    """One that R never read either, or that only a formula does."""
    targets = [x.targets[0] for x in ast.walk(function) if isinstance(x, ast.Assign)]
    read = {x.id for x in ast.walk(function) if isinstance(x, ast.Name) and x not in targets}
    return any(isinstance(x, ast.Name) and x.id not in read for x in targets)


def _laid_out(source: str) -> str:
    from ruff import find_ruff_bin

    command = [find_ruff_bin(), "format", "--isolated", "--no-cache", "--line-length", "100", "-"]
    done = subprocess.run(command, input=source, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise PolyformulaError(f"The port could not be laid out: {done.stderr.strip()}")
    return done.stdout


def as_script(parts: Sequence[str | Code], done: Translation) -> str:
    """Prose becomes comments."""
    last: list[ast.stmt] = [ast.Expr(py.of_r("show_plots"))] * done.draws
    parts = [*_tidied(parts), Code(last, chunk_of(""))]
    pieces = [py.source_of(x.statements if isinstance(x, Code) else py.comments(x)) for x in parts]
    # Python would take a comment in the first two lines for the name of an encoding.
    header = _header(parts, done) or "# Ported from R.\n#"
    return _laid_out("\n\n".join([header, *pieces]))


def as_notebook(parts: Sequence[str | Code], done: Translation, is_document: bool) -> str:
    from nbformat import v4, writes

    parts = [_as_is(x) if isinstance(x, Code) else x for x in _tidied(parts)]
    sources = [py.source_of(x.statements) for x in parts if isinstance(x, Code)]
    whole = _laid_out(f"\n{_CELL}\n".join([_header(parts, done), *sources]) + "\n")
    codes = (x.strip("\n") for x in re.split(f"^{_CELL}$", whole, flags=re.M))
    cells, header = [], next(codes)
    for part in parts:
        if isinstance(part, str):
            cells.append(v4.new_markdown_cell(part))
            continue
        cells += [v4.new_code_cell(header)] * bool(header)
        code, header, metadata = next(codes), "", _metadata(part.chunk)
        if part.chunk.prose and part.has_gap():
            cells.append(v4.new_markdown_cell(part.chunk.prose))
            metadata = {}
        # A plain script is one chunk, so its paragraphs become the cells.
        for paragraph in filter(None, [code] if is_document else _PARAGRAPHS.split(code)):
            cells.append(v4.new_code_cell(_without_echo(paragraph), metadata=metadata))
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})) + "\n"


def _as_is(code: Code) -> Code:
    """knitr puts what such a chunk prints into the page."""
    options = code.chunk.options
    is_asked = ["asis"] in (texts_of(options.get(x)) for x in ("results", "output"))
    if not is_asked or all(map(py.is_comment, code.statements)):
        return code
    block = ast.With([ast.withitem(py.of_r("as_is"))], code.statements, lineno=0)
    return code._replace(statements=[block])


def _without_echo(cell: str) -> str:
    """Jupyter would show the value of a last line that R leaves invisible, such as `glimpse`'s."""
    last: Any = [None, *ast.parse(cell).body][-1]
    if not isinstance(last, ast.Expr) or _GIVES_NOTHING.match(ast.unparse(last)):
        return cell
    lines = cell.encode().split(b"\n")
    line, end = lines[(row := (last.end_lineno or 0) - 1)], last.end_col_offset
    lines[row] = line[:end] + b";" + line[end:]
    return b"\n".join(lines).decode()


def _metadata(chunk: Chunk) -> dict[str, Any]:
    """Chunk options, as the tags that Jupyter Book, Quarto and nbconvert read, and as they were."""
    options = chunk.options
    is_off = {key for key, x in options.items() if truth(x) is False}
    hides_code = bool(is_off & {"echo", "include"})
    hides_output = bool(is_off & {"include", "output", "results"}) or (
        texts_of(options.get("results")) == ["hide"]
    )
    tags = ["remove-input"] * hides_code + ["remove-output"] * hides_output
    tags += ["raises-exception"] * bool(truth(options.get("error")))
    hidden = {"source_hidden": hides_code, "outputs_hidden": hides_output}
    metadata = {
        "tags": tags,
        "jupyter": {key: True for key, is_on in hidden.items() if is_on},
        "knitr": {key: "".join(texts_of(x) or [deparse(x)]) for key, x in options.items()},
    }
    return {key: value for key, value in metadata.items() if value}
