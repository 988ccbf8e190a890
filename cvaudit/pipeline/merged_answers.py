"""Joins a given answers file to those of a folder, and says what became of each."""

import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from cvaudit.appraisal.answers import load_answers
from cvaudit.errors import CvauditError
from cvaudit.evidence.words import how_many
from cvaudit.pipeline.attempt import Attempt
from cvaudit.pipeline.recorded import Recorded
from cvaudit.report.questions import ANSWERS_FILE, FORM
from cvaudit.study.answers import Answers
from cvaudit.study.begun_from import begun_from
from cvaudit.study.judged import Place, is_judged, verdict_of
from cvaudit.study.merging import Entries, Side, entries_of, merged, places_in, said, tree_of
from cvaudit.study.yaml_file import MAX_CHARACTERS_QUOTED, YamlFile
from cvaudit.trail.entry import Entry
from cvaudit.trail.files import GIVEN_ROLE, kept_input
from cvaudit.trail.integrity import check_entry


@dataclass(frozen=True)
class Joined:
    file: YamlFile
    notices: list[str]


def named_answers(recorded: Recorded) -> Path | None:
    """The file that the study names."""
    study = recorded.kept("study")
    written = study.tree().get("answers")
    return study.path.parent / written if written else None


def replacing(recorded: Recorded, given: YamlFile) -> Joined:
    before = _stored(recorded, recorded.entry)
    after = entries_of(load_answers(given))
    lost = _not_in(after, before)
    notices = [_was("Replaced" if place in after else "Removed", place, before) for place in lost]
    return Joined(given, notices)


def merging(recorded: Recorded, given: YamlFile, prefer: Side | None) -> Joined:
    ours = _stored(recorded, recorded.entry)
    theirs = entries_of(load_answers(given))
    named = set(places_in(given.tree()))
    base = _earlier_version(recorded, given.path)
    if base is None:
        base = _edited_since(recorded, given.path, theirs) or _begun_from(recorded, given)
    else:
        named |= set(base)  # in the same file, to take a key out is to remove its answer
    merge = merged(ours, theirs, base, named)
    if merge.conflicts and prefer is None:
        raise _conflict(recorded, given, merge.conflicts)

    notices = [_was("Changed", place, ours) for place in merge.changed]
    notices += [_was("Removed", place, ours) for place in merge.removed]
    for place in merge.conflicts:
        if prefer is Side.FILE:
            merge.entries[place] = theirs[place]
            notices.append(_was("Replaced", place, ours))
        else:
            notices.append(_was("Left out the file's", place, theirs))
    notices += _left_in_a_later_folder(recorded, merge.entries)
    if merge.entries == theirs:
        return Joined(given, notices)
    summary = f"Merged with the answers of {recorded.entry.folder}: {how_many(merge.added, 'answer')} added."
    text = yaml.safe_dump(tree_of(merge.entries), allow_unicode=True, sort_keys=False)
    return Joined(YamlFile(given.path, text.encode()), [summary, *notices])


def note_given(attempt: Attempt, given: YamlFile, joined: Joined) -> None:
    """A later rebuild can so tell a new version of this file from another author's."""
    attempt.note(locations={GIVEN_ROLE: attempt.relative(given.path)})
    if joined.file is not given:
        attempt.keep(GIVEN_ROLE, given)


def _lineage(recorded: Recorded) -> list[Entry]:
    """The folder's entry, then that of the folder which it was rebuilt from, and so back to the run."""
    by_folder = {entry.folder: entry for entry in recorded.entries}
    lineage = [recorded.entry]
    while lineage[-1].event == "rebuild":
        lineage.append(by_folder[lineage[-1].subject])
    return lineage


def _stored(recorded: Recorded, entry: Entry) -> Entries:
    name = kept_input("answers")
    if name not in entry.outputs:
        return {}
    return entries_of(_stored_file(recorded, entry, name).parse(Answers))


def _stored_file(recorded: Recorded, entry: Entry, name: str) -> YamlFile:
    check_entry(recorded.trail.root, entry, only=(name,))
    return YamlFile.read(recorded.trail.root / str(entry.folder) / name)


