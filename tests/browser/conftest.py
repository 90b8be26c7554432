import pytest

from tests.browser.driver import Visitor, chromium, serving


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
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
