"""Apps that we did not write. Each NAME.packages lists the Debian packages that test_NAME.py needs."""

import socket

import pytest

from tests.fronts.cli.shell import new_shell


@pytest.fixture(scope="session", autouse=True)
def offline():
    if [name for _, name in socket.if_nameindex() if name != "lo"]:
        pytest.fail("These apps must not reach a network. Run them with tests/support/offline, as make does.")


@pytest.fixture
def shell():
    with new_shell() as shell:
        yield shell
