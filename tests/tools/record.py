"""Record what R prints for each paired case. Needs R ($RSCRIPT).

usage: python -m tests.tools.record tests/conformance/cases/FILE.txt...
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.conformance.casefile import read_cases, write_cases

R_DRIVER = """
suppressMessages(for (p in c("splines", "MASS", "car", "lmtest", "sandwich", "boot"))
  library(p, character.only = TRUE))
True <- TRUE; False <- FALSE
local({
  files <- commandArgs(TRUE); defaults <- options()[c("digits", "scipen", "width",
    "contrasts", "useFancyQuotes", "show.signif.stars")]
  printed <- lapply(jsonlite::fromJSON(files[1]), function(code) {
    options(defaults); RNGkind("default", "default", "default")
    rm(list = setdiff(ls(globalenv()), c("True", "False")), envir = globalenv())
    log <- tempfile(); sink(log); on.exit(sink())
    tryCatch(suppressWarnings(suppressMessages(for (e in parse(text = code)) {
      v <- withVisible(eval(e, globalenv())); if (v$visible) print(v$value)
    })), error = function(e) cat("R FAILED:", conditionMessage(e), "\\n"))
    flush(stdout()); paste0(readLines(log, warn = FALSE), "\\n", collapse = "")
  })
  writeLines(jsonlite::toJSON(unlist(unname(printed))), files[2])
})
"""


def run_r(scripts: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        driver, source, result = (Path(folder, n) for n in ("driver.R", "in.json", "out.json"))
        driver.write_text(R_DRIVER)
        source.write_text(json.dumps(scripts))
        command = [os.environ.get("RSCRIPT", "Rscript"), driver, source, result]
        subprocess.run(command, check=True, env={**os.environ, "LANG": "C.UTF-8"})
        return json.loads(result.read_text(encoding="utf-8"))


def record(path: Path) -> None:
    cases = read_cases(path)
    paired = [case for case in cases if "R" in case]
    with contextlib.chdir(path.parent):
        for case, printed in zip(paired, run_r([case["R"] for case in paired])):
            case["prints"] = printed
    write_cases(path, cases)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        record(Path(name).resolve())
