"""Commands for governance."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import cvaudit
from cvaudit.cli.options import Folder, Formats, Jobs
from cvaudit.cli.terminal import ExitStatus, say, with_passphrase
from cvaudit.cli.trail_lines import difference_lines, entry_line
from cvaudit.errors import CvauditError

commands = Typer()
command = commands.command(rich_help_panel="Trail")


@command
def log(trail: Annotated[Path, Argument(metavar="DIR", help="The trail.")] = Path("audit")) -> None:
    """Show a trail's history."""
    entries = cvaudit.log(trail)
    say(entry_line(entry) for entry in entries)
    if entries:
        say([f"Digest: {entries[-1].hash}"])


@command
def diff(first: Folder, second: Folder) -> None:
    """Compare two runs: plan, inputs, software and results."""
    say(difference_lines(cvaudit.diff(first, second)))


@command
def waive(
    folder: Folder,
    finding: Annotated[str, Argument(help="Its id, such as implausible:Age or unapproved:Age.")],
    by: Annotated[str, Option(help="Who accepts it.")],
    reason: Annotated[str, Option(help="Why. It is printed in reports, so name no patient.")],
    cohort: Annotated[str | None, Option(help="The validation cohort whose extract has the finding.")] = None,
) -> None:
    """Accept one blocking finding, or one use outside the ethics approval, for that extract and schema alone."""
    entry = cvaudit.waive(folder, finding, by=by, reason=reason, cohort=cohort)
    if effects := _waiver_effects(folder, finding):
        say([*effects, f"Recorded as ledger line {entry.line}. Check or run again for it to take effect."])
    else:
        say([f"Recorded as ledger line {entry.line}. This use no longer stops 'sign' or 'release'."])
        say(["Run 'cvaudit rebuild' for a report that says so."])


@command
def sign(
    folder: Folder,
    by: Annotated[str, Option(help="Who approves.")],
    role: Annotated[str, Option(help="In what role.")],
    key: Annotated[Path, Option(help="Their Ed25519 private key, in OpenSSH format.")],
) -> None:
    """Record a named role's approval of a run."""
    entry = with_passphrase(lambda passphrase: cvaudit.sign(folder, by=by, role=role, key=key, passphrase=passphrase))
    say([f"Recorded as ledger line {entry.line}. Keep this digest elsewhere: {entry.hash}"])


@command
def verify(
    folder: Annotated[Path, Argument(metavar="DIR", help="A trail or a release pack.")],
    trust: Annotated[list[Path] | None, Option(help="A file of public keys to trust. May be repeated.")] = None,
    digest: Annotated[str | None, Option(help="A digest that was kept elsewhere.")] = None,
) -> None:
    """Check a trail or a pack, without patient data. Exits with 1 if it fails."""
    found = cvaudit.verify(folder, trust=trust or (), digest=digest)
    if not found.intact:
        say([f"NOT verified. {found.problem}"])
        raise Exit(ExitStatus.REFUSED)
    say(["Verified.", *found.statements, f"Digest: {found.digest}"])


@command
def reproduce(
    folder: Folder,
    data: Annotated[Path | None, Option(help="Where the extract or cohort file lies now, if it has moved.")] = None,
    cohort: Annotated[list[str] | None, Option(help="NAME=FILE, for a validation extract that has moved.")] = None,
    jobs: Jobs = None,
) -> None:
    """Compute a run or a build again and compare every number. Exits with 1 if it differs."""
    found = cvaudit.reproduce(folder, data=data, cohorts=_files_by_cohort(cohort or []), jobs=jobs)
    say(["Reproduced." if found.same else "NOT reproduced."])
    say(difference_lines(found))
    if not found.same:
        raise Exit(ExitStatus.REFUSED)


@command
def summary(folder: Folder, to: Annotated[Path, Option(help="The new .pdf, .html or .docx file.")]) -> None:
    """Write a run's governance summary for a committee."""
    say([f"Written to {cvaudit.summary(folder, to)}"])


@command
def release(
    folder: Folder,
    to: Annotated[Path, Option(help="The new folder to write.")],
    threshold: Annotated[int, Option(help="Counts of 1 to this many people are hidden.")] = 10,
    round_to: Annotated[int, Option(help="Also round the counts that are shown to a multiple of this.")] = 1,
    accept_text: Annotated[
        list[str] | None, Option(help="Typed words whose number only happens to equal a hidden count. Repeatable.")
    ] = None,
    ignore_pack: Annotated[
        list[int] | None,
        Option(help="The ledger line of an earlier pack that no reader of this one can have. Repeatable."),
    ] = None,
    allow_counts_only: Annotated[
        bool, Option("--allow-counts-only", help="Make a pack even if no result of the model can safely be in it.")
    ] = False,
    formats: Formats = "html,pdf,docx",
    key: Annotated[Path | None, Option(help="An Ed25519 private key to sign the pack with.")] = None,
    by: Annotated[str, Option(help="Who releases it, and signs it if there is a key.")] = "",
    role: Annotated[str, Option(help="In what role.")] = "",
) -> None:
    """Make the disclosure-controlled pack that may leave the institution."""
    pack = with_passphrase(
        lambda passphrase: cvaudit.release(
            folder,
            to,
            threshold=threshold,
            round_to=round_to,
            accept_text=accept_text or (),
            ignore_pack=ignore_pack or (),
            allow_counts_only=allow_counts_only,
            formats=formats,
            by=by,
            role=role,
            key=key,
            passphrase=passphrase,
        )
    )
    say(pack.notices, error=True)
    say([f"Written to {pack.folder}", f"Digest: {pack.digest}"])
    if not key:
        say(["The pack is unsigned. Send its digest by another route, or release it again with --key."])


def _waiver_effects(folder: Path, finding: str) -> list[str]:
    """What will happen to the cells that the finding concerns. Empty for a use outside the approval."""
    effects = []
    for gate in cvaudit.Audit.open(folder).results.gates:
        for found in gate.findings:
            if found.id == finding and found.waiver_effect and found.waiver_effect not in effects:
                effects.append(found.waiver_effect)
    return effects


def _files_by_cohort(pairs: list[str]) -> dict[str, str]:
    files = {}
    for pair in pairs:
        name, equals_sign, file = pair.partition("=")
        if not equals_sign:
            raise CvauditError("--cohort", "The value has no '='.", "Write NAME=FILE.")
        if name in files:
            raise CvauditError("--cohort", f"'{name}' is given twice.", "Keep one.")
        files[name] = file
    return files
