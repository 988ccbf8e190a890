"""Wall time and peak memory of `cvaudit check` against a pandera script with the same checks, each as a whole process.

Usage: python benchmarks/gate.py [--rows N] [SHAPE ...]     Shapes: plain (the default), distinct, dirty, wide, parquet,
partitions, excel, spss. The data are synthetic, and are written to a temporary folder (1 GB for the default).
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

RANGES = {"age": (18, 110), "sbp": (60, 260), "dbp": (30, 150), "hr": (20, 220), "bmi": (12, 70), "chol": (1, 15)}
RANGES |= {"hdl": (0, 5), "creat": (20, 1500), "hb": (3, 22), "lvef": (5, 85), "glu": (1, 40), "trop": (0, 5000)}
RANGES |= {"egfr": (2, 150)}
LEVELS = {"sex": ["M", "F"], "smoke": ["never", "former", "current"], "dm": ["yes", "no"], "site": list("ABCDE")}
LEVELS |= {"killip": ["I", "II", "III", "IV"], "dead": ["yes", "no"]}
SHAPES = {  # → rows and file name
    "plain": (10_000_000, "extract.csv"),
    "distinct": (2_000_000, "extract.csv"),
    "dirty": (2_000_000, "extract.csv"),
    "wide": (100_000, "extract.csv"),
    "parquet": (10_000_000, "extract.parquet"),
    "partitions": (10_000_000, "extract"),
    "excel": (100_000, "extract.xlsx"),
    "spss": (1_000_000, "extract.sav"),
}


def ranges(shape):
    return RANGES | ({f"lab{number}": (0, 100) for number in range(480)} if shape == "wide" else {})


def make(shape, path, rows):
    """3% of cells are blank, and 2% of numbers (30% when dirty) are out of range."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv, parquet

    rng, rows, path = np.random.default_rng(1), int(rows), Path(path)
    columns = {"id": rng.permutation(rows) + 10**8}
    for name, (low, high) in ranges(shape).items():
        values = rng.uniform(low, high, rows).round(12 if shape == "distinct" else 1)
        bad = rng.random(rows) < (0.3 if shape == "dirty" else 0.02)
        columns[name] = pa.array(np.where(bad, high * 10, values), mask=rng.random(rows) < 0.03)
    for name, levels in LEVELS.items():
        chosen = pa.array(rng.integers(0, len(levels), rows), mask=rng.random(rows) < 0.03)
        columns[name] = pa.array(levels).take(chosen)
    table = pa.table(columns)
    if shape == "partitions":
        path.mkdir()
        for start in range(0, rows, 250_000):
            parquet.write_table(table.slice(start, 250_000), path / f"part-{start}.parquet")
    elif shape == "parquet":
        parquet.write_table(table, path)
    elif shape == "excel":
        table.to_pandas().to_excel(path, index=False)
    elif shape == "spss":
        import pyreadstat

        pyreadstat.write_sav(table.to_pandas(), path)
    else:
        csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))


def schema(shape):
    columns = {name: {"type": "number", "min": low, "max": high} for name, (low, high) in ranges(shape).items()}
    columns |= {name: {"type": "category", "levels": levels} for name, levels in LEVELS.items()}
    return json.dumps({"id": "id", "outcome": "dead", "columns": columns | {"dead": {"type": "binary"}}})


def peer(shape, path):
    import pandas as pd
    import pandera.pandas as pa

    readers = {"parquet": pd.read_parquet, "partitions": pd.read_parquet, "spss": pd.read_spss}
    readers["excel"] = lambda path: pd.read_excel(path, engine="openpyxl")
    there = pa.Check(lambda values: values.isna().mean() <= 0.2, ignore_na=False)
    columns = {"id": pa.Column(unique=True)}
    for name, limits in ranges(shape).items():
        columns[name] = pa.Column(float, [pa.Check.in_range(*limits), there], nullable=True)
    for name, levels in LEVELS.items():
        columns[name] = pa.Column(str, [pa.Check.isin(levels), there], nullable=True)
    try:
        pa.DataFrameSchema(columns).validate(readers.get(shape, pd.read_csv)(path), lazy=True)
    except pa.errors.SchemaErrors as errors:
        print(len(errors.failure_cases))


def measured(*command):
    """Wall seconds, then the largest resident memory in GB and CPU seconds, both sampled every 20 ms."""
    import psutil

    start, peak, cpu = time.perf_counter(), 0, 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.02)
    if process.returncode not in (0, 1):
        sys.exit(f"Failed: {command}")
    return time.perf_counter() - start, peak / 1e9, cpu


def compare(shape, rows):
    rows = rows or SHAPES[shape][0]
    with tempfile.TemporaryDirectory() as folder:
        data, contract, out = (Path(folder) / name for name in (SHAPES[shape][1], "schema.yaml", "audit"))
        subprocess.run([sys.executable, "-P", __file__, "make", shape, data, str(rows)], check=True)
        contract.write_text(schema(shape), encoding="utf-8")
        check = ("check", data, "--schema", contract, "--out", out, "--format", "html")
        ours = measured(sys.executable, "-c", "from cvaudit.cli.app import main; main()", *check)
        assert json.loads((out / "0001-check/results.json").read_bytes())["gate"]["rows"] == rows
        theirs = measured(sys.executable, "-P", __file__, "peer", shape, data)
    print(
        f"{shape:<11}{rows:>11,} rows  cvaudit {ours[0]:5.1f} s (CPU {ours[2]:.1f}) {ours[1]:5.2f} GB  "
        f"pandera {theirs[0]:5.1f} s (CPU {theirs[2]:.1f}) {theirs[1]:5.2f} GB  "
        f"{theirs[0] / ours[0]:.1f} times as fast, in {ours[1] / theirs[1]:.0%} of the memory",
        flush=True,
    )


if __name__ == "__main__":
    if sys.argv[1:2] in (["make"], ["peer"]):
        {"make": make, "peer": peer}[sys.argv[1]](*sys.argv[2:])
    else:
        parser = argparse.ArgumentParser(description=__doc__)
        parser.add_argument("shapes", nargs="*", default=["plain"])
        parser.add_argument("--rows", type=int)
        arguments = parser.parse_args()
        for each in arguments.shapes:
            compare(each, arguments.rows)
