"""A small synthetic study that the tests vary."""

import base64
import io
import os
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pypdf import PdfReader

SCHEMA = {
    "id": "id",
    "outcome": "died",
    "columns": {
        "admitted": {"type": "date", "label": "Admission"},
        "age": {"type": "number", "label": "Age", "unit": "years", "min": 18, "max": 110},
        "sex": {"type": "category", "label": "Sex", "levels": ["Female", "Male"]},
        "site": {"type": "category", "label": "Site", "levels": ["North", "South", "East", "West"]},
        "smoker": {"type": "binary", "label": "Smoker"},
        "urea": {"type": "number", "label": "Urea", "unit": "mmol/L", "min": 0},
        "score": {"type": "number", "label": "Published risk", "min": 0, "max": 1},
        "days": {"type": "number", "label": "Stay", "unit": "days", "min": 0},
        "exit": {"type": "category", "levels": ["home", "transfer", "still in"]},
        "died": {"type": "binary", "label": "Death"},
    },
}
STUDY = {
    "title": "A synthetic study",
    "synthetic": True,
    "data": "extract.csv",
    "schema": "schema.yaml",
    "predictors": {"age": {"expect": "higher"}, "sex": {}, "smoker": {}, "urea": {"transform": "log1p"}},
    "validation": {"bootstrap": 20},
    "thresholds": [0.2, 0.4],
}
EVERYTHING = {
    "predictors": {"age": {"spline": 4}, "sex": {}, "smoker": {}, "urea": {"transform": "log1p", "spline": 3}},
    "interactions": [["age", "smoker"]],
    "eligibility": ["age >= 25"],
    "missing": {"method": "median", "indicators": True},
    "model": {"kind": "ridge", "folds": 3},
    "validation": {
        "bootstrap": 20,
        "cohorts": {"later": {"kind": "temporal", "where": "admitted >= 2021-09-01"}},
        "clusters": "site",
        "recalibrate": ["intercept", "slope"],
    },
    "subgroups": ["sex"],
    "incidence": {"time": "days", "event": "exit", "censored": "still in"},
    "sensitivity": {
        "Imputed": {"missing": {"method": "mice", "imputations": 2}, "model": {"kind": "logistic"}, "bootstrap": 3},
        "Weighted": {"model": {"kind": "ridge", "C": 1, "class_weight": "balanced"}},
        "Published": {"model": {"kind": "given", "risk": "score"}},
    },
}


def cohort(rows=900, seed=1):
    rng = np.random.default_rng(seed)
    age, urea, smoker = rng.uniform(20, 90, rows).round(), rng.lognormal(2, 0.5, rows).round(1), rng.random(rows) < 0.3
    risk = 1 / (1 + np.exp(6.3 - 0.045 * age - 1.1 * np.log1p(urea) - 0.6 * smoker))
    return pd.DataFrame(
        {
            "id": [f"P{number:05d}" for number in range(rows)],
            "admitted": (pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 365, rows), "D")).astype(str),
            "age": age,
            "sex": rng.choice(["Female", "Male"], rows),
            "site": rng.choice(["North", "South", "East", "West"], rows),
            "smoker": smoker.astype(int),
            "urea": np.where(rng.random(rows) < 0.25, np.nan, urea),
            "score": risk.round(3),
            "days": rng.integers(1, 30, rows),
            "exit": rng.choice(["home", "transfer", "still in"], rows),
            "died": (rng.random(rows) < risk).astype(int),
        }
    )


def write_yaml(path, content):
    path.write_text(yaml.safe_dump(content, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return path


def write_study(folder, data=None, columns=None, **changes):
    """`changes` replace the study's keys, and None removes one; `columns` replace the schema's."""
    folder.mkdir(parents=True, exist_ok=True)
    (cohort() if data is None else data).to_csv(folder / "extract.csv", index=False)
    write_yaml(folder / "schema.yaml", SCHEMA | {"columns": SCHEMA["columns"] | (columns or {})})
    return write_yaml(
        folder / "study.yaml", {key: value for key, value in (STUDY | changes).items() if value is not None}
    )


def write_key(path, passphrase=None):
    key = Ed25519PrivateKey.generate()
    lock = serialization.BestAvailableEncryption(passphrase.encode()) if passphrase else serialization.NoEncryption()
    path.write_bytes(key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, lock))
    public = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    path.with_suffix(".pub").write_bytes(public + b" a comment\n")
    return path


def command(*arguments, cwd=None, prelude="", env=None):
    """The real command in its own process. `prelude` is Python to run first."""
    program = f"{prelude}\nfrom cvaudit.cli.app import main\nmain()"
    environment = {key: value for key, value in os.environ.items() if key != "CVAUDIT_DEBUG"}
    done = subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
        cwd=cwd,
        env=environment | {"PYTHONIOENCODING": "utf-8"} | (env or {}),
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def pdf_pages(content):
    return [page.extract_text() for page in PdfReader(io.BytesIO(content)).pages]


def unpacked(path):
    """A file's text, with whatever Word, PDF or base64 has packed away."""
    content = path.read_bytes()
    if path.suffix == ".pdf":
        return "".join(pdf_pages(content))
    if path.suffix == ".docx":
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    content += b"".join(map(base64.b64decode, re.findall(rb"base64,([A-Za-z0-9+/=]+)", content)))
    return content.decode("utf-8", "replace")


def shareable_text(folder):
    return "".join(unpacked(path) for path in folder.rglob("*") if path.is_file() and "restricted" not in path.parts)
