from functools import partial

import pytest

from tests.browser.driver import Visitor, chromium, serving


@pytest.fixture(scope="session")
def browser():
    """Its pictures don't glide from one update to the next, which without a GPU would take most of a core."""
    with chromium() as launched:
        launched.new_page = partial(launched.new_page, reduced_motion="reduce")
        yield launched


@pytest.fixture(scope="session")
def server(suite_home):
    """One server for all tests, on the suite's store, so a run made with ``gnnviz.train`` opens at ``?run=``."""
    with serving(suite_home) as process:
        yield process


@pytest.fixture
def visitor(browser, server):
    """A new tab. The test fails if it logs an error, asks another host for anything, or shows a fault."""
    tab = Visitor(browser, server.url)
    yield tab
    faults = tab.page.get_by_text("hit a fault").count() + tab.page.get_by_test_id("stException").count()
    tab.page.close()
    assert (tab.problems, faults) == ([], 0)
