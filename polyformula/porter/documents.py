"""A script, or an R Markdown or Quarto document, as its parts: prose and code."""

import re
from typing import NamedTuple

from polyformula.syntax.script import Script, parse_script

_OPENING = re.compile(r"^[ \t>]*```+[ \t]*\{[rR]\b(.*)\}[ \t]*\n", re.M)
_CLOSING = re.compile(r"^[ \t>]*```+[ \t]*$\n?", re.M)
_HEADER = re.compile(r"\A\s*---\n(.*?)\n(?:---|\.\.\.)[ \t]*\n", re.S)
_OPTION = re.compile(r"""([\w.]+)\s*=\s*("[^"]*"|'[^']*'|[^,]*)""")
_QUARTO_OPTION = re.compile(r"^[ \t]*#\|[ \t]*([\w.-]+)[ \t]*:[ \t]*(.*?)[ \t]*$", re.M)
DOCUMENTS = (".rmd", ".qmd")
SCRIPTS = (".r", *DOCUMENTS)


class Chunk(NamedTuple):
    script: Script
    start: int
    end: int
    options: dict[str, str]

    def says_no(self, option: str) -> bool:
        return self.options.get(option) in ("FALSE", "F", "false")


def parts_of(text: str, is_document: bool) -> list[str | Chunk]:
    """Markdown and code, in order. A chunk that R would not run is kept as Markdown."""
    if not is_document:
        return [Chunk(parse_script(text), 0, len(text), {})]
    header = _HEADER.match(text)
    parts: list[str | Chunk] = [_title(header[1])] if header else []
    place, defaults = header.end() if header else 0, dict[str, str]()
    while (opening := _OPENING.search(text, place)) and (
        closing := _CLOSING.search(text, opening.end())
    ):
        parts.append(text[place : opening.start()])
        code, place = text[opening.end() : closing.start()], closing.end()
        found = _OPTION.findall(opening[1]) + _QUARTO_OPTION.findall(code)
        options = defaults | {
            key.replace("-", "."): value.strip().strip("\"'") for key, value in found
        }
        if options.get("eval") in ("FALSE", "F", "false"):
            parts.append(f"```r\n{code}```")
            continue
        # Blank lines stand in for the rest, so that each message gives the document's own line.
        lead = "\n" * text.count("\n", 0, opening.end())
        script = parse_script(lead + _QUARTO_OPTION.sub("", code))
        parts.append(Chunk(script, len(lead), len(lead + code), options))
        for settings in re.findall(r"opts_chunk\$set\((.*?)\)", code, re.S):
            defaults |= {
                key: value.strip().strip("\"'") for key, value in _OPTION.findall(settings)
            }
    parts.append(text[place:])
    return [
        part.strip("\n") if isinstance(part, str) else part
        for part in parts
        if not isinstance(part, str) or part.strip()
    ]


def _title(header: str) -> str:
    fields = dict(
        re.findall(r"""^(title|subtitle|author|date):[ \t]*["']?(.*?)["']?[ \t]*$""", header, re.M)
    )
    title = fields.pop("title", "")
    return "\n\n".join(filter(None, [title and f"# {title}", *fields.values()]))
