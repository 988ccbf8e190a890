"""Gate a clinical extract, develop and validate a risk model, and report it with its evidence.

Each name is imported on first use, so that a command loads only the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "errors": ("CvauditError",),
    "extract.sources": ("DatabaseTable",),
    "model.estimator": ("RiskClassifier",),
    "pipeline.audit": ("Audit",),
    "pipeline.checking": ("check",),
    "pipeline.comparing": ("diff", "reproduce"),
    "pipeline.drafting": ("export_suite", "init"),
    "pipeline.examples": ("demo",),
    "pipeline.governing": ("log", "sign", "verify", "waive"),
    "pipeline.planning": ("sample_size",),
    "pipeline.prediction": ("predict",),
    "pipeline.releasing": ("release", "summary"),
    "pipeline.running": ("run",),
    "pipeline.submission": ("fill_form", "rebuild", "status"),
}

if TYPE_CHECKING:
    from cvaudit.errors import CvauditError
    from cvaudit.extract.sources import DatabaseTable
    from cvaudit.model.estimator import RiskClassifier
    from cvaudit.pipeline.audit import Audit
    from cvaudit.pipeline.checking import check
    from cvaudit.pipeline.comparing import diff, reproduce
    from cvaudit.pipeline.drafting import export_suite, init
    from cvaudit.pipeline.examples import demo
    from cvaudit.pipeline.governing import log, sign, verify, waive
    from cvaudit.pipeline.planning import sample_size
    from cvaudit.pipeline.prediction import predict
    from cvaudit.pipeline.releasing import release, summary
    from cvaudit.pipeline.running import run
    from cvaudit.pipeline.submission import fill_form, rebuild, status

__all__ = [
    "Audit",
    "CvauditError",
    "DatabaseTable",
    "RiskClassifier",
    "check",
    "demo",
    "diff",
    "export_suite",
    "fill_form",
    "init",
    "log",
    "predict",
    "rebuild",
    "release",
    "reproduce",
    "run",
    "sample_size",
    "sign",
    "status",
    "summary",
    "verify",
    "waive",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"cvaudit.{module}"), name)
    raise AttributeError(f"module 'cvaudit' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
