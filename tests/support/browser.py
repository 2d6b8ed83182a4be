"""A page in Chromium, opened from a file."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


def required(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program} on PATH")
    return shutil.which(program)


@contextmanager
def opened(report, *, width=1280, before=None, **options):
    """The page; on leaving, asserts that it logged no error and asked for nothing outside itself."""
    arguments = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=required("chromium"), args=arguments)
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        url, faults = (report.folder / "index.html").as_uri(), []
        page.on(
            "console", lambda message: message.type in ("error", "warning") and faults.append(message.text)
        )
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request", lambda sent: sent.url.startswith((url, "blob:", "data:")) or faults.append(sent.url)
        )
        if before:
            before(page)
        page.goto(url)
        yield page
        assert faults == []
