"""What cannot be opened is refused with its cause, by xprof_open and by xprof_doctor alike."""

import gzip

import pytest

from support import US, Profile, encode, write_run
from support.bad_inputs import GOOD, bad_inputs, flip
from support.riegeli import riegeli

BAD_INPUTS = bad_inputs()
SALVAGE = """SELECT xprof_open('run', NULL, '{"salvage": true}')"""


def refusal(db, path, code):
    """The message of xprof_open, after checking that the doctor agrees."""
    message = db.error("SELECT xprof_open(?)", path)
    assert f"[{code}]; " in message
    [found] = db.records("SELECT * FROM xprof_doctor(?) WHERE severity = 'error'", path)
    assert message == f"xprof: {found['message']} [{found['code']}]; {found['advice']}"
    assert db.rows("SELECT * FROM xprof_runs") == []
    return message


def plane(name):
    profile = Profile()
    profile.plane(name).line("main").event("work", 0, US)
    return profile.encode()


@pytest.mark.parametrize("name", BAD_INPUTS)
def test_a_bad_file(db, tmp_path, name):
    data, code, words = BAD_INPUTS[name]
    message = refusal(db, write_run(tmp_path / "run", data), code)
    assert "run/host0.xplane.pb" in message
    assert words in message


def test_a_real_file_that_was_saved_as_text(db, corpus):
    refusal(db, corpus / "damaged-saved-as-text", "saved_as_text")


def test_a_file_cut_anywhere_but_between_planes_is_truncated(db):
    first, second = plane("/host:CPU"), plane("/device:GPU:0")
    for size in set(range(1, len(first + second))) - {len(first)}:
        assert "[truncated]" in db.error("SELECT xprof_open(?)", (first + second)[:size]), size


def test_a_missing_path_names_the_nearest_folder(db, tmp_path):
    (tmp_path / "logs").mkdir()
    for path in "logs/typo/run", "logs/*.xplane.pb":
        message = refusal(db, path, "not_found")
        assert message.startswith(f"xprof: {path}: ")
        assert message.endswith(f"the nearest folder that exists is {tmp_path}/logs")
    assert "a URL is not a path" in refusal(db, "gs://bucket/logs", "not_found")


def test_an_unreadable_path_gives_the_reason(db, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert "symbolic links" in refusal(db, "loop", "unreadable")


def test_a_host_that_is_a_dangling_link_is_not_passed_over(db, tmp_path):
    (write_run(tmp_path / "run", GOOD) / "host1.xplane.pb").symlink_to("nowhere")
    assert "host1.xplane.pb: No such file" in db.error("SELECT xprof_open('run')")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("host.trace.json.gz", "lossy JSON copy"),
        ("local.trace", "old format"),
        ("worker.17.pt.trace.json", "PyTorch"),
        ("events.out.tfevents.1.host", "events file"),
    ],
)
def test_a_folder_without_profiles_says_what_it_has(db, tmp_path, name, words):
    (tmp_path / "logs/a/b").mkdir(parents=True)
    (tmp_path / "logs/a/b" / name).touch()
    message = refusal(db, "logs", "no_profiles")
    assert "logs: no profile in this folder or the 2 under it; looked for *.xplane.pb" in message
    assert f"saw {name}, " in message
    assert words in message


def test_folders_may_be_64_deep(db, tmp_path):
    run = write_run(tmp_path.joinpath("logs", *"d" * 64), GOOD)
    assert db.value("SELECT count(*) FROM xprof_discover('logs')") == 1
    (run / "deeper").mkdir()
    assert "limit of 64" in refusal(db, "logs", "too_large")


def test_no_room_for_temporary_files(connect, tmp_path):
    run = write_run(tmp_path / "run", gzip.compress(GOOD))
    assert "set TMPDIR" in refusal(connect(TMPDIR="nowhere"), run, "unreadable")


def test_bad_bytes_inside_fail_the_first_query_that_reads_them(db):
    bad_stat = b"\x0f\x01"
    line = {2: "worker", 4: [{1: 1, 3: 5}, {1: 1, 3: 5, 4: bad_stat}]}
    data = plane("/device:GPU:0") + encode({1: {2: "/host:CPU", 3: line}})
    db.open(data, GOOD)
    assert db.value("SELECT count(*) FROM xprof_events WHERE plane = '/device:GPU:0'") == 1
    message = db.error("SELECT stats FROM xprof_events")
    assert "host0.xplane.pb: plane '/host:CPU', line 'worker': byte " in message
    assert "[corrupt]" in message
    findings = db.rows("SELECT host, code FROM xprof_doctor('run') WHERE severity = 'error'")
    assert findings == [("host0", "corrupt")]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        pytest.param(plane("whole") + plane("cut")[:-3], "truncated", id="plain"),
        pytest.param(plane("whole") + bytes(50), "corrupt", id="zeroed tail"),
        pytest.param(gzip.compress(plane("whole") + plane("cut"), 0)[:-20], "truncated", id="gzip"),
        pytest.param(riegeli([[plane("whole")], [GOOD]])[:-3], "truncated", id="riegeli"),
        pytest.param(flip(riegeli([[plane("whole")], [GOOD]]), 999), "corrupt", id="bad chunk"),
    ],
)
def test_salvage_keeps_the_whole_planes(db, tmp_path, data, code):
    write_run(tmp_path / "run", data)
    assert "planes that are whole (1), pass --salvage" in refusal(db, "run", code)
    db.query(SALVAGE)
    assert db.rows("SELECT plane, name FROM xprof_events") == [("whole", "work")]
    assert db.column("SELECT severity FROM xprof_diagnostics WHERE code = ?", code) == ["warning"]
    assert f"[{code}]" in db.error("SELECT xprof_open('run', 'strict')")


def test_salvage_keeps_the_other_hosts(db, tmp_path):
    write_run(tmp_path / "run", GOOD, b"", GOOD, GOOD[:20])
    message = db.error("SELECT xprof_open('run')")
    assert "host1.xplane.pb: the file is empty" in message
    assert "to open the other hosts, pass --salvage" in message
    db.query(SALVAGE)
    assert db.rows("SELECT host_index, host FROM xprof_hosts") == [(0, "host0"), (1, "host2")]
    db.check(
        "SELECT host, code FROM xprof_diagnostics WHERE severity = 'warning'",
        """
        host  | code
        host1 | empty_file
        host3 | truncated
        NULL  | missing_hosts
        """,
    )


def test_salvage_of_nothing_fails(db, tmp_path):
    write_run(tmp_path / "run", GOOD[:20], b"")
    assert "[truncated]" in db.error(SALVAGE)
