"""Seeded scripts that move among folders and use every writer, and what R changes when they run.

usage: python -m tests.tools.random_paths              record the tests' seeds, with $RSCRIPT
       python -m tests.tools.random_paths FIRST LAST   compare other seeds with R now

R runs on the author's computer, which has every folder. The port runs on one that lacks some.
"""

import contextlib
import io
import json
import os
import random
import runpy
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

RECORDING = Path(__file__).parents[1] / "porter" / "paths.json"
COUNT = 40
SHARED = ["course", "course/out", "course/2019", "course/2020", "elsewhere"]
AUTHORS = ["course/gone", "C/me", "C/me/out", "C/me/raw"]
FOLDERS = ["", "", "", "out/", "2019/", "../", "made/", "{top}/elsewhere/", "{top}/course/"]
LACKING = ["gone/", "{C}/me/", "{C}/me/out/", "{C}/me/raw/"]
WRITERS = [
    "write.csv(d, {})",
    "write.csv2(file = {}, d)",
    "write.table(d, {}, append = TRUE, col.names = FALSE)",
    "readr::write_csv(d, {})",
    "d |> readr::write_tsv({})",
    "saveRDS(d, {})",
    "readr::write_rds(d, {})",
    "cat(d$id, file = {})",
    "writeLines('id', {})",
    "invisible(Map(write.csv, list(d), {}))",
    "save_it <- function(to) write.csv(d, to); save_it({})",
    "print(xtable::xtable(d), file = {})",
    "stargazer::stargazer(d, type = 'text', out = {})",
    "pdf({}); plot.new(); invisible(dev.off())",
]


def script_of(seed):

    choose = (rng := random.Random(seed)).choice
    folders = FOLDERS + LACKING * (seed % 3 > 0)

    def path(lines):
        folder, stem = choose(folders), choose(["data", "data", "new"])
        form = choose(["'{}{}.csv'"] * 3 + ["paste0('{}', tolower('{}'), '.csv')", "tolower"])
        if form == "tolower":
            return f"trimws('{folder}{stem}.csv')"
        if rng.random() < 0.2:
            lines.append(f"f <- {form.format(folder, stem)}")
            return "f"
        return form.format(folder, stem)

    lines = ["d <- data.frame(id = 0)"]
    for step in range(1, rng.randint(4, 9)):
        kind, folder = rng.random(), choose(folders).removesuffix("/") or "."
        if kind < 0.25:
            forms = ["setwd('{}')"] * 4 + ["if (TRUE) setwd('{}')", "setwd(trimws('{}'))"]
            forms += ["{{ setwd('{}'); y <- tools::toTitleCase('a') }}"] * (seed % 3 > 0)
            forms += [
                "for (k in 1:2) {{ setwd('{{top}}/course'); write.csv(d, 'new.csv'); setwd('{}') }}"
            ]
            forms += ["go <- function() setwd('{}'); write.csv(d, 'new.csv'); go()"]
            lines.append(choose(forms).format(folder))
        elif kind < 0.35:
            lines.append(f"dir.create('{choose(['made', folder])}', showWarnings = FALSE)")
        elif kind < 0.5:
            lines.append(f"e <- read.csv({path(lines)})")
        else:
            lines += [f"d$id <- {step}", choose(WRITERS).format(path(lines))]
    return "\n".join(lines) + "\n"


def laid_out(top, folders):
    for folder in folders:
        (top / folder).mkdir(parents=True)
        (top / folder / "data.csv").write_text(f"id\n{folder}\n")
    return files_in(top)


def files_in(top):
    files = (x for x in top.rglob("*") if x.is_file() and x.suffix not in (".R", ".py"))
    return {x.relative_to(top).as_posix(): x.read_bytes() for x in files}


def changed(top, before):
    return sorted(name for name, data in files_in(top).items() if before.get(name) != data)


def changed_by_r(seeds):
    """None for a script that stops in R, where no one would port it."""
    with tempfile.TemporaryDirectory() as scratch:
        tops = {seed: Path(scratch, str(seed), *"abcdefgh") for seed in seeds}
        before = {seed: laid_out(top, SHARED + AUTHORS) for seed, top in tops.items()}
        for seed, top in tops.items():
            (top / "course/s.R").write_text(spelled(seed, top, top / "C"))
        code = """for (x in commandArgs(TRUE)) { setwd(x); graphics.off()
            result <- try(capture.output(source("s.R")))
            if (inherits(result, "try-error")) file.create(file.path(x, "no.R")) }"""
        folders = [top / "course" for top in tops.values()]
        subprocess.run(
            [os.environ["RSCRIPT"], "-e", code, *folders], capture_output=True, check=True
        )
        return {
            seed: None if (top / "course/no.R").exists() else changed(top, before[seed])
            for seed, top in tops.items()
        }


def spelled(seed, top, drive):
    return script_of(seed).replace("{top}", top.as_posix()).replace("{C}", str(drive))


def changed_by_port(seed, scratch, run=False):
    """The files that changed, and whether the port has no gap, no marked variable and no error."""
    from polyformula import PolyformulaError, port, r

    top = scratch.joinpath(*"abcdefgh")
    before = laid_out(top, SHARED)
    (top / "course/s.R").write_text(spelled(seed, top, "C:"))
    (done,) = port(top / "course/s.R", top / ("course", "elsewhere")[seed % 2] / "s.py", run=run)
    is_whole = not done.gaps and "SET THIS" not in done.output.read_text()
    with contextlib.chdir(done.output.parent), contextlib.redirect_stdout(io.StringIO()):
        try:
            with warnings.catch_warnings(action="ignore"):
                runpy.run_path(str(done.output))
        except (PolyformulaError, OSError):
            is_whole = False
        finally:
            with contextlib.suppress(PolyformulaError, OSError):
                r.graphics_off()
    return changed(top, before), is_whole


def agrees(ours, is_whole, in_r):
    return ours == in_r if is_whole else set(ours) <= set(in_r)


if __name__ == "__main__":
    if not sys.argv[1:]:
        ran = {seed: x for seed, x in changed_by_r(range(120)).items() if x is not None}
        lines = (f'"{seed}": {json.dumps(ran[seed])}' for seed in [*ran][:COUNT])
        RECORDING.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        sys.exit()
    results = []
    for seed, in_r in changed_by_r(range(*map(int, sys.argv[1:]))).items():
        if in_r is not None:
            with tempfile.TemporaryDirectory() as scratch:
                results.append(result := changed_by_port(seed, Path(scratch), seed % 4 == 0))
            if not agrees(*result, in_r):
                print(f"=== {seed}: R {in_r}, the port {result}\n{script_of(seed)}")
    print(f"{len(results)} scripts ran in R, and {sum(x for _, x in results)} ports were whole.")
