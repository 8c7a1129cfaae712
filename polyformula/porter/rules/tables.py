"""xtable, kable and kableExtra, as our own tables; and the columns of a panel.

What only styles a table is left out. Any other argument that we lack makes a gap.
"""

import ast
from pathlib import PurePath

from polyformula.calls.registry import required_function
from polyformula.interop.tables.paper_table import ENDINGS
from polyformula.models.panel.index import BY_PANEL
from polyformula.porter.rules.calls import our_call, print_statement
from polyformula.porter.translation import python as py
from polyformula.porter.translation.known import words
from polyformula.porter.translation.names import calls_in, keyed, with_arguments
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Destination, Translator, rule, statement_rule
from polyformula.syntax.tree import Call, Empty, Name, Node, String

_KABLE_STYLE = words("""booktabs longtable escape linesep position centering valign vline toprule
    midrule bottomrule table.attr table.envir caption.short padding""")
_STYLE = {
    "kable": _KABLE_STYLE,
    "kbl": _KABLE_STYLE,
    "xtable": words("auto type"),
    "print": words("""floating floating.environment table.placement caption.placement size comment
        caption.width latex.environments tabular.environment hline.after NA.string booktabs width
        include.rownames include.colnames scalebox timestamp html.table.attributes rotate.colnames
        sanitize.text.function sanitize.rownames.function sanitize.colnames.function"""),
}
_STYLING_VERBS = words("""kable_styling kable_classic kable_classic_2 kable_paper kable_minimal
    kable_material kable_material_dark row_spec column_spec scroll_box landscape collapse_rows""")


def _unstyled(node: Call, function: str) -> list[tuple[str | None, Node]]:
    return [(key, x) for key, x in keyed(node) if key not in _STYLE[function]]


@rule("kable", "kbl", "xtable")
def table(t: Translator, node: Call) -> Py:
    given = [  # NA stands for the default
        (key, x) for key, x in _unstyled(node, node.function) if key is None or x != Name("NA")
    ]
    blank = Call("character", ())
    given = [(k, blank if (k, x) == ("col.names", Name("NULL")) else x) for k, x in given]
    return our_call(t, required_function(node.function), with_arguments(node, given))


@rule(*_STYLING_VERBS)
def styled(t: Translator, node: Call) -> Py:
    return t.value(node.arguments[0] if node.arguments else Empty())


@rule("add_header_above", "pack_rows", "group_rows", "footnote", "add_footnote", "add_indent")
def annotated(t: Translator, node: Call) -> Py:
    """These add words, and no number changes without them."""
    t.emit(py.comment(f"# The table lacks what kableExtra's {node.function}() added."))
    return styled(t, node)


@rule("save_kable")
def save(t: Translator, node: Call) -> Py:
    table, file, *_ = (*node.arguments, Empty(), Empty())
    if not (isinstance(file, String) and PurePath(file.value).suffix.lower() in ENDINGS):
        raise Gap(f"A table is saved as {', '.join(ENDINGS)}, by its .save().")
    return Py(py.method(t.value(table).node, "save", t.plain(file)), is_visible=False)


@statement_rule("print", "print.xtable")
def print_table(t: Translator, node: Call, use: Destination) -> None:
    """xtable's print chooses the format, and may write a file."""
    if "xtable" not in t.mentioned or not {*node.keywords} & {*_STYLE["print"], "type", "file"}:
        print_statement(t, node, use)
        return
    (_, table), *rest = _unstyled(node, "print")
    settings = {key or "type": t.plain(x) for key, x in rest}
    for key in settings.keys() - {"type", "file"}:
        raise Gap(f"Our tables have no `{key}`, which changes what is shown.")
    value, format = t.value(table), settings.get("type", py.constant("latex"))
    arguments: list[ast.expr] = [settings["file"], format] if "file" in settings else [format]
    shown = py.method(value.node, "save" if "file" in settings else "show", *arguments)
    t.deliver(Py(shown, is_visible=False), use)


@rule("pdata.frame")
def panel_frame(t: Translator, node: Call) -> Py:
    differences = (y for x in calls_in(t.script, "~") for y in calls_in(x, "diff"))
    if any(calls_in(x, "$") for x in differences):
        raise Gap("A formula has diff(d$x), which in R follows the panel. Make that a column.")
    return t.call(node)


@rule(*BY_PANEL)
def within_individuals(t: Translator, node: Call) -> Py:
    """A column of a pdata.frame knows its panel in R. Here the frame must be named."""
    meant = t.meant(node.function, node.package)
    if "pdata.frame" not in t.called or getattr(meant, "package", "") == "dplyr":
        return t.call(node)
    x, *more = node.arguments or [Empty()]
    frames = {y.arguments[0] for y in calls_in(x, "$")}
    if len(frames) != 1 or {*node.keywords} - {None, "k", "lag"}:
        raise Gap(f"In a panel, {node.function}() takes a column, as in d$x, and a lag.")
    call = Call("by_panel", (*frames, String(node.function), x, *more))
    return our_call(t, required_function("by_panel"), call)
