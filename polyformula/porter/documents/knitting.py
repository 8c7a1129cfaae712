"""A document's parts in the order in which knitr would run them."""

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from polyformula.calls.effects import Effect
from polyformula.errors import PolyformulaError
from polyformula.porter.documents import markdown
from polyformula.porter.documents.conditions import for_format, under, under_option
from polyformula.porter.documents.header import parameters_of, quarto_defaults, title_of
from polyformula.porter.documents.markdown import Block, Prose
from polyformula.porter.documents.options import (
    FALSE,
    NULL,
    TRUE,
    Options,
    knitr_setting,
    numbers_of,
    options_of,
    read_yaml,
    texts_of,
    truth,
)
from polyformula.porter.parts import (
    HOME,
    NO_VALUE,
    Chunk,
    Part,
    before,
    chunk_of,
    commented,
    gap,
    gap_of,
    own_chunk,
    rewritten,
    script_text,
    span_of,
)
from polyformula.porter.projects.spelling import Speller
from polyformula.porter.translation.known import (
    known_function,
    named_effects,
    takes_function,
    with_owners,
)
from polyformula.porter.translation.names import assigned, calls_in, is_call, keyed, mentioned
from polyformula.syntax.deparse import deparse
from polyformula.syntax.grammar import is_plain_name
from polyformula.syntax.tree import Call, Name, Node, String

_MOST_INCLUSIONS = 2_000
_REFERENCE = re.compile(r"^[ \t]*<<(.+)>>[ \t]*$", re.M)
_SECTION = re.compile(r"^#+ *(?:@knitr|-{4,}) *(.*?) *-* *$", re.M)
_TEXT_ENGINE = re.compile(
    "asis|block2?|theorem|lemma|corollary|proposition|conjecture|definition|example|exercise"
    "|hypothesis|proof|remark|solution"
)
_IDLE_ENGINES = ("verbatim", "embed", "comment", "css", "js", "tikz", "dot", "mermaid", "math")
_UNPORTED_OPTIONS = ("code", "opts.label")
_ANY_CODE = Call("source", ())  # stands for code that we cannot see, which may set anything
_DEFAULT, _SAVED = Name("run_chunks"), Name("outer_options")


