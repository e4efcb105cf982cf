import contextlib

import pytest

from support import Command, Database
from support.paths import CORPUS


@pytest.fixture
def connect(tmp_path):
    """Makes connections, such as connect("export.db", load=False) or connect(XPROF_THREADS="1")."""
    with contextlib.ExitStack() as connections:

        def make(*arguments, **options):
            database = Database(tmp_path, *arguments, **options)
            connections.callback(database.close)
            return database

        yield make


@pytest.fixture
def db(connect):
    """An in-memory database with the extension loaded."""
    return connect()


@pytest.fixture
def cli(tmp_path):
    """Runs xprof-sql in the test's own folder."""
    return Command(tmp_path)


@pytest.fixture(scope="session")
def corpus():
    """The folder of real profiles, which are not ours to distribute."""
    if not CORPUS.is_dir():
        pytest.skip(f"no real profiles in {CORPUS}; set XPROF_CORPUS")
    return CORPUS
