"""`cvaudit release`: the pack that may leave the institution."""

import errno
import secrets
import shlex
import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cvaudit.appraisal.appraise import appraise
from cvaudit.appraisal.unapproved_use import with_unapproved_uses
from cvaudit.digests import file_digest
from cvaudit.disclosure.policy import Policy
from cvaudit.disclosure.protection import protection
from cvaudit.disclosure.typed_text import masked_waivers, needless_phrases, refuse_typed_counts
from cvaudit.disclosure.withholding import has_counts_only
from cvaudit.errors import CvauditError
from cvaudit.evidence.results import Results
from cvaudit.pipeline.answer_files import kept_answers
from cvaudit.pipeline.formats import FORMATS, chosen_formats
from cvaudit.pipeline.publishing import published
from cvaudit.pipeline.recorded import Recorded
from cvaudit.pipeline.released_packs import released_packs, releases_in
from cvaudit.pipeline.software import software_versions
from cvaudit.report.governance import governance_summary
from cvaudit.report.page import fill
from cvaudit.trail import chain, pack
from cvaudit.trail.duties import Act, Duty
from cvaudit.trail.entry import Entry
from cvaudit.trail.files import write_files
from cvaudit.trail.history import approvals
from cvaudit.trail.signatures import Signer


@dataclass(frozen=True)
class Pack:
    folder: Path
    digest: str  # of its manifest; a recipient can give this to `verify`
    notices: tuple[str, ...]


def release(
    folder: Path | str,
    to: Path | str,
    *,
    threshold: int = 10,
    round_to: int = 1,
    accept_text: Collection[str] | str = (),
    ignore_pack: Collection[int] | int = (),
    allow_counts_only: bool = False,
    formats: Collection[str] | str = FORMATS,
    by: str = "",
    role: str = "",
    key: Path | str | None = None,
    passphrase: str | None = None,
) -> Pack:
    """Make the pack that may leave the institution, with counts from 1 to `threshold` hidden. `key` signs it.

    `round_to` rounds the other counts. `accept_text` are phrases whose numbers only happen to equal hidden counts.
    It is made safe beside the trail's earlier packs, except those whose ledger lines are in `ignore_pack`.
    Parts of the model are withheld where need be. `allow_counts_only` lets that go so far that no result of it is left.
    """
    formats = chosen_formats(formats)
    recorded = Recorded.open_report(folder)
    recorded.require_approval()
    signer = Signer.load(by, role, key, passphrase) if key else None
    target = _new_folder(to, recorded.trail.root)

    results = recorded.with_history()
    answers = kept_answers(recorded)
    accepted = [accept_text] if isinstance(accept_text, str) else list(accept_text)
    ignored = [ignore_pack] if isinstance(ignore_pack, int) else sorted(set(ignore_pack))
    earlier = released_packs(recorded, ignored, threshold)
    safe, screen, hidden, hints = protection(results, threshold, round_to, accepted, earlier.packs, allow_counts_only)
    refuse_typed_counts(results, answers.model_dump(), screen)
    uses = tuple(screen.with_masked_waiver(use) for use in recorded.unapproved_uses)
    shown = with_unapproved_uses(appraise(results, answers, safe), uses)
    publication = published(shown, formats)
    files = publication.files | _summary(shown, recorded, publication.formats, by, signer)
    files["README.txt"] = fill("pack.txt.j2", title=shown.title, files=files, is_signed=bool(signer)).encode()

    command = f"release {recorded.entry.folder} --to {target.name} --threshold {threshold}"
    if round_to != 1:
        command += f" --round-to {round_to}"
    for phrase in accepted:
        command += f" --accept-text {shlex.quote(phrase)}"
    for line in ignored:
        command += f" --ignore-pack {line}"
    if allow_counts_only:
        command += " --allow-counts-only"
    entry = Entry(
        event="release",
        command=command,
        versions=software_versions(),
        subject=recorded.entry.folder,
        released_by=by.strip() or None,
        threshold=Policy.asked_for(threshold, round_to).threshold,
        hidden=hidden,
    )
    digest = _write_pack(target, shown.title, files, recorded, signer, entry)
    notices = [*publication.notices, *earlier.notices, *masked_waivers(results, recorded.unapproved_uses, screen)]
    notices += needless_phrases(results, answers.model_dump(), screen)
    notices += hints
    if allow_counts_only and not has_counts_only(safe):
        notices.append("No effect: --allow-counts-only, because this pack has results of the model.")
    if role and not key:
        notices.append("No effect: --role, because a pack is signed only with --key.")
    if shown.readiness and shown.readiness.draft:
        notices.append("The report in this pack is still a draft.")
    return Pack(Path(to), digest, tuple(notices))


