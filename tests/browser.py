"""Headless Chromium, with a record of all that goes wrong in a page."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

SCREENS = {"desktop": {"width": 1280, "height": 900}, "phone": {"width": 375, "height": 667}}
OTHER_SCREENS = {"tablet": {"width": 820, "height": 1180}, "short": {"width": 667, "height": 320}}


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


def open_page(browser, screen, **options):
    """A page without a network, and the list of its errors and of its attempts to reach one."""
    viewport = (SCREENS | OTHER_SCREENS)[screen]
    page, faults = browser.new_context(viewport=viewport, offline=True, **options).new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda asked: asked.url.startswith(("file:", "data:", "blob:")) or faults.append(asked.url))
    return page, faults


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
