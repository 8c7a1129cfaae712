"""bookdown knits its chapters in one session. A port starts with what it needs of earlier ones."""

from collections.abc import Sequence
from pathlib import Path

from polyformula.calls.effects import Effect
from polyformula.porter.documents.knitting import Knitter
from polyformula.porter.documents.options import FALSE, read_yaml
from polyformula.porter.parts import (
    GAP,
    HOME,
    Chunk,
    Part,
    chunk_of,
    own_chunk,
    remark,
    script_text,
    statements_of,
)
from polyformula.porter.projects.sources import free_names, silenced
from polyformula.porter.projects.spelling import relative
from polyformula.porter.translation.known import named_effects
from polyformula.porter.translation.names import assigned, is_call, mentioned
from polyformula.syntax.tree import Call, Name, Node, String

_LASTING = {"library", "require", "p_load", "options", "attach", "detach", "source", "theme_set"}
_STREAM = "<random numbers>"


def chapter_parts(document: Path, is_notebook: bool) -> list[Part]:
    """The parts of a document, whether or not it is in a book."""
    knitter, earlier, scripts = Knitter(is_notebook), {}, list[Path]()
    if book := next((x for x in document.parents[:3] if (x / "_bookdown.yml").is_file()), None):
        settings = read_yaml(script_text(book / "_bookdown.yml"))
        if document in (chapters := _chapters(book, settings.get("rmd_files"))):
            scripts = [book / x for x in _listed(settings.get("before_chapter_script"))]
            for chapter in chapters[: chapters.index(document) * (not settings.get("new_session"))]:
                earlier[chapter.name] = list(statements_of(knitter.parts_of(chapter)))
    paths = (String(relative(x, document.parent)) for x in scripts if x.is_file())
    setup = [own_chunk(Call("source", (x,))) for x in paths]
    parts = knitter.parts_of(document)
    first = [*_needed(earlier, list(statements_of(parts))), *setup]
    first = [x._replace(options={"include": FALSE}, follows=k > 0) for k, x in enumerate(first)]
    titles = int(bool(parts) and isinstance(parts[0], str))
    return [*parts[:titles], *first, *parts[titles:]]


def _listed(value: object) -> list[str]:
    if isinstance(value, dict):  # a list for each format
        return _listed(value.get("html", next(iter(value.values()), None)))
    return [*map(str, value)] if isinstance(value, list) else [str(value)] * bool(value)


def _chapters(book: Path, listed: object) -> list[Path]:
    found = sorted(x for x in book.iterdir() if x.suffix.lower() == ".rmd" and x.name[0] != "_")
    chapters = [book / x for x in _listed(listed)] or found
    return sorted(filter(Path.is_file, chapters), key=lambda x: x.stem != "index")


def _needed(earlier: dict[str, list[Node]], own: Sequence[Node]) -> list[Chunk]:
    """Going backwards, each statement that sets what a later one reads."""
    needed: set[str] = set()
    for statement in reversed(own):
        needed = _needed_before(statement, needed)
    is_seeded = any("set.seed" in mentioned(x) for each in earlier.values() for x in each)
    chunks = []
    for name, statements in reversed(earlier.items()):
        kept = []
        for statement in reversed(statements):
            is_needed = is_seeded and _STREAM in needed and _draws(statement)
            is_needed |= bool(mentioned(statement) & _LASTING or needed & {*assigned(statement)})
            if is_needed or (is_call(statement, HOME) and statement.arguments):
                needed = _needed_before(statement, needed)
                kept.append(statement if is_call(statement, HOME, GAP) else silenced(statement))
        if kept:
            chunk = chunk_of("").holding(kept[::-1])._replace(origin=name)
            chunks.append(chunk.between([remark(f"From {name}")]))
    return chunks[::-1]


def _needed_before(statement: Node, needed: set[str]) -> set[str]:
    if is_call(statement, "set.seed"):
        return needed - {_STREAM} | mentioned(statement)
    is_whole = is_call(statement, "<-") and isinstance(statement.arguments[0], Name)
    read = free_names(statement) | {_STREAM if _draws(statement) else ""}
    return needed - set(assigned(statement)[:is_whole]) | read


def _draws(statement: Node) -> bool:
    return Effect.DRAWS in named_effects(statement) or "set.seed" in mentioned(statement)
