import contextlib

import pytest

from support import EXAMPLE, Command, Database, write_run
from support.paths import CORPUS
from support.samples import gpu_training, tpu_training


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


@pytest.fixture(scope="session", params=["cpu", "gpu", "tpu"])
def sample(request, tmp_path_factory):
    """A run folder of each kind of device in turn: the example, then two synthetic ones."""
    if request.param == "cpu":
        return EXAMPLE
    profile = gpu_training() if request.param == "gpu" else tpu_training()
    return write_run(tmp_path_factory.mktemp(request.param, numbered=False), profile)
