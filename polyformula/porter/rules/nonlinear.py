"""`nls` goes on past R's stop for more digits, so a port asks it not to."""

from polyformula.porter.rules.calls import any_call
from polyformula.porter.translation.names import keyed, with_arguments
from polyformula.porter.translation.python import Py
from polyformula.porter.translation.translator import Translator, rule
from polyformula.syntax.tree import Call, Name


@rule("nls")
def stopping_as_r(t: Translator, node: Call) -> Py:
    return any_call(t, with_arguments(node, [*keyed(node), ("refine", Name("FALSE"))]))
