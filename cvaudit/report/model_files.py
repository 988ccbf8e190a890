"""The files by which a model is used: the primary one's, and a folder for each updated one."""

from cvaudit.evidence.results import Results
from cvaudit.evidence.saved_model import SavedModel
from cvaudit.outcomes.kinds import kind_predicted_by
from cvaudit.quantities.calculator import calculator_data
from cvaudit.quantities.updated_models import UpdatedModel, updated_models
from cvaudit.report import equation, updates
from cvaudit.report.drawing import Drawing
from cvaudit.report.page import Page, fill
from cvaudit.report.stated_population import stated_population


def model_files(results: Results, body: Page, drawings: dict[str, Drawing]) -> dict[str, bytes]:
    saved = results.model.saved if results.model else None
    files = _file_and_calculator(results, saved) if saved else {}
    for updated in updated_models(results):
        for name, content in _of_update(results, updated, body, drawings).items():
            files[f"{updates.folder(results, updated)}/{name}"] = content
    return files


def _file_and_calculator(results: Results, saved: SavedModel) -> dict[str, bytes]:
    outcome = kind_predicted_by(saved)
    calculator = fill(
        "calculator.html.j2",
        model=saved,
        population=stated_population(results, saved),
        data=calculator_data(saved),
        wording=outcome.wording_of(saved),
        outcome_script=outcome.script,
        sha256=saved.sha256,
    )
    return {"model.json": saved.to_json(), "calculator.html": calculator.encode()}


def _of_update(results: Results, updated: UpdatedModel, body: Page, drawings: dict[str, Drawing]) -> dict[str, bytes]:
    files = _file_and_calculator(results, updated.saved) if updated.saved else {}
    text = fill("updated_equation.txt.j2", r=results, updated=updated, written=equation.of_update(results, updated))
    files["equation.txt"] = text.encode()
    prefix = updates.exhibit_id(updated, "")
    for table in body.tables.values():
        if table.id.startswith(prefix):
            files[f"{table.id.removeprefix(prefix)}.csv"] = table.to_csv()
    is_sharing = updates.shares_the_nomogram(results, updated)
    for name, figure in body.figures.items():
        # The model's own chart of risk by two totals is the one part that is not true of an update.
        if is_sharing and figure.id.startswith("nomogram") and figure.id != "nomogram-risk":
            files[f"{figure.id}.svg"] = drawings[name].svg
        if figure.id.startswith(prefix):
            files[f"{figure.id.removeprefix(prefix)}.svg"] = drawings[name].svg
    return files
