"""What an R function does besides giving a value, as its definition declares it."""

from enum import Flag, auto


class Effect(Flag):
    """`@r_function("hist", effects=CHART, effects_with={("plot", False): Effect.NONE})`."""

    NONE = 0
    INVISIBLE = auto()  # R does not print its result at the prompt; `-> None` says so too
    PRINTS = auto()  # it writes to the console itself
    STARTS_PLOT = auto()
    ADDS_TO_PLOT = auto()
    DRAWS = auto()  # it may take random numbers
    READS = auto()  # its result comes from a file, the clock or the like, which may change
    WRITES = auto()  # it changes a file or a folder
    SETS = auto()  # it changes what later calls do, as `options`, `par` and `setwd` do


CHART = Effect.STARTS_PLOT | Effect.INVISIBLE
ADDITION = Effect.ADDS_TO_PLOT | Effect.INVISIBLE
