import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import cvaudit
from tests.support import EVERYTHING, write_study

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


@pytest.fixture(scope="session")
def full_run(tmp_path_factory):
    """A study with every kind of section, in every format. Tests that change a trail copy it first."""
    folder = tmp_path_factory.mktemp("full")
    return cvaudit.run(write_study(folder, **EVERYTHING), out=folder / "audit", jobs=1)


@pytest.fixture(scope="session")
def plain_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    study = write_study(folder)
    cvaudit.check(folder / "extract.csv", folder / "schema.yaml", out=folder / "audit", formats="html")
    return cvaudit.run(study, out=folder / "audit", formats="html", jobs=1)


@pytest.fixture
def copied_run(plain_run, tmp_path):
    """The plain run's folder, in a copy of its whole project."""
    return shutil.copytree(plain_run.folder.parent.parent, tmp_path / "copy") / "audit" / plain_run.folder.name


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser):
    """A page that fails its test on a script error, a dialog or a request to anything but a file."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or faults.append(request.url)
    )
    yield page
    page.close()
    assert not faults
