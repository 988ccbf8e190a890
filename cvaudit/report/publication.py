"""The files made from one set of results."""

from dataclasses import dataclass, field

from cvaudit.evidence.results import Results


@dataclass
class Publication:
    results: Results  # with the checklists' pages, once the PDF is laid out
    formats: set[str]  # those that could be written
    files: dict[str, bytes] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
