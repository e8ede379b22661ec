import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.hosting import PATIENCE
from touchline.store.database import Store

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
STAY_ON_LOOPBACK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture
def store():
    with Store.temporary() as store:
        yield store


# Not for the whole run: Playwright keeps an asyncio loop in this thread, which trio's tests mind.
@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if path is None:
        pytest.skip(f"no browser on PATH: looked for {', '.join(CHROMIUM_NAMES)}")
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=[*STAY_ON_LOOPBACK, "--disable-gpu"]
        )
        yield browser
        browser.close()


def _tab(browser, **options):
    """A tab that fails its test if a script throws or breaks the content security policy."""
    errors = []
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        yield page
    assert not errors


@pytest.fixture
def page(browser):
    yield from _tab(browser, viewport={"width": 1200, "height": 900})


@pytest.fixture
def phone(browser):
    yield from _tab(browser, viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
