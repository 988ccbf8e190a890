"""Writes an outline as a commented schema and study."""

import json
import re
from typing import Any

from cvaudit.draft.outline import Outline
from cvaudit.draft.proposal import Proposal

_BARE = re.compile(r"-?[\w%°/][\w .%°/+()-]*(?<! )")


def _flow(value: Any) -> str:
    """One line of YAML. cvaudit reads every scalar as text, so `no` and `007` need no quotes."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, bool | int | float):
        return "true" if value is True else f"{value:.15g}"
    if _BARE.fullmatch(value) and value[0] != "%":
        return str(value)
    return "".join(
        each if each.isprintable() else f"\\U{ord(each):08x}" for each in json.dumps(value, ensure_ascii=False)
    )


def _comment(text: str) -> str:
    return "# " + "".join(each if each.isprintable() else " " for each in text)


def _column(proposal: Proposal) -> str:
    if not proposal.settings:
        return "  " + _comment(f"{proposal.name}: not declared, so never analysed ({proposal.left_out})")
    settings = {"type": proposal.type}
    if proposal.label and proposal.label != proposal.name:
        settings["label"] = proposal.label[:120].strip()
    if proposal.name != proposal.header:
        settings |= {"header": proposal.header, "position": proposal.position}  # type: ignore[dict-item]
    written = settings | {key: value for key, value in proposal.settings.items() if value is not False}
    if (levels := proposal.settings.get("levels")) and not any(levels.values()):
        written["levels"] = list(levels)
    remarks = [f"  {_comment('; '.join(proposal.remarks))}"] if proposal.remarks else []
    return "".join([f"  {_flow(proposal.name)}: {_flow(written)}", *remarks])


def schema_text(outline: Outline) -> str:
    lines = [
        _comment(f"Drafted from {outline.source}. It is all a proposal: check it with the data's owner."),
        "# Add a 'label', a 'unit' and a possible 'min' and 'max' to each measurement. A category's first level is its",
        "# reference. Values that few rows share were not copied.",
    ]
    keys = ("id", "patient", "outcome", "site", "period")
    lines += [f"{key}: {_flow(outline.roles[key].name)}" for key in keys if key in outline.roles]
    if file := outline.file.model_dump(exclude_defaults=True):
        lines.append(f"file: {_flow(file)}")
    lines += [
        "columns:",
        *(_column(each) for each in outline.proposals if each.settings or each not in outline.roles.values()),
    ]
    if outline.rules:
        lines.append("rules:  # these dates come in this order in nearly every row")
        lines += [f"  {_flow(name)}: {_flow(condition)}" for name, condition in outline.rules.items()]
    return "\n".join(lines) + "\n"


def study_text(outline: Outline, data: str | dict[str, str] | None) -> str:
    outcome = outline.roles["outcome"]
    lines = [
        "# A draft. Choose the predictors from clinical knowledge, before you look at any result.",
        f"title: {_flow(f'Prediction of {outcome.label or outcome.name}'[:300])}",
        f"data: {_flow(data)}" if data else "# No 'data': pass the DataFrame when you run the study.",
        "schema: schema.yaml",
        "seed: 1",
        "predictors:  # keep only what is known at the moment of prediction",
    ]
    for proposal in outline.proposals:
        if proposal is not outcome:
            line = f"- {_flow(proposal.name)}"
            lines.append(f"  {_comment(f'{line}  # {proposal.left_out}') if proposal.left_out else line}")
    lines += [
        "implausible: missing  # or keep: what the model does with values outside a column's range",
        "missing: {method: median}  # or mice, or complete-case",
        "model: {kind: ridge, C: 1}  # a light penalty, so that separation cannot stop the fit; remove C to tune it",
        "validation: {bootstrap: 1000}",
    ]
    return "\n".join(lines) + "\n"
