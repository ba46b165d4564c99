"""Reports, in a real browser."""

import contextlib

from support import need, need_program


@contextlib.contextmanager
def opened(path):
    """Offline. A script error or a request to the network fails the test."""
    problems = []
    with need('playwright.sync_api').sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_program('chromium'))
        page = browser.new_page(offline=True)
        page.on('pageerror', problems.append)
        page.on('request', lambda request: request.url.startswith('file:')
                or problems.append(request))
        page.goto(path.as_uri())
        yield page
    assert problems == []
