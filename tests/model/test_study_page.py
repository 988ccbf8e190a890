import re
from typing import get_args

from cvaudit.model.fit import KINDS
from cvaudit.study import plan, recipe
from cvaudit.study.yaml_file import Settings, YamlFile
from tests.model.harness import ROOT, small

PAGE = (ROOT / "docs" / "study.md").read_text("utf-8")


def test_the_page_names_every_key_and_kind():
    blocks = [item for module in (plan, recipe) for item in vars(module).values() if isinstance(item, type)]
    blocks = [
        block
        for block in blocks
        if issubclass(block, Settings) and block.__module__ in (plan.__name__, recipe.__name__)
    ]
    keys = {field.alias or name for block in blocks for name, field in block.model_fields.items()}
    assert {"lambda", "recalibrate", "drop"} <= keys
    assert not [key for key in (*keys, *get_args(recipe.ModelKind)) if f"`{key}`" not in PAGE]
    assert {*get_args(recipe.ModelKind)} ^ {*KINDS} == {"given", "custom"}


def test_the_pages_example_runs():
    written = YamlFile(ROOT, re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1].encode()).tree()
    results = small(**{key: value for key, value in written.items() if key not in ("data", "schema")})
    assert [analysis.failure for analysis in results.sensitivity.values()] == [None] * 3
    assert results.clusters and results.updates and results.incidence
