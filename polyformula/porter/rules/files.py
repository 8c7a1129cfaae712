"""Readers, and the marks that paths and documents leave in a script."""

from dataclasses import replace

from polyformula.calls.registry import required_function
from polyformula.porter.parts import GAP, REMARK, VARIABLE
from polyformula.porter.rules.arguments import matched
from polyformula.porter.rules.calls import our_call
from polyformula.porter.translation import python as py
from polyformula.porter.translation.names import is_call, keyed, literal_name, with_arguments
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.scopes import Gap, Undefined
from polyformula.porter.translation.translator import Destination, Translator, rule, statement_rule
from polyformula.syntax.tree import Call, Number, String

_AS_IN_R = {"nrows": -1.0, "skip": 0.0}  # read_csv would leave out totals, empty rows and titles


@rule("read.csv", "read.csv2", "read.table", "read.delim", "read.delim2")
def read_file(t: Translator, node: Call) -> Py:
    function, given = t.function(node), keyed(node)
    owners = [owner.name for owner in matched(function, node)]
    for place, (_, source) in enumerate(given):
        if owners[place] == "file" and is_call(source, "textConnection"):
            given[place] = "text", source.arguments[0]
    if function.name == "read.csv":
        given += [(key, Number(x)) for key, x in _AS_IN_R.items() if key not in owners]
    return our_call(t, function, with_arguments(node, given))


@rule(GAP)
def marked_gap(t: Translator, node: Call) -> Py:
    raise Gap(literal_name(node.arguments[0]))


@statement_rule(REMARK)
def remark(t: Translator, node: Call, use: Destination) -> None:
    text, *setting = node.arguments
    t.emit(*py.comments(str(literal_name(text))))
    if setting:
        t.emit(py.assignment(str(literal_name(setting[0])), t.value(setting[1]).node))


@rule(VARIABLE)
def marked_variable(t: Translator, node: Call) -> Py:
    return Py(py.name(str(literal_name(node.arguments[0]))))


@rule("chunk_runs")
def chunk_condition(t: Translator, node: Call) -> Py:
    """knitr stops at a condition that nothing defines. RStudio's Run All runs the chunk."""
    condition, *harmless = node.arguments
    attached, t.attached = t.attached, []  # or any name would pass for a column
    try:
        return own_helper(t, with_arguments(node, [(None, condition)]))
    except Undefined as gap:
        if not harmless or any(isinstance(x, String) and t.scope.find(x.value) for x in harmless):
            raise
        reason = f"{str(gap).partition('. ')[0]}. The chunk only shows things, so it always runs."
        t.leave(replace(condition, span=node.span), reason)
        return Py(py.constant(True))
    finally:
        t.attached = attached


@rule("prose", "start_in", "in_folder", "unkept_folder")
def own_helper(t: Translator, node: Call) -> Py:
    """A script cannot call these, which are not R's, but what is written into it can."""
    return our_call(t, required_function(node.function), node)
