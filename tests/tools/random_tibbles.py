"""Compare how random tibbles print with R itself ($RSCRIPT).

usage: python -m tests.tools.random_tibbles [COUNT [SEED]]
"""

import random
import sys

import polyformula.porter.porting  # noqa: F401
from tests.tools.random_calls import our_print
from tests.tools.record import run_r

WORDS = ["a", "low", "Hornet Sportabout", "é", "x y", "a rather long remark, with a comma"]
ODD_WORDS = ["", " a", 'say \\"b\\"', "NA", "a\\\\b", "a\\nb", "it's"]
NAMES = ["x", "n", "estimate", "std.error", "a b", "bill_length_mm", "a_name_of_twenty_one_"]
NAMES += ["a_name_that_is_longer_than_most_are", "share of those who said yes", "2019"]


def random_column(rng, size):
    def number():
        power = rng.choice(powers)
        return f"{rng.uniform(low, 9.9999):.{rng.choice(digits)}f}e{power}"

    low, digits = rng.choice([0, -9]), rng.sample([0, 1, 2, 3, 8], 2)
    powers = rng.choices([-100, -16, -9, -5, -3, -2, -1, -1, 0, 0, 0, 1, 1, 2, 2, 3, 4, 7, 15], k=2)
    words = rng.sample(WORDS, 2) + rng.sample(ODD_WORDS, rng.random() < 0.2)
    form, cell = rng.choice(
        [
            *[("as.numeric(c({}))", number)] * 5,
            ("as.numeric(c({}))", lambda: rng.choice([number(), number(), "Inf", "NaN", "0"])),
            ("as.integer(c({}))", lambda: str(rng.randint(-9, 10 ** rng.randint(1, 8)))),
            *[("as.character(c({}))", lambda: f'"{rng.choice(words)}"')] * 2,
            ("factor(c({}))", lambda: f'"{rng.choice(words)}"'),
            ("c({})", lambda: rng.choice(["TRUE", "FALSE"])),
            ('as.Date("2024-01-01") + c({})', lambda: str(rng.randint(1, 400))),
            ("list({})", lambda: rng.choice(["1:3", "cars", '"a"', "NULL", "list(1)"])),
        ]
    )
    share = rng.choice([0, 0, 0.3])
    return form.format(
        ", ".join("NA" if k and rng.random() < share else cell() for k in range(size))
    )


def random_script(rng):
    size, count = rng.choice([1, 2, 3, 5, 12, 22]), rng.choice([1, 3, 5, 8, 12, 16, 45])
    names = [f"{rng.choice(NAMES[: rng.choice([4, 10])])}{k}" for k in range(count)]
    columns = ",\n".join(f"`{name}` = {random_column(rng, size)}" for name in names)
    return f"tibble::tibble({columns})"


if __name__ == "__main__":
    count, seed = map(int, [*sys.argv[1:], *["200", "1"][len(sys.argv) - 1 :]])
    rng = random.Random(seed)
    scripts = [random_script(rng) for _ in range(count)]
    pairs = [(theirs, our_print(script)) for script, theirs in zip(scripts, run_r(scripts))]
    differing = [pair for pair in pairs if pair[0].rstrip() != pair[1].rstrip()]
    for theirs, ours in sorted(differing, key=lambda pair: len(pair[0])):
        print(f"--- R\n{theirs}--- polyformula\n{ours}")
    print(f"{len(differing)} of {count} differ")
    sys.exit(bool(differing))
