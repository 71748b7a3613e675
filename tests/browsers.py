"""Fixtures for reading a page in Chromium."""

from pathlib import Path

import pytest
from helpers import program
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )


@pytest.fixture
def visit(browser):
    """Opens a page. An error in its script, or any request beyond the file, fails the test."""
    troubles, opened = [], []

    def open_page(file: Path, place="", width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        opened.append(page)
        page.set_default_timeout(20_000)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda trouble: troubles.append(trouble))
        own = ("data:", "blob:", file.as_uri())
        page.on("request", lambda sent: sent.url.startswith(own) or troubles.append(sent.url))
        page.goto(f"{file.as_uri()}#{place}")
        if options.get("java_script_enabled", True):
            page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    for page in opened:
        page.close()
    assert troubles == []
