"""Wall time, peak memory and size of the report as the data grow, with each command a whole process.

Usage: python benchmarks/sizes.py [CASE ...]     Cases: rows, parameters, columns, workers (all by default).
The data are synthetic, and are written to a temporary folder.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import csv

RUN = ("run", "study.yaml", "--format", "html", "--bootstrap")


def make(folder, rows, columns, predictors):
    """Three in four columns are numbers, the rest yes or no. 3% of cells are blank, and one row in seven dies."""
    rng = np.random.default_rng(1)
    table, log_odds = {"id": rng.permutation(rows) + 10**8}, np.full(rows, -2.0)
    for number in range(columns):
        normal = rng.standard_normal(rows)
        log_odds += 0.25 * normal * (number < 10)
        cells = np.where(normal > 0.5, "yes", "no") if number % 4 == 3 else (100 + 15 * normal).round(1)
        table[f"x{number}"] = pa.array(cells, mask=rng.random(rows) < 0.03)
    table["dead"] = (rng.logistic(size=rows) < log_odds).astype(int)
    csv.write_csv(pa.table(table), folder / "extract.csv", csv.WriteOptions(quoting_style="none"))
    names = ", ".join(f"x{number}" for number in range(predictors))
    study = f"title: Sizes\nsynthetic: true\ndata: extract.csv\nschema: draft/schema.yaml\npredictors: [{names}]\n"
    study += "implausible: missing\nmissing: {method: median}\nmodel: {kind: logistic}\n"
    (folder / "study.yaml").write_text(study, encoding="utf-8")


def timed(label, folder, *arguments):
    """Memory is that of the command and its workers together, sampled every 50 ms."""
    command = [sys.executable, "-c", "from cvaudit.cli.app import main; main()", *arguments]
    start, peak, earlier = time.perf_counter(), 0, set(folder.rglob("report.html"))
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
        time.sleep(0.05)
    seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit(f"Failed: {arguments}")
    reports = [f"  report {path.stat().st_size / 1e6:.2f} MB" for path in set(folder.rglob("report.html")) - earlier]
    print(f"{label:<44}{arguments[0]:<8}{seconds:6.1f} s {peak / 1e9:5.2f} GB", *reports, flush=True)
    return seconds


def drafted(label, parent, rows, columns, predictors):
    folder = Path(tempfile.mkdtemp(dir=parent))
    make(folder, rows, columns, predictors)
    timed(label, folder, "init", "extract.csv", "--outcome", "dead", "--dir", "draft")
    return folder


def every_command(parent, rows, columns, predictors):
    label = f"{rows:,} rows, {predictors} of {columns} columns"
    folder = drafted(label, parent, rows, columns, predictors)
    timed(label, folder, *RUN, "20")
    timed(label, folder, "predict", "audit/0001-run/model.json", "extract.csv")
    timed(label, folder, "release", "audit/0001-run", "--to", "pack", "--format", "html")


def workers(parent):
    label = "100,000 rows, 500 replicates"
    folder = drafted(label, parent, 100_000, 20, 20)
    one, two = (timed(f"{label}, --jobs {jobs}", folder, *RUN, "500", "--jobs", jobs) for jobs in "12")
    print(f"Two workers are {one / two:.2f} times as fast as one.")


CASES = {
    "rows": lambda parent: [every_command(parent, rows, 20, 20) for rows in (10_000, 100_000, 1_000_000)],
    "parameters": lambda parent: every_command(parent, 20_000, 200, 200),
    "columns": lambda parent: every_command(parent, 20_000, 500, 20),
    "workers": workers,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    for case in parser.parse_args().cases:
        with tempfile.TemporaryDirectory() as temporary:
            CASES[case](temporary)
