import sys

import pytest

from tests.browser import polling_app
from tests.browser.driver import Visitor, serving

pytestmark = pytest.mark.browser


def test_polling_goes_on_after_the_server_drops_the_end_of_a_page(browser, suite_home):
    with serving(suite_home, (sys.executable, "-m", polling_app.__name__)) as server:
        visitor = Visitor(browser, server.url)
        visitor.open()
        visitor.text("Before: polling").wait_for()
        visitor.button("Hold up").click()
        visitor.text("After: polling").wait_for()
        assert visitor.problems == []
        visitor.page.close()


def test_a_press_that_leaves_with_a_fragment_s_message_is_acted_on(visitor):
    visitor.open("/train")
    visitor.choose("Speed", "2 epochs/s")
    visitor.button("Train").click()
    visitor.text("validation accuracy").wait_for()
    stop = visitor.button("Stop").element_handle()
    visitor.canvas("timeline").evaluate("(host, stop) => { host.view.send({}); stop.click(); }", stop)
    visitor.text("(stopped)").wait_for(timeout=30_000)