def _earlier_version(recorded: Recorded, path: Path) -> Entries | None:
    """For the folder's own file, or the study's: what it last held. Any other may be a new author's, by an old name."""
    path = path.resolve()
    if path == (recorded.folder / ANSWERS_FILE).resolve():
        return _stored(recorded, recorded.entry)
    named = named_answers(recorded)
    if named is None or path != named.resolve():
        return None
    reading = _last_reading(recorded, path)
    return _as_given(recorded, reading) if reading else _stored(recorded, _lineage(recorded)[-1])


def _edited_since(recorded: Recorded, path: Path, entries: Entries) -> Entries:
    """What a file at this path last held, if this is an edit of that file; otherwise nothing.

    An edit still has most of what the file then brought, word for word. Another author's file by the same name has not.
    """
    reading = _last_reading(recorded, path.resolve())
    if reading is None:
        return {}
    earlier = _as_given(recorded, reading)
    brought = _not_in(_begun_from(recorded, _given_file(recorded, reading)), earlier)
    differing = set(_not_in(entries, earlier))
    kept = [place for place in brought if place not in differing]
    return earlier if len(kept) > len(brought) / 2 else {}


def _last_reading(recorded: Recorded, path: Path) -> Entry | None:
    """The latest rebuild that was given a file at this path."""
    for entry in _lineage(recorded)[:-1]:
        location = entry.locations.get(GIVEN_ROLE)
        if location and (recorded.trail.root / location).resolve() == path:
            return entry
    return None


def _as_given(recorded: Recorded, reading: Entry) -> Entries:
    return entries_of(_given_file(recorded, reading).parse(Answers))


def _given_file(recorded: Recorded, reading: Entry) -> YamlFile:
    was_merged = kept_input(GIVEN_ROLE) in reading.outputs
    return _stored_file(recorded, reading, kept_input(GIVEN_ROLE if was_merged else "answers"))


def _begun_from(recorded: Recorded, given: YamlFile) -> Entries:
    if digits := begun_from(given.content):
        for entry in _lineage(recorded):
            if entry.outputs.get(kept_input("answers"), "").startswith(digits):
                return _stored(recorded, entry)
    return {}


def _left_in_a_later_folder(recorded: Recorded, entries: Entries) -> list[str]:
    """Two authors' files may each be given to the same folder, and the second report then lacks the first's answers."""
    later = [entry for entry in recorded.entries if entry.event == "rebuild" and entry.subject == recorded.entry.folder]
    if not later or not (recorded.trail.root / str(later[-1].folder) / kept_input("answers")).is_file():
        return []
    lacking = _not_in(entries, _stored(recorded, later[-1]))
    if not lacking:
        return []
    return [
        f"{later[-1].folder} holds answers that this report does not: {_keys(lacking)}. "
        "To merge with those, name that folder instead."
    ]


def _not_in(entries: Entries, others: Entries) -> list[Place]:
    return [place for place, value in others.items() if said(place, value) != said(place, entries.get(place))]


def _keys(places: list[Place]) -> str:
    return ", ".join(".".join(place) for place in places)


def _was(verb: str, place: Place, entries: Entries) -> str:
    return f"{verb} {_keys([place])}, which was '{_quoted(place, entries[place])}'."


def _quoted(place: Place, value: Any) -> str:
    if is_judged(place):
        parts = [verdict_of(value), value.get("assessor"), value.get("reason")]
        value = "; ".join(part for part in parts if part)
    elif isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    return textwrap.shorten(str(value), MAX_CHARACTERS_QUOTED, placeholder="…")


def _conflict(recorded: Recorded, given: YamlFile, places: list[Place]) -> CvauditError:
    """It quotes no answer, since the ledger records it."""
    cause = f"It would replace other answers in {recorded.entry.folder}, which would be lost: {_keys(places)}."
    remedy = (
        f"Open the file in {recorded.folder / FORM}, choose between them, and save. "
        "Or add '--prefer file' or '--prefer folder' to settle them all, or '--replace' to use this file alone."
    )
    return CvauditError(str(given.path), cause, remedy)
