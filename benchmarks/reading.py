"""Time `read_csv` on a file of a million rows (100 MB), clean and untidy, beside pandas.

usage: python -m benchmarks.reading
"""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.beside_r import median_seconds, row
from benchmarks.workloads import make_frame
from polyformula import read_csv

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| File | polyformula (ms) | pandas (ms) | Lead |\n|---|--:|--:|--:|")
    data = make_frame(10**6, 0)
    clean = data.to_csv(index=False)
    texts = {
        "clean": clean,
        "with empty rows": clean.replace(",s199\n", ",s199\n,,,,,,\n"),
        "with a total row": f"{clean}{data.y.sum():.2f},,,,,Total,\n",
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            (file := Path(folder, "data.csv")).write_text(text)
            row(name, *(median_seconds(partial(read, file)) for read in (read_csv, pd.read_csv)))
