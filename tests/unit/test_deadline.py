"""One call has one deadline."""

import pytest

from seatproxy.server.core.waits import Deadline


@pytest.mark.parametrize(("renewable", "left"), [(False, 2), (True, 10)])
def test_progress_renews_the_launchs_timeout_and_never_the_callers_own(renewable, left):
    now = 100
    deadline = Deadline(10, renewable=renewable, now=lambda: now)
    now += 8
    deadline.renew()
    assert deadline.remaining == left
    now += 50
    assert deadline.remaining == 0 < deadline.patience