def _summary(
    shown: Results, recorded: Recorded, formats: Collection[str], by: str, signer: Signer | None
) -> dict[str, bytes]:
    releasing = Act(Duty.RELEASED, by.strip() or None, chain.account())
    return governance_summary(
        shown,
        recorded.waiver_effects,
        recorded.entry,
        recorded.entries,
        formats,
        releasing,
        signer,
        approval_stated_in=recorded.approval_stated_in,
    )


def _new_folder(to: Path | str, trail_root: Path) -> Path:
    """The pack's folder, which may exist already only if it is empty."""
    target = Path(to).resolve()
    is_empty_folder = target.is_dir() and not any(target.iterdir())
    if target.exists() and not is_empty_folder:
        raise _taken(to)
    if target.is_relative_to(trail_root.resolve()):
        raise CvauditError(str(to), "A pack cannot lie inside the trail.", "Name a folder outside it.")
    return target


def _write_pack(
    target: Path, title: str, files: dict[str, bytes], recorded: Recorded, signer: Signer | None, entry: Entry
) -> str:
    """Returns the manifest's digest. The pack appears only once it is whole, and together with its ledger line."""
    run = recorded.entry
    manifest = pack.Manifest(
        run=str(run.folder),
        run_digest=run.hash,
        ledger_head=chain.head(recorded.entries),
        approvals=approvals(run, recorded.entries),
    )
    staged = target.with_name(f".{target.name}.staged-{secrets.token_hex(4)}")
    try:
        write_files(staged, files)
        signature = pack.seal(staged, title, manifest, signer)
        digest = file_digest(staged / pack.MANIFEST)
        sealed = entry.model_copy(update={"signature": signature, "outputs": {pack.MANIFEST: digest}})
        _record_and_place(recorded, sealed, staged, target)
    finally:
        shutil.rmtree(staged, ignore_errors=True)
    return digest


def _record_and_place(recorded: Recorded, entry: Entry, staged: Path, target: Path) -> None:
    trail = recorded.trail

    def place_unless_overtaken() -> None:
        _new_folder(target, trail.root)
        if releases_in(trail.entries()) != releases_in(recorded.entries):
            cause = "Another pack was released from this trail meanwhile, and this one does not allow for it."
            raise CvauditError("release", cause, "Give the command again.")
        _place(staged, target)

    try:
        trail.record(entry, act=place_unless_overtaken)
    except BaseException:
        is_placed = not staged.exists()
        if is_placed and not any(line.outputs == entry.outputs for line in trail.entries()):
            target.rename(staged)  # no pack may stay that the ledger does not list
        raise


def _place(staged: Path, target: Path) -> None:
    """Neither step can replace a folder that holds anything, so of two releases to one folder only one succeeds."""
    try:
        with suppress(FileNotFoundError):
            target.rmdir()
        staged.rename(target)
    except OSError as error:
        if error.errno in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOTDIR):
            raise _taken(target) from None
        raise


def _taken(to: Path | str) -> CvauditError:
    return CvauditError(str(to), "Something is there already.", "Name a new folder.")
