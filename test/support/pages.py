"""Pages, in a real browser."""

import contextlib
import json
import re

from support import need, need_program


@contextlib.contextmanager
def opened(address, width=1100, height=700, **options):
    """A file, or an address on loopback. A script error, or any other request, fails the test."""
    problems, url = [], address if isinstance(address, str) else address.as_uri()

    def check(request):
        if not request.url.startswith(('file:', 'blob:', 'data:', url)):
            problems.append(request)

    with need('playwright.sync_api').sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_program('chromium'),
                                             args=['--enable-unsafe-swiftshader'])
        page = browser.new_page(viewport={'width': width, 'height': height},
                                offline=url.startswith('file:'), **options)
        page.set_default_timeout(90_000)
        page.on('pageerror', problems.append)
        page.on('request', check)
        page.goto(url)
        yield page
    assert problems == []


def until(page, script):
    """Playwright's own way needs eval, which the reports forbid."""
    for _ in range(1200):
        if value := page.evaluate(script):
            return value
        page.wait_for_timeout(50)
    raise AssertionError(script)


def assert_fits(page):
    assert page.evaluate('document.documentElement.scrollWidth <= innerWidth')


def data_of(page):
    return json.loads(re.search(r'^const data = (.*);$', page.read_text('utf-8'), re.M)[1])
