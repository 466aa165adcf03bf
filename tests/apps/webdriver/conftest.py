import pytest

from tests.apps.webdriver.serving import serving


@pytest.fixture(scope="module")
def server():
    with serving("--allow-any", "--home", "temporary") as running:
        yield running
