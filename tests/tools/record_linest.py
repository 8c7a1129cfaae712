"""Record LibreOffice Calc's LINEST blocks: python -m tests.tools.record_linest (needs soffice)."""

import csv
import json
import subprocess
import tempfile
from pathlib import Path

from polyformula.data.datasets.catalog import dataset

RECORDING = Path(__file__).parents[1] / "curves" / "recorded_linest.json"

# The data set, y, and each column of x with its power.
MODELS = [
    ("cars", "dist", [("speed", 1)]),
    ("cars", "dist", [("speed", 1), ("speed", 2), ("speed", 3)]),
    ("trees", "Volume", [("Girth", 1), ("Height", 1)]),
    ("women", "weight", []),
]
DOCUMENT = """<?xml version="1.0"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
 xmlns:of="urn:oasis:names:tc:opendocument:xmlns:of:1.2" office:version="1.2"
 office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:body><office:spreadsheet><table:table table:name="Sheet">{}</table:table>
</office:spreadsheet></office:body></office:document>"""
ROW = """<table:table-row><table:table-cell
 table:formula='of:=TEXT(INDEX({};{};{});"0.00000000000000E+00")'/></table:table-row>"""


def inputs(name, response, columns):
    data = dataset(name)
    rows = [list(row) for row in zip(*((data[x] ** power).tolist() for x, power in columns))]
    return data[response].tolist(), rows or None


def inline(rows):
    return "{" + "|".join(";".join(map(str, row)) for row in rows) + "}" if rows else ""


def block(y, x, const):
    call = f"LINEST({inline([[value] for value in y])};{inline(x)};{int(const)};1)"
    width = len(x[0]) + 1 if x else 2
    rows = [ROW.format(call, i + 1, j + 1) for i in range(5) for j in range(width)]
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "linest.fods")
        sheet.write_text(DOCUMENT.format("".join(rows)))
        command = ["soffice", "--headless", "--convert-to", "csv", "--outdir", folder, sheet]
        subprocess.run(command, check=True, capture_output=True)
        cells = [row[0] for row in csv.reader(sheet.with_suffix(".csv").read_text().splitlines())]
    values = [None if cell == "#N/A" else float(cell) for cell in cells]
    return [values[start : start + width] for start in range(0, len(values), width)]


if __name__ == "__main__":
    cases = [
        json.dumps({"model": model, "const": const, "block": block(*inputs(*model), const)})
        for model in MODELS
        for const in (True, False)
    ]
    RECORDING.write_text("[\n" + ",\n".join(cases) + "\n]\n")
