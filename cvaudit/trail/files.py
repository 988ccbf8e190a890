"""The names and files of a trail's folders and of a release pack."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

NUMBERED = re.compile(r"(?P<number>\d{4,})-[a-z]+")  # such as 0001-run

RESULTS = "results.json"
INPUTS = "inputs"  # copies of the user's study, schema, cohort files, answers and given models
GIVEN_ROLE = "given_answers"  # the file as it came, where the folder's answers are a merge
RESTRICTED = "restricted"  # the only place for a patient's value
COHORT_CSV = "cohort.csv"  # what a build leaves there


def kept_input(role: str) -> str:
    """Where a numbered folder keeps its copy of the study, schema, answers or a cohort file."""
    kind, _, name = role.partition(":")
    if name:  # a validation cohort's, which may hold characters that a file's name cannot
        role = f"{kind}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return f"{INPUTS}/{role}.yaml"


def files_in(folder: Path) -> dict[str, Path]:
    """By their path inside the folder, spelt alike on every system. A link counts as a file."""
    files = {}
    for path in sorted(folder.rglob("*")):
        if path.is_symlink() or not path.is_dir():
            files[path.relative_to(folder).as_posix()] = path
    return files


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def keep_line_ends(folder: Path) -> None:
    """Git on Windows would otherwise rewrite the line ends of the folder's files, and so change every hash."""
    (folder / ".gitattributes").write_bytes(b"* -text\n")
