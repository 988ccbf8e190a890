"""What was tuned in each forest or boosting model, and what was chosen."""

from cvaudit.evidence.results import Results
from cvaudit.evidence.search import Search
from cvaudit.quantities.catalogue import Branch, catalogue_of
from cvaudit.quantities.topics.tree_settings import searched_models
from cvaudit.report.names import score_phrase
from cvaudit.report.table import Cell, Table, band, row

_MEANINGS = {
    "n_estimators": "Trees",
    "min_samples_leaf": "Fewest rows in a leaf",
    "min_samples_split": "Fewest rows in a node that is split",
    "max_features": "Terms tried at each split",
    "learning_rate": "Learning rate",
    "max_depth": "Depth of a tree",
    "max_iter": "Rounds of boosting",
}


def settings(results: Results) -> Table:
    rows = []
    for index, (analysis, model, search) in enumerate(searched_models(results)):
        at = catalogue_of(results).under("tree_settings", index)
        heading = f"{analysis or 'Primary model'}: {model.description}"
        if search.score:
            heading += f", tuned by {score_phrase(results, search.score)} over {at['folds']} folds"
        rows.append(band(heading))
        for name, value in model.settings.items():
            used = value if isinstance(value, str) else at[name, "used"].text
            rows.append(row(Cell(_MEANINGS[name], name), used, _source(name, search, at.under(name)), indented=True))
    is_any_tuned = any(search.tried for _, _, search in searched_models(results))
    explained = "Tuned values are the final model's. Any resample chose its own." if is_any_tuned else ""
    return Table("tree-settings", "Settings of the trees", row("Setting", "Value", "How it was set"), rows, explained)


def _source(name: str, search: Search, at: Branch) -> str:
    if name in search.tried:
        return f"Tuned, from {at['lowest']} to {at['highest']}"
    return "Fixed in the study file" if name in search.fixed else "Default"
