"""A port names its groups at each verb, so the source must tell which a frame has."""

from polyformula.porter.translation.kinds import Kind
from polyformula.porter.translation.known import words
from polyformula.porter.translation.names import is_call, keyed, literal_name, target_of
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator
from polyformula.syntax.tree import Call, Name, Node, String, walk

_UNGROUP = words("ungroup as.data.frame as_tibble data.frame merge pull lm glm aov ggplot")
_PIPES = ("%>%", "|>", "%<>%")
_PARAMETERS = "function"  # stands for those of every function, among the names of variables


def groups_of(t: Translator, node: Node, kind: Kind) -> tuple[str, ...] | None:
    """None if the frame has passed through something that hides whether it is grouped."""
    if kind.groups is not None:
        return kind.groups if kind.is_tibble else ()
    if "group_by" not in t.mentioned:
        return ()
    if "depths" not in t.notes:
        t.notes["depths"] = _depths(t)
    depths, since = t.notes["depths"]
    if node.span and not (t.scope.parent or t.scope.loops):
        depths = {name: x for name, x in depths.items() if since.get(name, 0) <= node.span.start}
    return None if _depth(node, depths) or (t.scope.parent and depths[_PARAMETERS]) else ()


def unknown_groups() -> Gap:
    return Gap(
        "The source does not show whether this frame is still grouped. Start the pipeline with "
        "ungroup() or group_by()."
    )


def _depths(t: Translator) -> tuple[dict[str, int], dict[str, int]]:
    """The most grouping columns that each variable may have, and from where in the source."""
    depths, since = {_PARAMETERS: 0}, dict[str, int]()
    for _ in range(2):  # a loop or a function may use what is set further down
        for call in (x for x in walk(t.script) if isinstance(x, Call)):
            function, arguments = _parts(call)
            if is_call(call, "<-", "<<-", "%<>%", "for"):
                name, value = target_of(call.arguments[0]) or "", call.arguments[1]
                depth = _depth(call if call.function == "%<>%" else value, depths)
                depths[name] = max(depths.get(name, 0), depth)
                if depth and call.span:
                    end = 0 if call.function in ("<<-", "for") else call.span.end
                    since[name] = min(since.get(name, end), end)
            elif function in t.own_functions or any(
                is_call(x, "function") or literal_name(x) in t.own_functions for _, x in arguments
            ):
                depth = max((_depth(x, depths) for _, x in arguments), default=0)
                depths[_PARAMETERS] = max(depths[_PARAMETERS], depth)
    return depths, since


def _parts(call: Call) -> tuple[str | None, list[tuple[str | None, Node]]]:
    if call.function not in _PIPES:
        return call.function, keyed(call)
    given, stage = call.arguments
    if isinstance(stage, Call):
        return stage.function, [(None, given), *keyed(stage)]
    return literal_name(stage), [(None, given)]


def _depth(node: Node, depths: dict[str, int]) -> int:
    if not isinstance(node, Call):
        return depths.get(node.name, 0) if isinstance(node, Name) else 0
    function, arguments = _parts(node)
    if function in _UNGROUP and (function != "ungroup" or len(arguments) == 1):
        return 0
    inner = max([depths.get(function or "", 0), *(_depth(x, depths) for _, x in arguments)])
    if function == "group_by":
        is_plain = all(isinstance(x, Name) and key != ".add" for key, x in arguments[1:])
        return len(arguments) - 1 if is_plain else inner + sum(1 for _ in walk(node))
    if (function or "").startswith("summari") or function == "tally":
        kept = dict(arguments).get(".groups", String("drop_last"))
        return {"drop": 0, "drop_last": max(inner - 1, 0)}.get(str(literal_name(kept)), inner)
    return inner
