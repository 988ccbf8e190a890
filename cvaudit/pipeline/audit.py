"""What `check`, `run` and `rebuild` return."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from cvaudit.evidence import numbers
from cvaudit.evidence.gate import Gate
from cvaudit.evidence.performance import MEASURES
from cvaudit.evidence.results import Results

if TYPE_CHECKING:
    import pandas as pd

MAX_FINDINGS_SHOWN = 12


@dataclass(frozen=True, repr=False)
class Audit:
    """A numbered folder and its results. In a notebook it shows its summary and performance."""

    folder: Path
    results: Results
    notices: tuple[str, ...] = ()  # such as a file that this machine could not write, and why

    @classmethod
    def open(cls, folder: Path | str) -> "Audit":
        return cls(Path(folder), Results.read(folder))

    @property
    def findings(self) -> "pd.DataFrame":
        import pandas as pd

        found = [{"source": gate.source, **dict(finding)} for gate in self.results.gates for finding in gate.findings]
        return pd.DataFrame(found, columns=["source", "severity", "id", "column", "count", "message"])

    @property
    def performance(self) -> "pd.DataFrame":
        """Unrounded, with a row for each set and measure."""
        import pandas as pd

        sets = self.results.performance.items()
        rows = [{"set": name, "measure": m, **dict(getattr(scores, m))} for name, scores in sets for m in MEASURES]
        return pd.DataFrame(rows, columns=["set", "measure", "estimate", "low", "high"]).set_index(["set", "measure"])

    @property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """The report's tables as printed, by name."""
        import pandas as pd

        paths = sorted((self.folder / "tables").glob("*.csv"))
        return {path.stem.split("-", 2)[2]: pd.read_csv(path, dtype=str, keep_default_na=False) for path in paths}

    def summary(self) -> list[str]:
        results = self.results
        lines = [line for gate in results.gates for line in self._gate_lines(gate)]
        for name, scores in results.performance.items():
            size = f"{numbers.counted(scores.n, 'row')}, {numbers.counted(scores.events, 'event')}"
            lines.append(f"{results.set_label(name)}: AUC {numbers.estimate(scores.auc)}; {size}")
        lines += [f"Failed: {name}. {done.failure}" for name, done in results.sensitivity.items() if done.failure]
        if results.checklists and (readiness := results.readiness):
            lines += [f"Reviewer check: {check.title}" for check in results.review]
            lines.append(f"PROBAST risk of bias: {results.checklists.probast_overall}")
            lines += readiness.problems
            if readiness.draft:
                questions = numbers.counted(len(readiness.open_questions), "question")
                judgements = numbers.counted(len(readiness.open_judgements), "judgement")
                lines.append(f"Draft: {questions} and {judgements} are open; see {self.folder / 'questions'}")
        return [*lines, f"Written to {self.folder}"]

    @staticmethod
    def _gate_lines(gate: Gate) -> list[str]:
        ordered = [
            finding for level in ("block", "warn", "note") for finding in gate.findings if finding.severity == level
        ]
        lines = [f"Gate: {gate.verdict} ({gate.source}, {numbers.counted(gate.rows, 'row')})"]
        for finding in ordered[:MAX_FINDINGS_SHOWN]:
            label = (
                f"block [{finding.id}]"
                if finding.severity == "block"
                else "waived"
                if finding.waiver
                else finding.severity
            )
            lines.append(f"  {label}: {finding.message}")
        return lines + [f"  and {len(ordered) - MAX_FINDINGS_SHOWN} more in the report"] * (
            len(ordered) > MAX_FINDINGS_SHOWN
        )

    def __repr__(self) -> str:
        return "\n".join(self.summary())

    def _repr_html_(self) -> str:
        import pandas as pd

        sets = self.results.performance
        cells = {
            self.results.set_label(name): [numbers.estimate(getattr(sets[name], m)) for m in MEASURES] for name in sets
        }
        table = pd.DataFrame(cells, index=list(MEASURES.values())).to_html() if sets else ""
        lines = "".join(f"<li>{escape(line)}</li>" for line in (*self.summary(), *self.notices))
        title, conclusion = escape(self.results.title), escape(self.results.conclusion or "")
        return f"<h3>{title}</h3><p>{conclusion}</p>{table}<ul>{lines}</ul>"
