"""A call of one of our functions, or of one that the script defines."""

import ast
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from inspect import Parameter

from polyformula.calls.effects import Effect
from polyformula.calls.function import RFunction
from polyformula.calls.registry import required_function
from polyformula.porter.rules.arguments import (
    Written,
    arguments_for,
    by_parameter,
    drawn_in_order,
    hiding,
    laid_out,
    left_out,
    may_put_off,
    without_last_comma,
)
from polyformula.porter.rules.models import add_scope, model_arguments
from polyformula.porter.rules.variables import check_not_lost, function_value, identifier_of
from polyformula.porter.translation import python as py
from polyformula.porter.translation.known import DOTS, declared, matched_to, visibility
from polyformula.porter.translation.names import (
    function_name,
    is_call,
    keyed,
    literal_name,
    surely_computed,
    with_arguments,
)
from polyformula.porter.translation.python import Function, Py, Visible
from polyformula.porter.translation.scopes import Gap, needs
from polyformula.porter.translation.translator import (
    BEFORE_OWN_CALL,
    OTHER,
    Destination,
    Translator,
    Use,
    rule,
    statement_rule,
)
from polyformula.syntax.grammar import is_plain_name
from polyformula.syntax.tree import Call, Empty, Name, Node, Number, String

_METHOD = re.compile(
    r"(predict|residuals|coef|plot|anova|print|summary)\.(g?lm|(cv\.)?glmnet|nls|loess|merMod)"
    r"|(mean|print)\.default"
)
_ANY = [Parameter("args", Parameter.VAR_POSITIONAL), Parameter("named", Parameter.VAR_KEYWORD)]


@rule(OTHER)
def any_call(t: Translator, node: Call) -> Py:
    name, node = node.function, without_last_comma(node)
    known = None if node.package else t.scope.find(name)
    if not (known or t.meant(name)) and _METHOD.fullmatch(name):
        if name in ("residuals.lm", "anova.lm", "print.lm") and t.mentioned & {"glm", "glm.nb"}:
            raise Gap(f"{name}() would treat a glm as an lm. Call {name.removesuffix('.lm')}().")
        return t.value(with_arguments(node, keyed(node), name.partition(".")[0]))
    if not node.package and (choice := _among_methods(t, node)):
        return t.value(choice)
    is_ours = isinstance(t.meant(name, node.package), RFunction)
    is_own = known and (known.function or name in t.own_functions or not is_ours)
    if known and is_own and not known.is_attached:
        check_not_lost(t, name)  # not read as a name, which a column could hide
        return _own_call(t, node, Py(py.name(t.names[name]), function=known.function))
    function = t.function(node)
    ignored = set(function.ignores)
    if name == "predict" and t.mentioned & {"lm_robust", "iv_robust"}:
        ignored.discard("alpha")  # their method reads it
    value = our_call(t, function, left_out(t, node, ignored))
    return hiding(t, value, name) if known else value


def _among_methods(t: Translator, node: Call) -> Node | None:
    """With a `predict.foo` of the script's own, R's `predict` chooses by the value's class."""
    methods = t.methods_of(node.function)
    if not (methods and node.arguments) or t.scope.find(node.function):
        return None
    (key, subject), *rest = keyed(node)
    if not isinstance(subject, Name):
        t.run(subject, variable := t.temporary("subject"))
        subject = Name(variable)
    given = [(key, subject), *rest]
    choice: Node = with_arguments(Call(node.function, (), package="base"), given)
    for method, kind in methods.items():
        test = Call("inherits", (subject, String(kind)), package="base")
        choice = Call("if", (test, with_arguments(node, given, method), choice))
    return choice


@rule("()")
def computed_call(t: Translator, node: Call) -> Py:
    return _own_call(t, with_arguments(node, keyed(node)[1:]), with_function(t, node.arguments[0]))


def with_function(t: Translator, node: Node) -> Py:
    """A value, and what is known of it if it is a function that was written within a list."""
    value = t.value(node)
    owner = t.scope.find(literal_name(node.arguments[0]) or "") if is_call(node, "$") else None
    if not (isinstance(node, Call) and owner and is_call(owner.made_by, "list")):
        return value
    written = dict(keyed(owner.made_by)).get(literal_name(node.arguments[1]), Empty())
    return value._replace(function=t.written_functions.get(written))


@statement_rule("$")
def member_statement(t: Translator, node: Call, use: Destination) -> None:
    t.deliver(with_function(t, node) if use is Use.PRINT else t.value(node), use)