class Knitter:
    """Keeps what knitr keeps between chunks: the default options and the code of each label."""

    def __init__(self, is_notebook: bool):
        self.is_notebook = is_notebook
        self.defaults: Options = {}
        self.labelled: dict[str, str] = {}
        self.functions: set[str] = set()  # that the document defines
        self.doubt = ""  # why no later chunk can be ported
        self.has_ended = self.has_root = self.is_quarto = False
        self.open: list[Path] = []  # the document, and the children that it is within
        self.conditions: list[Node] = []  # under which the present child documents run
        self._inclusions = itertools.count()

    def parts_of(self, document: Path) -> list[Part]:
        text, body = markdown.split_header(script_text(document))
        header = read_yaml(text)
        self.is_quarto = document.suffix.lower() == ".qmd"
        self.defaults |= quarto_defaults(document, header) if self.is_quarto else {}
        title = self._prose(Prose(title_of(header), 1))
        parts = [*title, *parameters_of(header), *self._knitted(body, document, None)]
        merged: list[Part] = []
        for is_prose, group in itertools.groupby(parts, lambda x: isinstance(x, str)):
            run: list[Any] = list(group)
            merged += [re.sub(r"\n{3,}", "\n\n", "".join(run)).strip("\n")] if is_prose else run
        return [x for x in merged if not isinstance(x, str) or x.strip()]

    def _knitted(self, text: str, file: Path, line: int | None) -> Iterator[Part]:
        """The parts of a child count as lying on the `line` that includes it."""
        if file in self.open:
            raise PolyformulaError(f"{file.name} includes itself.")
        self.open.append(file)
        pieces = list(markdown.pieces_of(text))
        for block in (x for x in pieces if isinstance(x, Block)):
            with suppress(PolyformulaError):  # it is a gap in its turn
                options, code = options_of(block)
                if code.strip() and (label := texts_of(options.get("label"))):
                    self.labelled[label[0]] = code
        for piece in (x._replace(line=line or x.line) for x in pieces):
            if self.has_ended:
                break
            if isinstance(piece, Prose):
                yield from self._prose(piece)
                continue
            conditions = self.conditions
            try:
                yield from self._block(piece, file)
            except (PolyformulaError, OSError) as error:
                self.conditions = conditions
                shown = f"{{{piece.engine}{piece.settings}}}\n{piece.code}"
                yield gap_of(shown, piece.line, str(error), _ANY_CODE)
        self.open.pop()

    def _block(self, block: Block, file: Path) -> Iterator[Part]:
        own, code = options_of(block)
        options = {key: x for key, x in (self.defaults | own).items() if x != NULL}
        engine = "".join(texts_of(options.get("engine")) or [block.engine]).lower()
        runs = for_format(options.get("eval", TRUE), self.is_notebook)
        is_off = truth(runs) is False or truth(options.get("enabled")) is False
        if _TEXT_ENGINE.fullmatch(engine):
            yield f"\n\n{code}\n\n" * (not is_off and truth(options.get("echo")) is not False)
        elif is_off or engine in _IDLE_ENGINES:
            is_shown = all(truth(options.get(x)) is not False for x in ("echo", "include"))
            yield f"\n\n```{engine}\n{code}\n```\n\n" * (is_shown and bool(code.strip()))
        elif engine != "r":
            yield gap_of(code, block.line, f"This chunk is {engine}, not R.")
        elif reason := self.doubt or next(filter(options.get, _UNPORTED_OPTIONS), None):
            raise PolyformulaError(self.doubt or f"The chunk option `{reason}` is not ported.")
        elif "child" in options:
            yield from self._children(options["child"], file, runs, block.line)
        else:
            line = block.line + 1 + block.code.removesuffix(code).count("\n")
            chunk = chunk_of(self._code(code, options, file), line)._replace(options=options)
            only_shows = all(
                _calls_only_ours(x) and not self._may_change_state(x)
                for x in chunk.script.statements
            )
            chunk = under(under_option(runs, chunk, only_shows), *self.conditions)
            chunk = _with_options(chunk, options.get("R.options"))
            yield self._settled(chunk, file)
            for caption in filter(None, map(options.get, ("fig.cap", "tbl.cap"))):
                yield from self._caption(caption, block.line)

    def _children(self, child: Node, parent: Path, runs: Node, line: int) -> Iterator[Part]:
        outer = self.conditions
        if runs != TRUE:
            self.conditions = [*outer, Name(_child_name(outer))]
            setting = Call("<-", (self.conditions[-1], Call("chunk_runs", (runs,))))
            yield under(own_chunk(setting, line), *outer)
        if is_call(child, "if"):
            test, *branches = child.arguments
            otherwise = Call("!", (Name(_child_name(self.conditions)),))
            for branch, runs in zip(branches, (test, otherwise)):
                yield from self._children(branch, parent, runs, line)
        elif child != NULL:
            for file in self._files(child, parent):
                body = markdown.split_header(script_text(file))[1]
                # knitr runs a child in the child's own folder.
                moves = file.parent != parent.parent and not (self.is_quarto or self.has_root)
                there, back = (Call(HOME, (String(str(x.parent)),)) for x in (file, parent))
                yield from [own_chunk(there, line)] * moves
                yield from self._knitted(f"\n{body}\n", file, line)
                yield from [own_chunk(back, line)] * moves
        self.conditions = outer

    def _code(self, code: str, options: Options, file: Path) -> str:
        labels = options.get("ref.label", None if code.strip() else options.get("label"))
        if "file" in options:
            code = "\n".join(map(script_text, self._files(options["file"], file)))
        elif labels and (names := texts_of(labels)):
            code = "\n".join(self.labelled.get(name, "") for name in names)
        elif "ref.label" in options:
            raise PolyformulaError("`ref.label` is ported only where it names its chunks.")
        while found := _REFERENCE.search(code):
            self._count_inclusion()
            code = code[: found.start()] + self.labelled.get(found[1], "") + code[found.end() :]
        return code

    def _files(self, option: Node, document: Path) -> list[Path]:
        self._count_inclusion()
        speller = Speller.starting_in(document.parent)
        paths = option.arguments if is_call(option, "c") else (option,)
        files = [Path(speller.located(speller.spelled(x))) for x in paths]
        if not all(file.is_file() for file in files):
            raise PolyformulaError(f"The file {deparse(option)} was not found.")
        return files

    def _count_inclusion(self) -> None:
        if next(self._inclusions) > _MOST_INCLUSIONS:
            raise PolyformulaError("Chunks or documents include each other over and over.")

    def _settled(self, chunk: Chunk, file: Path) -> Chunk:
        """The chunk without its calls on knitr's own state, which are carried out here."""
        statements, last = list[Node](), list[Node]()
        for statement in (for_format(x, self.is_notebook) for x in chunk.script.statements):
            self.functions.update(assigned(statement) if "function" in mentioned(statement) else ())
            apply = partial(self._applied, statement, file, statements, last)
            changed = rewritten(statement, apply)
            statements.append(commented(statement) if changed == NO_VALUE else changed)
            last += [Call(HOME, ())] * bool(calls_in(statement, "setwd"))
        return chunk.holding(statements).between([], last)

    def _applied(
        self, whole: Node, file: Path, first: list[Node], last: list[Node], old: Node, call: Node
    ) -> Node:
        """What takes the place of such a call. It may add to the statements `first` or `last`."""
        if not isinstance(call, Call) or (what := knitr_setting(call) or "$get").endswith("$get"):
            return NULL if knitr_setting(call) == "knit_hooks$get" else call  # hooks are left out
        is_sure = old is whole
        given = {key: x for key, x in keyed(call) if key}
        unnamed = [x for key, x in keyed(call) if not key][call.function == "()" :]
        if what == "opts_chunk$set" and len(unnamed) == 1 and is_call(unnamed[0], "list"):
            given, unnamed = given | {key: x for key, x in keyed(unnamed[0]) if key}, []
        if what == "opts_chunk$set" and not unnamed:
            runs = given.pop("eval", None)
            self.defaults |= {k: x for k, x in given.items() if is_sure or k in _UNPORTED_OPTIONS}
            if runs and is_sure and (truth(runs) is not None or numbers_of(runs)):
                self.defaults["eval"] = runs
            elif runs:
                if not is_sure and (present := self.defaults.get("eval", TRUE)) != _DEFAULT:
                    first.append(before(whole, Call("<-", (_DEFAULT, present))))
                self.defaults["eval"] = _DEFAULT
                return Call("<-", (_DEFAULT, runs))
        elif what == "opts_knit$set" and "root.dir" in given:
            self.has_root = True
            last.append(Call(HOME, (given["root.dir"] if is_sure else _ANY_CODE,)))
        elif what == "read_chunk" and is_sure and len(call.arguments) == 1:
            for each in self._files(call.arguments[0], file):
                _, *sections = _SECTION.split(script_text(each))
                for label, code in zip(sections[::2], sections[1::2]):
                    self.labelled[label.partition(",")[0]] = code.strip("\n")
        elif what == "knit_exit" and is_sure:
            self.has_ended = True
        elif what.startswith(("opts_chunk", "read_chunk", "knit_exit")) or (
            what.startswith("opts_hooks") and re.search("eval|code", deparse(call))
        ):
            self.doubt = f"Line {span_of(whole).line} may change which chunks run."
            return gap(f"This {what}() is not ported.")
        return NO_VALUE

    def _prose(self, prose: Prose) -> Iterator[Part]:
        for text, line in markdown.paragraphs_of(prose):
            inline = markdown.QUARTO_INLINE if self.is_quarto else markdown.INLINE
            pieces = inline.split(text.strip("\n"))
            if len(pieces) == 1:
                yield text
                continue
            code = ", ".join(
                _inline_code(x) if place % 2 else deparse(String(x))
                for place, x in enumerate(pieces)
                if x
            )
            yield from self._shown(code, text, line + len(text) - len(text.lstrip("\n")))

    def _caption(self, caption: Node, line: int) -> Iterator[Part]:
        if texts := texts_of(caption):
            yield "\n\n" + "\n\n".join(texts) + "\n\n"
        elif caption not in (Name("NA"), FALSE):
            yield from self._shown(deparse(caption), "", line)

    def _shown(self, code: str, text: str, line: int) -> Iterator[Part]:
        """A Python file shows no prose, so there it runs only if later code may depend on it."""
        try:
            chunk = chunk_of(f"prose({code})", line)
        except PolyformulaError as error:
            chunk = gap_of(text, line, str(error))
        chunk = chunk.holding(for_format(x, self.is_notebook) for x in chunk.script.statements)
        chunk = under(chunk, *self.conditions)
        if self.is_notebook:
            yield chunk._replace(prose=text.strip("\n"), options={"echo": FALSE})
        else:
            yield text
            yield from [chunk] * any(map(self._may_change_state, chunk.script.statements))

    def _may_change_state(self, node: Node) -> bool:
        is_lasting = named_effects(node) & (Effect.DRAWS | Effect.SETS | Effect.WRITES)
        setters = {"<<-", "source", "opts_chunk", "opts_knit", *self.functions}
        return bool(is_lasting or assigned(node) or mentioned(node) & setters)


def _calls_only_ours(node: Node) -> bool:
    """Any other function may write, and so may one that is passed to ours."""
    for call in calls_in(node):
        function = known_function(call.function)
        if function is None and is_plain_name(call.function):
            return False
        if function and any(takes_function(x) for _, x in with_owners(function, call)):
            return False
    return True


def _with_options(chunk: Chunk, settings: Node | None) -> Chunk:
    """The option `R.options` holds for the one chunk."""
    if settings is None:
        return chunk
    if not is_call(settings, "list"):
        raise PolyformulaError("`R.options` is ported only as a list that is written out.")
    setting = Call("<-", (_SAVED, replace(settings, function="options")))
    return chunk.between([setting], [Call("options", (_SAVED,))])


def _inline_code(code: str) -> str:
    """As one argument. An assignment shows nothing."""
    with suppress(PolyformulaError):
        script = chunk_of(code).script
        if script.statements and is_call(script.statements[-1], "<-", "invisible", "library"):
            return f'{{{code}\n""}}'
        if len(script.statements) != 1 or script.comments or ";" in code:
            return f"{{{code}\n}}"
    return code


def _child_name(outer: list[Node]) -> str:
    return f"run_child_{len(outer) + 1}" if outer else "run_child"
