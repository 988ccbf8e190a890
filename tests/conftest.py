from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=5000)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Public data sets and acceptance studies, read in place where they lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no shared folder beside the checkout")
    return folder