def _own_call(t: Translator, node: Call, callee: Py) -> Py:
    for prepare in BEFORE_OWN_CALL:
        node = prepare(t, node)
    own = callee.function or Function(None, t.effects_of_values)
    if Effect.DRAWS in own.effects:
        t.use_stream()
    _check_plot(t, own.effects)
    parameters = _ANY if own.parameters is None else own.parameters
    given = zip(keyed(node), matched_to(parameters, node))
    parts = [(key, x, owner) for (key, x), owner in given if not isinstance(x, Empty)]
    values = t.in_order(Py(py.constant(...)) if x == DOTS else t.value(x) for _, x, _ in parts)
    _note_passed(t, (x.function for x in values))
    written = [Written(*each, value) for each, value in zip(parts, values)]
    _check_dots(own, written)
    if own.parameters is not None:
        _check_acts(t, node, own, written)
    random = [(k, x.key) for k, x in enumerate(written) if t.may_draw(x.node)]
    is_lazy = own.parameters is not None or len(random) > 1
    is_lazy = is_lazy or any(may_put_off(t, *x) for x in random)
    found = laid_out(t, parameters, drawn_in_order(t, node, written, own.evaluates, is_lazy))
    absent = () if DOTS in node.arguments else own.required
    found.named.extend(ast.keyword(x, py.constant(...)) for x in absent if x not in found.nodes)
    return Py(ast.Call(callee.node, found.positional, found.named), own.is_visible)


def _note_passed(t: Translator, functions: Iterable[Function | None]) -> None:
    t.hides_values |= any(x and x.hides_value for x in functions)


def _check_dots(function: Function, written: list[Written]) -> None:
    kinds = [x.owner.kind for x in written if x.node != DOTS]
    dots = [kind for kind in kinds if kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)]
    if function.parameters is not None and dots != sorted(dots):
        raise Gap("Python would move these named arguments of `...` after the unnamed ones.")


def _check_acts(t: Translator, call: Call, function: Function, written: list[Written]) -> None:
    def acts(node: Node) -> bool:
        return t.may_set(node) or any(map(t.surely_shows, surely_computed(node)))

    acting = [x.owner.name for x in written if acts(x.node) and not x.value.function]
    if acting != [name for name in function.uses_at_once if name in acting]:
        raise Gap(
            f"An argument prints, plots or assigns, which R does only when {call.function}() first "
            "uses it. Compute it beforehand, into a variable."
        )


def _check_plot(t: Translator, effects: Effect) -> None:
    if Effect.STARTS_PLOT in effects:
        t.draws = True
        t.plot_lost_at = t.plot_lost_at if t.scope.parent else None
    elif Effect.ADDS_TO_PLOT in effects and t.plot_lost_at and not t.scope.parent:
        raise Gap(f"It adds to the plot of line {t.plot_lost_at}, which is not ported.")


def our_call(
    t: Translator, function: RFunction, node: Call, ready: Mapping[str, Py] | None = None
) -> Py:
    node, effects = without_last_comma(node), declared(function, node)
    if Effect.DRAWS in effects:
        t.use_stream()
    for option, line in t.options_lost.items() if "env" in function.signature.parameters else ():
        raise needs(f"options({option})", line)
    ready = {**model_arguments(t, function, node), **(ready or {})}
    found = arguments_for(t, function, node, ready)
    _check_plot(t, effects)
    add_scope(t, function, node, found)
    if not (name := identifier_of(function, node.function)):
        given = ast.Call(ast.Attribute(py.name("r"), "list"), found.positional, found.named)
        return Py(py.of_r("do_call", py.constant(function.name), given))
    made = ast.Call(t.imported(name), found.positional, found.named)
    py.marked(made, gives_nothing=function.signature.return_annotation is None)
    # Through `...`, hist() can get `plot = FALSE` only if the script says so somewhere.
    if not any(name.startswith(key) for name, _ in function.effects_with for key in t.keywords):
        node = with_arguments(node, [(key, x) for key, x in keyed(node) if x != DOTS])
    return Py(made, visibility(function, node))


@rule("do.call")
def call_with_list(t: Translator, node: Call) -> Py:
    """R shows the result if the function itself would."""
    name = Name(function_name(node.arguments[0]) or "" if node.arguments else "")
    known = t.scope.find(name.name) or function_value(t, name)
    is_visible = known.function.is_visible if known and known.function else Visible.AS_KEPT
    return t.call(node)._replace(is_visible=is_visible)


