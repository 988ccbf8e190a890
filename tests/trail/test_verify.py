import json
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cvaudit
from cvaudit.errors import CvauditError
from cvaudit.trail.entry import canonical, digest_of
from cvaudit.trail.signatures import fingerprint
from tests.support import command, write_key


def lines_of(trail):
    return (trail / "ledger.jsonl").read_bytes().splitlines(keepends=True)


def rewrite(trail, lines):
    (trail / "ledger.jsonl").write_bytes(b"".join(lines))


def forge(trail, change):
    """Change the entries and then mend every hash, as someone covering their tracks would."""
    entries, previous = [json.loads(line) for line in lines_of(trail)], None
    change(entries)
    for entry in entries:
        entry |= {"previous": previous} if previous else {}
        previous = entry["hash"] = digest_of(entry)
    rewrite(trail, [canonical(entry) + b"\n" for entry in entries])


@pytest.fixture
def signed(copied_run, tmp_path):
    cvaudit.sign(copied_run, by="The statistician", role="Analyst", key=write_key(tmp_path / "key"))
    return copied_run.parent


def test_a_moved_trail_verifies_without_its_data_or_restricted_folders(copied_run):
    (copied_run.parent.parent / "extract.csv").unlink()
    for folder in copied_run.parent.glob("*/restricted"):
        shutil.rmtree(folder)
    (copied_run / ".DS_Store").write_bytes(b"")
    found = cvaudit.verify(copied_run.parent)
    assert found.intact
    assert "withheld in 2 folders" in found.statements[1]
    assert "cannot show" in found.statements[-1]


@pytest.mark.parametrize(
    ("tamper", "named"),
    [
        (lambda run: (run / "report.html").write_bytes(b"x"), "0002-run/report.html: This file was edited"),
        (lambda run: (run / "restricted/queries.csv").write_bytes(b"x"), "queries.csv: This file was edited"),
        (lambda run: (run / "model.json").unlink(), "model.json: This file was removed"),
        (lambda run: (run / "tables/extra.csv").write_bytes(b""), "extra.csv: This file was added"),
        (shutil.rmtree, "0002-run: This folder was removed"),
        (lambda run: shutil.copytree(run, run.with_name("0003-run")), "0003-run: ledger.jsonl does not list"),
        (lambda run: rewrite(run.parent, lines_of(run.parent)[::-1]), "line 1: Entry 2 stands where entry 1"),
        (lambda run: rewrite(run.parent, lines_of(run.parent)[:1]), "0002-run: ledger.jsonl does not list"),
        (lambda run: (run.parent / "ledger.jsonl").unlink(), "0001-check: ledger.jsonl does not list"),
    ],
)
def test_the_first_thing_changed_is_named(copied_run, tamper, named):
    tamper(copied_run)
    assert named in cvaudit.verify(copied_run.parent).problem


@given(data=st.data())
def test_no_change_to_the_ledgers_bytes_goes_unnoticed(plain_run, tmp_path_factory, data):
    content = (plain_run.folder.parent / "ledger.jsonl").read_bytes().rstrip()
    start = data.draw(st.integers(0, len(content) - 2))
    end, inserted = start + data.draw(st.integers(0, 1)), data.draw(st.binary(max_size=3))
    changed = content[:start] + inserted + content[end:]
    trail = tmp_path_factory.mktemp("ledger")
    (trail / "ledger.jsonl").write_bytes(changed)
    if changed.splitlines() != content.splitlines():
        assert "ledger.jsonl, line" in cvaudit.verify(trail).problem


def test_a_rewritten_ledger_fails_against_a_kept_digest(copied_run):
    trail = copied_run.parent
    kept = cvaudit.verify(trail).digest
    assert cvaudit.verify(trail, digest=kept).intact
    forge(trail, lambda entries: entries[0].update(who="another account"))
    assert cvaudit.verify(trail).intact
    assert "rewritten" in cvaudit.verify(trail, digest=kept).problem


def test_a_report_prints_the_digest_that_it_builds_on(plain_run):
    assert cvaudit.log(plain_run.folder.parent)[0].hash in (plain_run.folder / "report.html").read_text("utf-8")


def test_only_a_trusted_key_vouches_for_a_trail(signed, tmp_path):
    assert "Every line is vouched for" in cvaudit.verify(signed, trust=[tmp_path / "key.pub"]).statements[-1]
    stranger = write_key(tmp_path / "stranger").with_suffix(".pub")
    assert "Nothing here is signed with a key that you trust" in cvaudit.verify(signed, trust=[stranger]).problem


@pytest.mark.parametrize(
    "change", [lambda e: e[0].update(who="another account"), lambda e: e[-1]["signature"].update(role="Director")]
)
def test_a_signature_does_not_survive_a_rewrite(signed, change):
    forge(signed, change)
    assert "The signature on 0002-run does not fit" in cvaudit.verify(signed).problem


def test_an_edited_folder_cannot_be_signed_or_released(copied_run, tmp_path):
    (copied_run / "report.html").write_bytes(b"x")
    with pytest.raises(CvauditError, match="was edited"):
        cvaudit.sign(copied_run, by="A", role="B", key=write_key(tmp_path / "key"))
    (copied_run / "results.json").write_bytes((copied_run / "results.json").read_bytes() + b" ")
    with pytest.raises(CvauditError, match="was edited"):
        cvaudit.release(copied_run, tmp_path / "pack")


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="OpenSSH is not installed")
def test_a_key_from_ssh_keygen_with_a_passphrase(copied_run, tmp_path):
    key = tmp_path / "id_ed25519"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "a phrase", "-f", key], check=True)
    arguments = ("sign", copied_run, "--by", "The custodian", "--role", "Governance", "--key", key)
    assert "has a passphrase" in command(*arguments).stderr
    assert command(*arguments, env={"CVAUDIT_PASSPHRASE": "a phrase"}).returncode == 0
    printed = subprocess.run(["ssh-keygen", "-l", "-f", f"{key}.pub"], capture_output=True, text=True, check=True)
    assert fingerprint(cvaudit.log(copied_run.parent)[-1].signature.public_key) in printed.stdout
