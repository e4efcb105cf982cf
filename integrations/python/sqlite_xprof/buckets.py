"""Reads profiles from whatever fsspec can open, such as gs:// and s3:// URLs."""

import atexit
import contextlib
import dataclasses
import functools
import hashlib
import os
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from .discovery import HostFile, RunFiles, discover_run
from .errors import Error

READ_ATTEMPTS = 3
FIRST_PAUSE_S = 0.25
READS_AT_ONCE = 8

_PROFILE_NAME = re.compile(r"(^|\.)x(plane|space)\.(pb|riegeli)(\.gz)?$", re.IGNORECASE)
_FROM_FIRST_WILDCARD = re.compile(r"/[^/]*[*?[].*")
# Each store has its own words for these.
_TIME_FIELDS = ("LastModified", "mtime", "updated", "last_modified", "created")
_TAG_FIELDS = ("ETag", "etag", "generation")


@dataclass(frozen=True)
class Blob:
    key: str
    size: int | None
    modified: float
    tag: str

    @property
    def version(self) -> str:
        return f"{self.modified} {self.tag}"


def _unix_seconds(moment: Any) -> float:
    if isinstance(moment, str):
        with contextlib.suppress(ValueError):
            moment = datetime.fromisoformat(moment.replace("Z", "+00:00"))
    if isinstance(moment, datetime):
        return moment.timestamp()
    return float(moment) if isinstance(moment, int | float) else 0.0


def _blob(info: dict[str, Any]) -> Blob:
    modified = next(filter(None, map(info.get, _TIME_FIELDS)), None)
    tag = next(filter(None, map(info.get, _TAG_FIELDS)), "")
    return Blob(info["name"], info.get("size"), _unix_seconds(modified), str(tag))


def _is_profile(info: dict[str, Any]) -> bool:
    *folders, name = info["name"].lstrip("/").split("/")
    # A key is any text, and its copy must not land outside the folder that is meant for it.
    is_plain = not {"", ".", ".."} & set(folders) and "\\" not in info["name"]
    return info["type"] == "file" and is_plain and bool(_PROFILE_NAME.search(name))


@contextlib.contextmanager
def _reading(url: str) -> Iterator[None]:
    """Each store's client has exceptions of its own."""
    try:
        yield
    except Error:
        raise
    except FileNotFoundError:
        raise Error(f"{url}: there is no such file, folder or bucket [not_found]") from None
    except ImportError as error:
        raise Error(
            f"{url}: its store needs a package that is not installed ({error})\n"
            'In the project\'s folder, run: pip install ".[buckets]"'
        ) from None
    except Exception as error:
        raise Error(
            f"{url}: cannot read it: {str(error) or type(error).__name__} [unreadable]\n"
            "check the URL, the credentials and the network, then try again"
        ) from error


class Store:
    """A URL's file system. Its credentials come from the environment and fsspec's configuration."""

    def __init__(self, url: str) -> None:
        self.url = url
        with _reading(url):
            from fsspec.core import url_to_fs

            self._files, key = url_to_fs(url)
        self.key: str = key.rstrip("/")

    @functools.cached_property
    def is_pattern(self) -> bool:
        """As with a path, what exists is never read as a pattern."""
        with _reading(self.url):
            return bool(_FROM_FIRST_WILDCARD.search(self.key)) and not self._files.exists(self.key)

    def key_of(self, url: str) -> str:
        return str(self._files._strip_protocol(url))

    def url_of(self, key: str) -> str:
        return str(self._files.unstrip_protocol(key))

    def list(self, *, every_run: bool) -> list[Blob]:
        """The one file at the URL, or else the profiles that may be among those it stands for."""
        with _reading(self.url):
            self._files.invalidate_cache()
            folder = _FROM_FIRST_WILDCARD.sub("", self.key) if self.is_pattern else self.key
            info = self._files.info(folder)
            if info["type"] == "file":
                return [_blob(info)]
            # A folder that has hosts is the run, whatever lies below it.
            if not every_run and not self.is_pattern:
                hosts = list(filter(_is_profile, self._files.ls(folder, detail=True)))
                if hosts:
                    return list(map(_blob, hosts))
            below = self._files.find(folder, detail=True).values()
            return list(map(_blob, filter(_is_profile, below)))

    def download(self, key: str, size: int | None, file: Path) -> None:
        """Leaves the whole file or none."""
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as folder, _reading(self.url_of(key)):
            draft = Path(folder, "draft")
            for attempt in range(1, READ_ATTEMPTS + 1):
                try:
                    self._read(key, size, draft)
                    break
                except Exception as error:
                    is_lasting = isinstance(error, FileNotFoundError | PermissionError)
                    if is_lasting or attempt == READ_ATTEMPTS:
                        raise
                    time.sleep(FIRST_PAUSE_S * attempt)
            draft.replace(file)

    def _read(self, key: str, size: int | None, file: Path) -> None:
        self._files.get_file(key, str(file))
        received = file.stat().st_size
        if size is not None and received != size:
            raise OSError(f"it was listed with {size} bytes, and {received} arrived")


