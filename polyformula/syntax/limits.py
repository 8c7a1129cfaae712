"""The stated limits on a formula, all far above real use."""

MAX_LENGTH = 500_000  # characters
MAX_TOKENS = 100_000  # names, numbers, operators and brackets
MAX_NESTING = 100  # brackets, calls and operators inside one another; a long sum counts as one
MAX_TERMS = 20_000  # once `.`, `*`, `:` and `^` are multiplied out
MAX_EXPANSION_STEPS = 1_000_000  # variables handled on the way, counting terms that cancel
