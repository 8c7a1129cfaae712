"""What the source tells at a point of a script. What it does not tell may do anything."""

from collections import Counter
from collections.abc import Container, Sequence
from functools import cached_property, reduce
from operator import or_

from polyformula.calls.effects import Effect
from polyformula.calls.function import RFunction
from polyformula.calls.lacking import ANYTHING, Lacking
from polyformula.calls.registry import python_name
from polyformula.errors import PolyformulaError
from polyformula.porter.translation import known, names
from polyformula.porter.translation.names import QUOTING, function_name, is_call, target_of
from polyformula.porter.translation.python import Function
from polyformula.porter.translation.scopes import Environment, Gap
from polyformula.syntax.tree import Call, Name, Node, String, walk

_STEPS = ("<-", "%<>%", "assign", "return", "next", "break")
_SHOWING = ~(Effect.DRAWS | Effect.READS | Effect.INVISIBLE)


class Context:
    """The script's variables, what each function's name means, and what a piece of R may do."""

    def __init__(self, statements: Sequence[Node], ruled: Container[str]):
        self.script = whole = Call("{", tuple(statements))
        names.check_forms(whole)
        self.ruled = ruled  # the functions that have a rule
        self.packages = ["stats"]  # that are attached, the latest last
        self.scope = self.globals = Environment(None, Counter(names.assigned(whole)))
        self.mentioned, self.operands = names.mentioned(whole), names.operands(whole)
        self.changed_in_functions = names.assigned_outside(whole)
        self.globals.sets.update(dict.fromkeys(self.changed_in_functions, 2))
        calls = names.calls_in(whole)
        self.called = {x.function for x in calls}
        self.keywords = {python_name(key) for x in calls for key in x.keywords if key}
        self.variables = {
            *self.globals.sets,
            *(target_of(x.arguments[0]) or "" for x in calls if is_call(x, "<-", "for")),
            *(key for x in calls if x.function == "function" for key in x.keywords if key),
        } - {"", "..."}
        self.own_functions = {target_of(x) for x in calls if names.defines_function(x)}
        targets = [x.arguments[0] for x in calls if x.function == "<-"]
        uses = Counter(map(names.literal_name, walk(whole))) - Counter(map(target_of, targets))
        self.passed = uses.keys() & self.own_functions  # as values, or by name in a string
        self.replaced = {target_of(x) for x in targets if isinstance(x, Call)}  # as by `x[i] <- v`

    def meant(self, name: str, package: str | None = None) -> RFunction | Lacking | None:
        return known.meant(name, [package] if package else self.packages)

    def function(self, node: Call) -> RFunction:
        """The function of ours that R would call here."""
        found = self.meant(node.function, node.package)
        if isinstance(found, RFunction):
            return found
        whose, advice = (f"{found.package}::", found.advice) if found else ("", "")
        raise Gap(f"There is no {whose}{node.function}() here. {advice}")

    def own_function(self, node: Node) -> Function | None:
        """The function that a variable surely holds, if this is its name or a call of it."""
        name = node.function if isinstance(node, Call) and not node.package else None
        known = self.scope.find(name or names.literal_name(node) or "")
        return known.function if known else None

    def methods_of(self, generic: str) -> dict[str, str]:
        """The script's own, each with its class. `predict.all` is none if it is used by name."""
        own = sorted(x for x in self.own_functions if x and x.startswith(f"{generic}."))
        found = (x for x in own if x not in self.called | self.passed and self.scope.find(x))
        return {x: x.removeprefix(f"{generic}.") for x in found}

    def lacking_in(self, node: Node) -> str:
        """A sentence that names each function within that we lack, and then any advice."""
        local = {key for x in names.calls_in(node, "function") for key in x.keywords}
        local |= {names.literal_name(x.arguments[0]) for x in names.calls_in(node, "<-")}
        lacked: dict[str, str] = {}
        for call in names.within(node, "~", names.GAP, *QUOTING):
            if not isinstance(call, Call) or call.function in local or call.function in self.ruled:
                continue
            found = self.meant(call.function, call.package)
            package = found.package if found else call.package
            is_ruled = package in ("ggplot2", "dplyr")  # their rules read such calls themselves
            if not (isinstance(found, RFunction) or self.scope.find(call.function) or is_ruled):
                whose = f"{package}::" if package else ""
                lacked[f"{whose}{call.function}()"] = found.advice if found else ""
        *others, last = list(lacked) or [""]
        listed = f"{', '.join(others)} or {last}" if others else last
        advice = filter(None, dict.fromkeys(lacked.values()))
        return " ".join([f"There is no {listed} here.", *advice]) if lacked else ""

    def may_draw(self, node: Node) -> bool:
        return isinstance(node, Call) and Effect.DRAWS in self.effects(node)

    def may_show(self, node: Node) -> bool:
        """Whether it may print, plot, write or change a setting."""
        return isinstance(node, Call) and bool(self.effects(node) & _SHOWING)

    def surely_shows(self, node: Node) -> bool:
        """Whether this very call prints, plots or writes. A message is no print."""
        if not isinstance(node, Call) or node.function in ("message", "warning"):
            return False
        if own := self.own_function(node):
            return own.shows
        function = self.meant(node.function, node.package)
        return isinstance(function, RFunction) and bool(known.declared(function, node) & _SHOWING)

    def may_set(self, node: Node) -> bool:
        """Whether computing it may assign, or leave a loop or a function."""
        steps = names.within(node, "function", "replicate", "with", "within", "local")
        calls_setter = isinstance(node, Call) and not self.setters.isdisjoint(names.mentioned(node))
        return calls_setter or any(is_call(x, *_STEPS) for x in steps)

    def may_act(self, node: Node) -> bool:
        """Whether computing it may do more than give a value and draw."""
        return self.may_set(node) or self.may_show(node) or bool(names.calls_in(node, "stop"))

    @cached_property
    def setters(self) -> set[str | None]:
        """The script's functions, and lists of them, that may reach a `<<-`."""
        defined = [x for x in names.calls_in(self.script, "<-") if "function" in names.mentioned(x)]
        found: set[str | None] = {"<<-"}
        while more := {target_of(x) for x in defined if names.mentioned(x) & found} - found:
            found |= more
        return found

    def effects(self, node: Node) -> Effect:
        """Of computing it. Defining a function does nothing, but one that is passed on may run."""
        if is_call(node, "function") or names.defines_function(node):
            return Effect.NONE
        nodes = list(names.within(node, "expression", "quote"))
        local = {target_of(x) for x in nodes if names.defines_function(x)}  # looked through here
        found = Effect.NONE
        for each in nodes:
            if isinstance(each, Name):
                found |= self._of_variable(each.name) or Effect.NONE
            elif isinstance(each, Call) and each.function not in local:
                found |= self._of_call(each)
        return found & ~Effect.INVISIBLE

    @cached_property
    def effects_of_values(self) -> Effect:
        """Of calling a value that is not known: it may be any function that the script names."""
        named = self.mentioned | {x.value for x in walk(self.script) if isinstance(x, String)}
        found = Effect.NONE
        for name in named - self.own_functions - self.variables:
            function = self.meant(name)
            is_unknown = name in self.called and name not in self.ruled
            found |= function.effects if function else Effect.DRAWS if is_unknown else Effect.NONE
        return found & (Effect.DRAWS | Effect.PRINTS)

    def _of_variable(self, name: str) -> Effect | None:
        functions = [x.function for x in self.scope.reached(name).values() if x.function]
        return reduce(or_, (x.effects for x in functions)) if functions else None

    def _of_call(self, call: Call) -> Effect:
        variable = None if call.package else self.scope.find(call.function)
        if variable and (own := self._of_variable(call.function)) is not None:
            return own
        function = self.meant(call.function, call.package)
        if isinstance(function, RFunction):
            found = known.declared(function, call)
            for argument, owner in known.with_owners(function, call):
                found |= self._of_passed(argument) if known.takes_function(owner) else Effect.NONE
                try:
                    known.check_choice(owner, argument)
                except PolyformulaError:  # nothing is declared of it, as of ties.method = "random"
                    found |= Effect.DRAWS
            return found
        if call.function == "()" or (variable and not function):
            return self.effects_of_values
        if function:  # one that we lack may take any function that is named
            named = (x for x in call.arguments if isinstance(x, Name) and self.meant(x.name))
            return reduce(or_, (self._of_passed(x) & Effect.DRAWS for x in named), function.effects)
        return Effect.NONE if call.function in self.ruled else ANYTHING

    def _of_passed(self, node: Node) -> Effect:
        name = function_name(node)
        if name is None:  # a function that is written in place has been looked through
            return Effect.NONE if is_call(node, "function", "~", "list") else self.effects_of_values
        own, function = self._of_variable(name), self.meant(name)
        if own is not None or (self.scope.find(name) and not function):
            return self.effects_of_values if own is None else own
        return function.effects if function else Effect.NONE if name in known.LITERALS else ANYTHING