def _place(root: Path, key: str) -> Path:
    place = Path(os.path.normpath(root / re.sub(r"^\w+://", "", key).lstrip("/")))
    if not place.is_relative_to(root):
        raise Error(f"{key}: a URL cannot lead out of its store with '..'")
    return place


def _choose_run(store: Store, blobs: list[Blob]) -> RunFiles:
    """The run that the URL stands for, with keys for paths.

    Empty files stand in for the blobs, so that a bucket and a folder follow the same rules.
    """
    with tempfile.TemporaryDirectory(prefix="xprof-") as folder:
        root = Path(folder).resolve()
        places = {_place(root, blob.key): blob for blob in blobs}
        for place, blob in places.items():
            place.parent.mkdir(parents=True, exist_ok=True)
            place.touch()
            os.utime(place, (blob.modified, blob.modified))
        start = _place(root, store.key)
        if not blobs and not store.is_pattern:
            start.mkdir(parents=True, exist_ok=True)
        try:
            run = discover_run(str(start))
        except Error as error:
            message = str(error).replace(str(start), store.url)
            raise Error(message.partition("; the nearest folder")[0]) from None
    chosen = ((host.name, places[Path(host.path)]) for host in run.hosts)
    hosts = (HostFile(name, blob.key, blob.size, blob.version) for name, blob in chosen)
    below = Path(run.path).relative_to(start)
    return RunFiles(run.name, "/".join([store.key, *below.parts]), tuple(hosts))


def discover_remote_run(url: str) -> RunFiles:
    """As `discover_run`, with URLs for paths. It reads no profile."""
    store = Store(url)
    run = _choose_run(store, store.list(every_run=False))
    hosts = (dataclasses.replace(host, path=store.url_of(host.path)) for host in run.hosts)
    return RunFiles(run.name, store.url_of(run.path), tuple(hosts))


class _Mirror:
    """Copies of what one URL stands for, which are read again only when they change."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._root = _mirrors_folder() / hashlib.sha256(os.fsencode(url)).hexdigest()[:8]
        self._copies: set[Blob] = set()
        self._lock = threading.Lock()

    def update(self, *, every_run: bool) -> str:
        with self._lock:
            store = Store(self._url)
            blobs = store.list(every_run=every_run)
            for gone in self._copies - set(blobs):
                _place(self._root, gone.key).unlink(missing_ok=True)
                self._copies.remove(gone)
            key = store.key
            if not every_run or store.is_pattern:
                run = _choose_run(store, blobs)
                key, keys = run.path, {host.path for host in run.hosts}
                blobs = [blob for blob in blobs if blob.key in keys]
            elif not blobs:
                _place(self._root, key).mkdir(parents=True, exist_ok=True)
            with ThreadPoolExecutor(READS_AT_ONCE) as readers:
                list(readers.map(functools.partial(self._copy, store), set(blobs) - self._copies))
            return str(_place(self._root, key))

    def _copy(self, store: Store, blob: Blob) -> None:
        file = _place(self._root, blob.key)
        store.download(blob.key, blob.size, file)
        os.utime(file, (blob.modified, blob.modified))
        self._copies.add(blob)


@functools.cache
def _mirrors_folder() -> Path:
    folder, owner = tempfile.mkdtemp(prefix="xprof-"), os.getpid()

    def remove() -> None:
        if os.getpid() == owner:  # A forked child runs its parent's handlers too.
            shutil.rmtree(folder, ignore_errors=True)

    atexit.register(remove)
    return Path(folder).resolve()


_mirror_of = functools.cache(_Mirror)


def mirror(url: str, *, every_run: bool) -> str:
    """See `paths.local_path`. As for a local export, the URL may end in FILE.db#RUN."""
    file, mark, run = url.partition(".db#")
    if mark:
        return f"{mirror(file + '.db', every_run=every_run)}#{run}"
    return _mirror_of(url).update(every_run=every_run)
