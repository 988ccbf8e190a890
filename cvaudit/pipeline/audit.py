"""What `check`, `run` and `rebuild` return."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from cvaudit.evidence import numbers
from cvaudit.evidence.gate import Finding, Gate
from cvaudit.evidence.performance import MEASURES, Measures, SensitivityResult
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
        columns = ["source", "severity", "id", "code", "column", "count", "message"]
        return pd.DataFrame(found, columns=columns).astype({"count": "Int64"})

    @property
    def performance(self) -> "pd.DataFrame":
        """Numbers, with a row for each set and measure."""
        return _frame(self.results.performance, "set")

    @property
    def sites(self) -> "pd.DataFrame":
        return _frame(self.results.clusters.sites if self.results.clusters else {}, "site")

    @property
    def coefficients(self) -> "pd.DataFrame":
        import pandas as pd

        terms = {term.name: dict(term.coefficient) for term in self.results.model.terms} if self.results.model else {}
        return pd.DataFrame.from_dict(terms, orient="index", columns=["estimate", "low", "high"]).astype(float)

    @property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """The report's tables as printed, by name."""
        import pandas as pd

        paths = sorted((self.folder / "tables").glob("*.csv"))
        return {path.stem.split("-", 2)[2]: pd.read_csv(path, dtype=str, keep_default_na=False) for path in paths}

    def summary(self) -> list[str]:
        results = self.results
        used = {use.name for use in results.model.predictors} if results.model else set()
        limit = 0 if results.provenance.rebuilt else MAX_FINDINGS_SHOWN
        lines = [line for gate in results.gates for line in _gate_lines(gate, used, limit)]
        for name, scores in results.performance.items():
            size = f"{numbers.counted(scores.n, 'row')}, {numbers.counted(scores.events, 'event')}"
            lines.append(f"{results.set_label(name)}: AUC {numbers.estimate(scores.auc)}; {size}")
        if results.clusters and (pooled := results.clusters.pooled.get("auc")):
            lines.append(
                f"By {results.clusters.label}: mean AUC {numbers.estimate(pooled.mean)} in {pooled.sites} sites"
            )
        lines += [_sensitivity_line(name, analysis, results) for name, analysis in results.sensitivity.items()]
        if results.checklists and (readiness := results.readiness):
            lines += [f"Reviewer check: {check.title}" for check in results.review]
            columns = results.checklists.assessments["probast"].columns.values()
            noes = sorted({key for column in columns for key, given in column.items() if given.answer in ("N", "PN")})
            causes = f"; no or probably no to {numbers.listed(noes)}" * bool(noes)
            lines += [f"PROBAST risk of bias: {results.checklists.probast_overall}{causes}", *readiness.problems]
            if readiness.draft:
                questions = numbers.counted(len(readiness.open_questions), "question")
                judgements = numbers.counted(len(readiness.open_judgements), "judgement")
                lines.append(f"Draft: {questions} and {judgements} are open; see {self.folder / 'questions'}")
        return [*lines, f"Written to {self.folder}"]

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


def _gate_lines(gate: Gate, used: set[str], limit: int) -> list[str]:
    """The gravest first; then the study's own columns, and one of each kind before a second of any."""
    seen = Counter[str]()

    def rank(finding: Finding) -> tuple[int, bool, int]:
        seen[finding.code] += 1
        is_unused = bool(used) and finding.column in gate.columns and finding.column not in used
        return ("block", "warn", "note").index(finding.severity), is_unused, seen[finding.code]

    ordered = sorted(gate.findings, key=rank)
    lines = [f"Gate: {gate.verdict} ({gate.source}, {numbers.counted(gate.rows, 'row')})"]
    for finding in ordered[:limit]:
        if finding.waiver:
            lines.append(f"  waived by {finding.waiver.by}: {finding.summary} {finding.waiver_effect or ''}")
        else:
            lines.append(f"  {finding.severity}{f' [{finding.id}]' * (finding.severity == 'block')}: {finding.message}")
    rest = Counter(finding.severity for finding in ordered[limit:])
    nouns = {"block": "blocking finding", "warn": "warning", "note": "note"}
    more = numbers.listed(numbers.counted(number, nouns[severity]) for severity, number in rest.items())
    return lines + [f"  and, in the report: {more}"] * bool(rest and limit)


def _sensitivity_line(name: str, analysis: SensitivityResult, results: Results) -> str:
    if analysis.failure:
        return f"Sensitivity, {name}: failed. {analysis.failure}"
    own = next(
        key for key in (*results.leading_sets, "corrected", *analysis.performance) if key in analysis.performance
    )
    return f"Sensitivity, {name}: AUC {numbers.estimate(analysis.performance[own].auc)}, {own}"


def _frame(sets: Mapping[str, Measures], key: str) -> "pd.DataFrame":
    import pandas as pd

    rows = [{key: name, "measure": m, **dict(getattr(scores, m))} for name, scores in sets.items() for m in MEASURES]
    frame = pd.DataFrame(rows, columns=[key, "measure", "estimate", "low", "high"]).set_index([key, "measure"])
    return frame.astype(float).round(8)  # a solver's last digits would turn the display to exponents
