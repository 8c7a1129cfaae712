"""R's regression formulas, numbers and printed layout, in Python.

`__init__.pyi` lists the public names.
"""

import lazy_loader

# It shares its name with its module, which would hide it if it loaded on first use.
from polyformula.options import options as options

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ = [name for name in __all__ if name != "r"]  # `*` must not replace the user's own `r`