@rule("ifelse")
def choose_each(t: Translator, node: Call) -> Py:
    """R computes a branch only if it is chosen somewhere, which matters if it draws or acts."""
    given = by_parameter(node, "test", "yes", "no")
    acting = [key for key in given if t.may_act(given[key])]
    lazy = [x for x in ("yes", "no") if len(given) == 3 and (x in acting or t.may_draw(given[x]))]
    is_held = bool(lazy and (acting or t.may_draw(given["test"])))
    if not lazy or (t.scope.masks and is_held and not acting):
        return t.call(node)
    if is_held and not t.scope.masks:
        t.run(given["test"], variable := t.temporary("test"))
        given["test"] = Name(variable)
    elif is_held and (t.may_draw(given["test"]) or "test" in acting):
        raise Gap("Compute the test of this ifelse() beforehand, as a column.")
    for key in lazy:
        chosen = given["test"] if key == "yes" else Call("!", (given["test"],))
        is_needed = Call("any", (chosen, Name("TRUE")), (None, "na.rm"), "base")
        given[key] = Call("if", (is_needed, given[key], Name("NA")))
    function = replace(t.function(node), evaluates=("test", "yes", "no"))
    return our_call(
        t, function, with_arguments(node, [(None, given[x]) for x in function.evaluates])
    )


@rule("c")
def combine(t: Translator, node: Call) -> Py:
    """Python's literals count as R's doubles, and a list of them as integers."""
    whole = [int(x.value) for x in node.arguments if isinstance(x, Number) and x.integer]
    if node.keywords or not 1 < len(whole) == len(node.arguments):
        return t.call(node)
    return Py(py.of_r("as_integer", py.list_of(map(py.constant, whole))))


@rule("list")
def make_list(t: Translator, node: Call) -> Py:
    keys = [key for key, _ in keyed(node)]
    if keys and all(keys) and len(set(keys)) == len(keys):
        values = t.in_order(map(t.value, node.arguments))
        value = Py(py.dict_of({str(key): x.node for key, x in zip(keys, values)}))
    else:
        value = t.call(node)
    _note_passed(t, (t.written_functions.get(x) or t.own_function(x) for x in node.arguments))
    return value


@rule("data.frame")
def make_frame(t: Translator, node: Call) -> Py:
    """R mends the names of the columns, which `data_frame` does only if asked."""
    given = keyed(without_last_comma(node))
    names = [key for key, _ in given]
    are_plain = all(key and is_plain_name(key) and _is_literal(x) for key, x in given)
    if not (are_plain and len(set(names)) == len(names)) and "check.names" not in names:
        given.append(("check.names", Name("TRUE")))
    return our_call(t, required_function("data.frame"), with_arguments(node, given))


def _is_literal(node: Node) -> bool:
    return isinstance(node, Number | String) or is_call(node, "c", ":", "seq", "rep")


@statement_rule("print")
def print_statement(t: Translator, node: Call, use: Destination) -> None:
    if use not in (Use.PRINT, Use.DISCARD):
        t.deliver(t.value(node)._replace(is_visible=False), use)
    elif len(node.arguments) == 1 and node.arguments[0] != DOTS:
        t.emit(ast.Expr(t.printing(t.value(node.arguments[0])._replace(is_visible=True))))
    else:
        t.deliver(t.call(node), use)


@rule("print")
def print_value(t: Translator, node: Call) -> Py:
    return t.call(node)._replace(is_visible=False)


@rule("invisible")
def invisible(t: Translator, node: Call) -> Py:
    return t.value(node.arguments[0] if node.arguments else Name("NULL"))._replace(is_visible=False)


@rule("suppressWarnings", "suppressMessages", "suppressPackageStartupMessages", "force")
def unwrapped(t: Translator, node: Call) -> Node:
    return node.arguments[0] if node.arguments else Empty()


@rule("levels")
def levels_of(t: Translator, node: Call) -> Py:
    """Our `levels` gives those of text too, where R's gives NULL."""
    value = t.plain(by_parameter(node, "x").get("x", Empty()))
    return Py(py.of_r("attr", value, py.constant("levels")))


@rule("stopifnot")
def all_hold(t: Translator, node: Call) -> Py:
    block = dict(keyed(node)).get("exprs")
    conditions = block.arguments if is_call(block, "{") else node.arguments
    return t.call(with_arguments(node, [(None, x) for x in conditions]))
