"""What a document's YAML gives: its title, its parameters and Quarto's default options."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from polyformula.porter.documents.options import TRUE, Options, as_r, from_yaml, read_yaml
from polyformula.porter.parts import Chunk, own_chunk, script_text
from polyformula.syntax.tree import Call, Name


def parameters_of(header: Mapping[str, Any]) -> Iterator[Chunk]:
    if isinstance(given := header.get("params"), dict):
        values = {key: x.get("value", x) if isinstance(x, dict) else x for key, x in given.items()}
        chunk = own_chunk(Call("<-", (Name("params"), as_r(values))))
        yield chunk._replace(options={"parameters": TRUE})


def title_of(header: Mapping[str, Any]) -> str:
    def texts(value: Any) -> str:
        items = value if isinstance(value, list) else [value]
        names = (_setting(x, "name") if isinstance(x, dict) else x for x in items)
        return ", ".join(str(x) for x in names if isinstance(x, str | int | float))

    title, *others = (texts(header.get(x)) for x in ("title", "subtitle", "author", "date"))
    return "".join(f"{x}\n\n" for x in (title and f"# {title}", *others) if x)


def _setting(settings: Any, *keys: str) -> Any:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def quarto_defaults(document: Path, header: Mapping[str, Any]) -> Options:
    """The project's settings, then each folder's, then the document's, then its first format's."""
    folders = document.absolute().parents
    root = next((x for x in folders if (x / "_quarto.yml").is_file()), None)
    within = [x for x in reversed(folders) if root and x.is_relative_to(root)]
    files = [x / name for x in within for name in ("_quarto.yml", "_metadata.yml")]
    options: Options = {}
    for settings in (*(read_yaml(script_text(x)) for x in files if x.is_file()), header):
        formats = settings.get("format")
        first = next(iter(formats.values()), None) if isinstance(formats, dict) else None
        for level in (settings, first):
            options |= from_yaml({x: _setting(level, x) for x in ("eval", "echo")})
            options |= from_yaml(_setting(level, "execute"))
            options |= from_yaml(_setting(level, "knitr", "opts_chunk"))
    return options
