from playwright.sync_api import expect

from tests.fronts.trace.browsing import show, tab  # noqa: F401

expect.set_options(timeout=30_000)
