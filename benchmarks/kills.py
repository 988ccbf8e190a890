"""Kills `cvaudit check` at random moments, and checks the trail after each. Takes the number of kills."""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from importlib.resources import files
from pathlib import Path

import cvaudit

EXAMPLE = files("cvaudit.schemas") / "examples" / "cardio"


def start(trail: Path) -> subprocess.Popen:
    program = [sys.executable, "-c", "from cvaudit.cli.app import main; main()"]
    arguments = ["check", EXAMPLE / "synthetic.csv.gz", "--schema", EXAMPLE / "schema.yaml", "--format", "html"]
    return subprocess.Popen([*program, *map(str, arguments), "--out", trail], stdout=subprocess.DEVNULL)


def kill_once(trail: Path, usual_seconds: float, rng: random.Random) -> str:
    """Half the kills fall anywhere. The others wait for the report to be written, to hit the commit's few steps."""
    lines, staged_before, process = len(cvaudit.log(trail)), set(trail.glob(".staged-*/results.json")), start(trail)
    if rng.random() < 0.5:
        time.sleep(rng.uniform(0, usual_seconds))
    else:
        while process.poll() is None and set(trail.glob(".staged-*/results.json")) <= staged_before:
            time.sleep(0.0002)
        time.sleep(rng.uniform(0, 0.015))
    process.kill()
    process.wait()
    entries = cvaudit.log(trail)
    if len(entries) == lines:
        return "before the ledger's line"
    return "after the rename" if (trail / str(entries[-1].folder)).exists() else "between the line and the rename"


def main(kills: int) -> None:
    rng, moments = random.Random(1), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        trail, began = Path(folder), time.monotonic()
        assert start(trail).wait() == 0
        usual_seconds = time.monotonic() - began
        for _ in range(kills):
            moments[kill_once(trail, usual_seconds, rng)] += 1
            assert (found := cvaudit.verify(trail)).intact, found.problem
        assert start(trail).wait() == 0
        assert cvaudit.verify(trail).intact and not list(trail.glob(".staged-*"))
    print(f"{kills} kills, and the trail verified after each: {dict(moments)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
