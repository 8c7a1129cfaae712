"""Record which code knitr runs in each document of tests/porter/documents.txt.

usage: python -m tests.tools.record_documents      R is $RSCRIPT
"""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "porter" / "documents.txt"
RECORDING = SOURCE.with_suffix(".json")
_KNIT = """for (x in commandArgs(TRUE)) {
  setwd(dirname(x))
  knitr::knit(basename(x), "out.md", quiet = TRUE, envir = list2env(list(params = local({
    given <- knitr::knit_params(readLines(x))
    lapply(given, `[[`, "value")
  }))))
  knitr::opts_knit$restore()
}"""


def documents():
    """Each document's files by their names, with itself first. `ran(x)` prints x."""
    _, *pieces = re.split(r"(?m)^=== (.*)\n", SOURCE.read_text("utf-8"))
    for name, text in zip(pieces[::2], pieces[1::2]):
        text = re.sub(r"\bran\(", 'cat("RAN", fill = TRUE, ', text)
        first, *others = re.split(r"(?m)^--- (\S+\.\w+)\n", text)
        yield {name: first, **dict(zip(others[::2], others[1::2]))}


def written(files, folder):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder / next(iter(files))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        files = [written(x, Path(scratch, str(k))) for k, x in enumerate(documents())]
        subprocess.run([os.environ["RSCRIPT"], "-e", _KNIT, *files], check=True)
        ran = {x.name: re.findall(r"## RAN (.*)", x.with_name("out.md").read_text()) for x in files}
    lines = (f"{json.dumps(name)}: {json.dumps(x)}" for name, x in ran.items())
    RECORDING.write_text("{\n" + ",\n".join(lines) + "\n}\n")
