"""Writes an outline as a commented schema and study."""

import textwrap
from typing import Any

from cvaudit.draft.outline import Outline
from cvaudit.draft.proposal import Proposal
from cvaudit.draft.tolerances import UNREADABLE_IN_UNREAD_ROWS
from cvaudit.evidence.words import listed
from cvaudit.extract.cells import NonDataRow
from cvaudit.study.yaml_writer import PARAGRAPH_WIDTH, YamlWriter

SCHEMA_FILE = "schema.yaml"
STUDY_FILE = "study.yaml"

LONGEST_LABEL = 120  # characters; a dictionary's label can be a whole paragraph
LONGEST_TITLE = 300  # well within what a study file allows

_FOR_UNREAD_ROWS = "for the rows that the draft did not read: check the whole extract, then remove this"


def schema_text(outline: Outline) -> str:
    writer = YamlWriter()
    writer.comment(f"Drafted from {outline.source}. It is all a proposal: check it with the data's owner.")
    writer.comment(
        "Add a 'label', a 'unit' and a possible 'min' and 'max' to each measurement. A category's first level is its"
    )
    writer.comment("reference. Values that few rows share were not copied.")
    for key, proposal in outline.roles.items():
        writer.entry([key], proposal.name)
    _write_tolerances(writer, outline)
    if file := outline.file.model_dump(exclude_defaults=True):
        writer.entry(["file"], file)

    writer.block(["columns"])
    for proposal in outline.proposals:
        if proposal.is_declared:
            remarks = "; ".join(remark.text for remark in proposal.remarks)
            writer.entry(["columns", proposal.name], _column_settings(proposal), beside=remarks)
        elif proposal not in outline.roles.values():
            writer.comment(f"{proposal.name}: not declared, so never analysed ({proposal.left_out})", depth=1)

    if outline.rules:
        writer.block(["rules"], beside="these dates come in this order in nearly every row")
        for name, condition in outline.rules.items():
            writer.entry(["rules", name], condition)
    return writer.text()


def _write_tolerances(writer: YamlWriter, outline: Outline) -> None:
    """What the draft needs to run. The gate still warns of each fault, and lists its rows."""
    identifiers = outline.identifiers
    is_whole = outline.table.complete
    if identifiers.faults:
        writer.entry(
            ["faulty_ids"], "warn", beside=f"{listed(identifiers.faults)}: see the query list, then remove this"
        )
    elif not is_whole and (identifiers.id or identifiers.patient):
        writer.entry(["faulty_ids"], "warn", beside=_FOR_UNREAD_ROWS)
    if outline.table.non_data_rows.keys() - {NonDataRow.RAGGED, NonDataRow.SUMMARY}:
        writer.entry(["stray_rows"], "warn", beside="some rows hold totals, notes or the like: see the query list")
    elif not is_whole:
        writer.entry(["stray_rows"], "warn", beside=_FOR_UNREAD_ROWS)
    if identifiers.unknowns:
        writer.entry(["missing"], sorted(set(identifiers.unknowns)), beside="written in place of an id")
    if not is_whole:
        writer.entry(["gate"], {"max_unreadable": UNREADABLE_IN_UNREAD_ROWS}, beside=_FOR_UNREAD_ROWS)


def _column_settings(proposal: Proposal) -> dict[str, Any]:
    """In the order in which they are written, and in their shortest form."""
    settings: dict[str, Any] = {"type": proposal.type}
    if proposal.label and proposal.label != proposal.name:
        settings["label"] = proposal.label[:LONGEST_LABEL].strip()
    if proposal.name != proposal.header:
        settings["header"] = proposal.header
        settings["position"] = proposal.position
    for key, value in proposal.settings.items():
        if value is not False:  # which is the default
            settings[key] = value
    levels = proposal.settings.get("levels")
    if levels and not any(levels.values()):
        settings["levels"] = list(levels)
    return settings


def study_text(outline: Outline, data: str | dict[str, str] | None) -> str:
    """`data` is the value of the study's key of that name."""
    event = outline.target.event
    title = f"Prediction of {event.label or event.name}"
    writer = YamlWriter()
    writer.comment("A draft. Choose the predictors from clinical knowledge, before you look at any result.")
    writer.entry(["title"], title[:LONGEST_TITLE])
    if data:
        writer.entry(["data"], data)
    else:
        writer.comment("No 'data': pass the DataFrame when you run the study.")
    writer.entry(["schema"], SCHEMA_FILE)
    writer.entry(["seed"], 1)
    if follow_up := outline.target.follow_up:
        writer.entry(["horizon"], outline.target.horizon, beside=f"risk is predicted at this value of {follow_up.name}")

    if outline.wrong_shape:
        for line in textwrap.wrap(outline.wrong_shape.warning, PARAGRAPH_WIDTH):
            writer.comment(line)
    writer.block(["predictors"], beside="keep only what is known at the moment of prediction")
    for proposal in outline.candidates:
        if proposal.left_out:
            writer.item(proposal.name, beside=str(proposal.left_out), commented_out=True)
        else:
            writer.item(proposal.name)

    writer.entry(["implausible"], "missing", beside="or keep: what the model does with implausible values")
    analysis = outline.analysis
    for key, choice in (("missing", analysis.missing), ("model", analysis.model), ("validation", analysis.validation)):
        writer.entry([key], choice.settings, above=choice.reason)
    return writer.text()
