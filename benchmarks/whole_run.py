"""Study A's primary analysis as a whole process, with HTML and PDF, against scikit-learn's bootstrap loop alone."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml
from modelling import EXAMPLES, in_scikit_learn

from cvaudit.workers import one_thread

REPEATS = 3
REPLICATES = 1000


def ours(folder):
    example = EXAMPLES / "cardio"
    study = yaml.safe_load((example / "study.yaml").read_bytes())
    study = {key: value for key, value in study.items() if key not in ("sensitivity", "subgroups", "answers")}
    study |= {key: str(example / study[key]) for key in ("data", "schema")}
    (folder / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False), encoding="utf-8")
    command = [sys.executable, "-c", "from cvaudit.cli.app import main; main()", "run", "study.yaml"]
    began = time.perf_counter()
    subprocess.run(
        [*command, "--format", "html,pdf", "--bootstrap", str(REPLICATES)],
        cwd=folder,
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return time.perf_counter() - began


def main():
    with tempfile.TemporaryDirectory() as folder:
        seconds = statistics.median(ours(Path(folder)) for _ in range(REPEATS))
    with one_thread():  # its fastest setting
        theirs = in_scikit_learn(REPLICATES) * REPLICATES
    print(f"cvaudit, whole process: {seconds:.1f} s\nscikit-learn, loop alone: {theirs:.1f} s, {theirs / seconds:.1f}x")


if __name__ == "__main__":
    main()
