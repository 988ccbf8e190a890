import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/scheduled-gate.md"


def test_the_documented_job_keeps_its_baseline_when_a_unit_changes(tmp_path):
    script = re.search(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "schema.yaml").write_text("outcome: y\ncolumns: {y: {type: binary}, lab: {type: number}}", "utf-8")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for factor, status in ((1, 0), (88, 1)):
        rows = "".join(f"{row % 2},{factor * (50 + row)}\n" for row in range(40))
        (tmp_path / "extract.csv").write_text(f"y,lab\n{rows}", "utf-8")
        job = subprocess.run([sys.executable, "-c", script, "extract.csv"], cwd=tmp_path, env=environment)
        assert job.returncode == status
        assert (tmp_path / "last-accepted.txt").read_text("utf-8").endswith("0001-check")
