import pytest

from tests.fronts.trace.browsing import show, tab  # noqa: F401
from tests.support.driven import drive


@pytest.fixture
def traced(tmp_path):
    with drive("gtk3", tmp_path, trace=tmp_path / "traces") as driven:
        yield driven
