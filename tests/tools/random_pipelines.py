"""Compare random dplyr and tidyr pipelines on awkward data with R itself ($RSCRIPT).

usage: python -m tests.tools.random_pipelines [COUNT [SEED [PATTERN]]]

Each takes some steps of pipelines.txt, of which the last matches PATTERN.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

import polyformula.porter.porting  # noqa: F401
from tests.tools.random_calls import our_print, verdict
from tests.tools.record import run_r

KEEPING, LAST = (
    [line for line in part.splitlines() if line[:1] != "#"]
    for part in Path(__file__)
    .with_name("pipelines.txt")
    .read_text("utf-8")
    .split("# Last steps.\n")
)
NUMBERS, KEYS = ["x", "y", "i", "`a b`"], ["s", "f", "o", "l", "y", "i", "day"]
COLUMNS = {"N": NUMBERS, "K": KEYS, "A": NUMBERS + KEYS}
WORDS = ['"a"', '"B"', '"b"', '"x y"', '"é"', '"lo"']
LEVELS = ['"lo"', '"mid"', '"hi"']
SHOW = """if (is.data.frame(out)) {
  print(out)
  print(as.data.frame(out))
  for (x in as.data.frame(out)) cat(is.numeric(x), is.logical(x), levels(x), "\\n")
} else print(out)"""


def random_frames(rng):
    def column(values, n, na=True):
        share = rng.choice([0, 0.3]) * na
        cells = ["NA" if k and rng.random() < share else str(rng.choice(values)) for k in range(n)]
        return f"c({', '.join(cells)})"

    n = rng.choice([1, 2, 5, 8, 8, 14])
    levels = f'levels = c({", ".join(LEVELS)}, "unused")'
    d = f"""data.frame(x = {column([-1.25, 0.5, 1.5, 2, 3.75], n)}, y = {column([1, 2, 2.5], n)},
      i = as.integer({column([1, 2, 3, 4, 9], n, False)}), s = {column(WORDS, n)},
      f = factor({column(LEVELS, n)}, {levels}), o = ordered({column(LEVELS, n)}, {levels}),
      l = {column(["TRUE", "FALSE"], n)}, day = as.Date("2024-01-01") + {column([1, 2, 40], n)},
      `a b` = {column([0.1, 7, 7, 20], n)}, check.names = FALSE)"""
    e = f"""data.frame(s = {column(WORDS, 4)}, f = factor({column([*LEVELS, '"new"'], 4)}),
      k = {column([1, 2, 7], 4)}, x = {column([0.5, 9], 4)})"""
    changes = ['rownames(d) <- paste0("r", seq_len(nrow(d)))', "d <- d[nrow(d):1, ]", "", ""]
    forgetting = rng.choice(["", "d <- list(d)[[1]]"])  # then the porter knows nothing of it
    return f"d <- {d}\ne <- {e}\n{rng.choice(changes)}\n{forgetting}"


def random_step(rng, steps):
    step = re.sub("«(.*?)»", lambda found: rng.choice(found[1].split("¦")), rng.choice(steps))
    return re.sub(r'\b[NKA]\b(?!")', lambda found: rng.choice(COLUMNS[found[0]]), step)


def random_script(rng, last_steps):
    steps = [random_step(rng, KEEPING) for _ in range(rng.choice([0, 0, 1, 1, 2]))]
    steps += [random_step(rng, ["group_by(K)", "group_by(K, K)"])] * (rng.random() < 0.3)
    joints = [" %>% ", " %>% ", " |> ", "\nout <- out %>% "]
    pipeline = "".join(rng.choice(joints) + x for x in [*steps, random_step(rng, last_steps)])
    setting = "library(dplyr); library(tidyr); library(tibble); library(forcats); library(purrr)"
    setting += '\nlimit <- 2; chosen <- c("y", "x")'
    return f"{setting}\n{random_frames(rng)}\nout <- d{pipeline}\n{SHOW}"


if __name__ == "__main__":
    count, seed, pattern = [*sys.argv[1:], *["500", "1", ""][len(sys.argv) - 1 :]]
    rng = random.Random(int(seed))
    last_steps = [step for step in KEEPING + LAST if re.search(pattern, step)]
    scripts = [random_script(rng, last_steps) for _ in range(int(count))]
    tally = Counter()
    for script, theirs in zip(scripts, run_r([f"set.seed(1)\n{script}" for script in scripts])):
        ours = our_print(script)
        found = verdict(script, ours, theirs)
        tally["we alone refuse" if found == "differs" and ours[:7] == "REFUSED" else found] += 1
        if found == "differs":
            print(f"=== {script.removesuffix(SHOW)}--- R\n{theirs}--- polyformula\n{ours}")
    print(dict(tally))
    sys.exit(bool(tally["differs"]))
