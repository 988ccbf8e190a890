"""Writes the reference pages that are made from the code. A test fails while either is stale."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from typer.main import get_command

from cvaudit.appraisal import instruments
from cvaudit.cli.app import app
from cvaudit.evidence.sections import SECTIONS

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "<!-- Made by scripts/write_reference.py -->"

EXIT_STATUS = """\
| Exit status | Meaning |
|---|---|
| 0 | Done; there may be warnings |
| 1 | The gate blocked, a verification or reproduction failed, or `status` found a draft |
| 2 | Cannot proceed; standard error gives the place, the cause and the remedy |

| Environment variable | Use |
|---|---|
| `CVAUDIT_PASSPHRASE` | The signing key's passphrase, where it cannot be typed |
| `CVAUDIT_DEBUG` | Show a traceback, which may hold patients' values |"""


def table(header: tuple[str, ...], rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def commands() -> Iterator[str]:
    yield from ("# Commands", NOTICE, EXIT_STATUS)
    for name, command in get_command(app).commands.items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        spelt = {p.name: (p.metavar or p.name).upper() if p in arguments else p.opts[0] for p in command.params}
        yield f"## cvaudit {name} {' '.join(spelt[argument.name] for argument in arguments)}".rstrip()
        yield command.help
        rows = (
            (f"`{spelt[p.name]}`", p.help, "required" if p.required else f"`{p.default}`" if p.default else "")
            for p in command.params
        )
        yield table(("Argument", "Meaning", "Default"), rows)


def checklists() -> Iterator[str]:
    yield from ("# Questions, judgements and reviewer checks", NOTICE)
    yield "[The guide for authors](authors.md) shows how these keys are written in an answers file."
    yield "## Statements"
    yield "A study is asked only those that apply to it. Those marked † take `Not applicable: REASON`."
    items = instruments.reporting_instrument("tripod_ai").items
    yield table(
        ("Key", "Question", "Section", "TRIPOD+AI"),
        (
            (
                f"`{key}`{' †' * fact.optional}",
                fact.ask,
                SECTIONS[fact.section].title,
                ", ".join(i.id for i in items if key in i.facts),
            )
            for key, fact in instruments.facts().items()
            if fact.ask
        ),
    )
    yield "## Judgements"
    yield "The limits are cvaudit's own conventions. A computed answer is a suggestion until an assessor confirms it."
    questions = [q for domain in instruments.bias_instrument("probast").domains for q in domain.questions]
    yield table(
        ("Key", "Question", "PROBAST", "Computed", "Limits"),
        (
            (
                f"`{key}`",
                wording.ask,
                ", ".join(q.id for q in questions if key in q.judgements),
                "yes" * bool(wording.rule),
                limits(wording.limits),
            )
            for key, wording in instruments.judgements().items()
        ),
    )
    yield "## Reviewer checks"
    yield table(
        ("Code", "Fires when", "Limits"),
        ((f"`{code}`", check.title, limits(check.limits)) for code, check in instruments.checks().items()),
    )


def limits(values: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:g}" for name, value in values.items())


def pages() -> dict[Path, str]:
    return {DOCS / f"{page.__name__}.md": "\n\n".join(page()) + "\n" for page in (commands, checklists)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
