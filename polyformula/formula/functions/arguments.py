"""The readers of single values, which formula functions share with their Python namesakes."""

from polyformula.base.arguments import flag as flag
from polyformula.base.arguments import number as number
from polyformula.base.arguments import text as text
