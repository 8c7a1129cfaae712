"""Which package a name comes from, when several that the script loads have it."""

from polyformula.porter.translation.known import words
from polyformula.porter.translation.scopes import Gap
from polyformula.porter.translation.translator import Translator
from polyformula.syntax.tree import Call

_BRING_DPLYR = words("dplyr tidyverse tidymodels mosaic tidylog")
_RIVALS = {
    "stats": words("filter lag"),
    "MASS": words("select"),
    "car": words("recode"),
    "Hmisc": words("summarize"),
    "plyr": words("arrange count desc mutate rename summarise summarize"),
}


def require_dplyr(t: Translator, node: Call) -> None:
    """R takes a name from the package that was loaded last. Loading one again does not move it."""
    rivals = [package for package, names in _RIVALS.items() if node.function in names]
    loaded = ["stats", *("dplyr" if x in _BRING_DPLYR else x for x in t.packages)]
    owners = [x for x in dict.fromkeys(loaded) if x in ("dplyr", *rivals)]
    owner = node.package or (owners or ["dplyr"])[-1]
    if owner in rivals:
        raise Gap(
            f"Here {node.function}() is that of {owner}, which is not ported. If dplyr's is meant, "
            f"write dplyr::{node.function}()."
        )
