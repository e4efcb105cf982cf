import contextlib

import pytest

import sqlite_xprof
from support.charted import headless_browser, new_tab


@pytest.fixture
def opened():
    """sqlite_xprof.connect, with connections that are closed after the test."""
    with contextlib.ExitStack() as connections:
        yield lambda *paths, **options: connections.enter_context(
            contextlib.closing(sqlite_xprof.connect(*paths, **options))
        )


@pytest.fixture(scope="module")
def browser():
    with headless_browser() as launched:
        yield launched


@pytest.fixture
def tab(browser):
    """A browser tab that must log no error."""
    tab = new_tab(browser)
    yield tab
    tab.page.close()
    assert tab.errors == []
