"""R's regression formulas, numbers and printed layout, in Python.

`__init__.pyi` lists the public names.
"""

import lazy_loader

# These two share their names with modules, which would hide them if they loaded on first use.
from polyformula.models.verbs import formula as formula
from polyformula.options import options as options

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
