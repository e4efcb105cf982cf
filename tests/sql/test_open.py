"""xprof_open and its companions: which files a path stands for, and what the runs are called."""

import json
import os
import shutil

import pytest

from support import MS, US, Profile, Uint, write_run

START = 1_700_000_000 * 10**9


def profile(event="work"):
    result = Profile()
    result.host().line("main").event(event, 0, 5 * US)
    return result


def open_run(db, path, name=None, **options):
    return db.value("SELECT xprof_open(?, ?, ?)", path, name, json.dumps(options))


def events(db):
    return db.rows("SELECT run, host, name FROM xprof_events")


def hosts(db):
    return db.column("SELECT host FROM xprof_hosts")


def write_at_time(folder, seconds):
    os.utime(profile().write(folder / "host0.xplane.pb"), (seconds, seconds))


@pytest.mark.parametrize("between", ["", "plugins/profile", "job/3/train/plugins/profile"])
def test_a_run_is_found_at_any_depth(db, tmp_path, between):
    write_run(tmp_path / "logs" / between / "capture", profile("a"), profile("b"))
    assert open_run(db, "logs") == "capture"
    assert events(db) == [("capture", "host0", "a"), ("capture", "host1", "b")]


def test_the_newest_run_goes_by_its_name_before_its_age(db, tmp_path):
    write_at_time(tmp_path / "logs/z/2024_12_31_23_59_59", 2_000_000_000)
    write_at_time(tmp_path / "logs/a/2025_01_01_00_00_00", 1_000_000_000)
    assert open_run(db, "logs") == "2025_01_01_00_00_00"


def test_runs_without_a_time_in_their_name_go_by_age(db, tmp_path):
    for name, seconds in ("a", 2000), ("b", 3000), ("c", 1000):
        write_at_time(tmp_path / "logs" / name, seconds)
    assert open_run(db, "logs") == "b"


def test_a_run_folder_is_not_searched_further(db, tmp_path):
    write_at_time(tmp_path / "outer", 1000)
    write_at_time(tmp_path / "outer/inner", 2000)
    assert open_run(db, "outer") == "outer"


def test_discover_lists_runs_newest_first_and_opens_none(db, tmp_path):
    write_at_time(tmp_path / "logs/noon", 1_735_732_800)  # 2025-01-01 12:00 UTC
    write_at_time(tmp_path / "logs/x/run-2025-01-01T11:59:59", 7)
    damaged = write_run(tmp_path / "logs/x/2025_01_01_12_00_01", b"abc", b"de")
    for file in damaged.iterdir():
        os.utime(file, (9, 9))
    size = len(profile().encode())
    assert db.rows("SELECT * FROM xprof_discover('logs')") == [
        ("2025_01_01_12_00_01", str(damaged), 2, 5, 9),
        ("noon", f"{tmp_path}/logs/noon", 1, size, 1_735_732_800),
        ("run-2025-01-01T11:59:59", f"{tmp_path}/logs/x/run-2025-01-01T11:59:59", 1, size, 7),
    ]
    assert db.rows("SELECT * FROM xprof_runs") == []


def test_every_discovered_run_can_be_opened_in_one_statement(db, tmp_path):
    write_at_time(tmp_path / "logs/a/run", 2)
    write_at_time(tmp_path / "logs/b/run", 1)
    assert db.column("SELECT xprof_open(path) FROM xprof_discover('logs')") == ["run", "run~2"]


def test_discover_finds_nothing_in_an_empty_folder_but_fails_on_a_missing_one(db):
    assert db.rows("SELECT * FROM xprof_discover('.')") == []
    assert "[not_found]" in db.error("SELECT * FROM xprof_discover('nowhere')")


def test_links_are_followed_but_no_folder_counts_twice(db, tmp_path):
    run = write_run(tmp_path / "logs/b/run", profile())
    (run / "loop").symlink_to(tmp_path / "logs")
    (tmp_path / "logs/a-latest").symlink_to(run)
    (tmp_path / "logs/itself").symlink_to("itself")
    (tmp_path / "logs/dangling").symlink_to("nowhere")
    (tmp_path / "logs/outside").symlink_to(write_run(tmp_path / "elsewhere", profile()))
    assert db.column("SELECT run FROM xprof_discover('logs') ORDER BY 1") == ["outside", "run"]


def test_by_products_and_pipes_beside_a_profile_are_ignored(db, tmp_path):
    run = write_run(tmp_path / "run", profile())
    for name in (
        "._host0.xplane.pb",
        "ALL_HOSTS.xplane.pb",
        "host0.op_stats_v2.pb",
        "host0.trace.json.gz",
        "host0.xplane.pb.gz",
        "jit_f(1).hlo_proto.pb",
    ):
        (run / name).write_bytes(b"not a profile")
    os.mkfifo(run / "pipe.xplane.pb")
    (run / "folder.xplane.pb").mkdir()
    open_run(db, run)
    assert hosts(db) == ["host0"]


@pytest.mark.parametrize(
    "name",
    ["a b", 'it\'s "x"', "a,b", "gs:", "run[0]", "run*", "50%25", "résumé", "日本語", "~", "-x"],
)
def test_a_path_that_exists_is_taken_as_it_is(db, tmp_path, name):
    write_run(tmp_path / "run0", profile("decoy"))
    profile().write(tmp_path / name / f"{name}.xplane.pb")
    assert open_run(db, f"{name}/") == name
    assert events(db) == [(name, name, "work")]


def test_a_tilde_is_the_home_folder(connect, tmp_path):
    write_run(tmp_path / "home/logs/run", profile())
    db = connect(HOME=str(tmp_path / "home"))
    assert [open_run(db, "~"), open_run(db, "~/logs")] == ["run", "run"]


def test_suffixes_come_in_any_letter_case(db, tmp_path):
    for name in "a.xspace.pb", "b.XPlane.PB", "c.d.xplane.pb.GZ", "xplane.pb", "ignored.pb":
        profile().write(tmp_path / "run" / name)
    open_run(db, "run")
    assert hosts(db) == ["a", "b", "c.d", "xplane"]


@pytest.mark.parametrize(("name", "host"), [("download", "download"), ("trace.json", "trace")])
def test_a_file_that_is_named_goes_by_its_content(db, tmp_path, name, host):
    open_run(db, profile().write(tmp_path / "run" / name))
    assert events(db) == [("run", host, "work")]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("logs/t*", ["a", "a~2", "b", "c"]),
        ("logs/*/*", ["a", "a~2", "b", "c"]),
        ("logs/**/a.xplane.pb", ["a", "a~2"]),
        ("l?gs/t[12]/[!a]*.pb", ["b", "c"]),
        ("logs/t[2-9]/?.xplane.pb", ["a", "c"]),
        ("logs/t1/*.bin", ["unnamed"]),
    ],
)
def test_a_pattern_opens_its_matches_as_one_run(db, tmp_path, pattern, expected):
    for name in (
        "t1/a.xplane.pb",
        "t1/b.xplane.pb",
        "t1/unnamed.bin",
        "t2/a.xplane.pb",
        "t2/c.xplane.pb",
    ):
        profile().write(tmp_path / "logs" / name)
    open_run(db, pattern)
    assert hosts(db) == expected


def test_a_blob_opens_without_a_file(db):
    data = profile().encode()
    assert [open_run(db, data), open_run(db, data)] == ["blob", "blob~2"]
    assert db.rows("SELECT run, host, path, bytes FROM xprof_hosts") == [
        ("blob", "blob", None, len(data)),
        ("blob~2", "blob", None, len(data)),
    ]


def test_only_the_same_path_or_a_name_given_again_replaces_a_run(db, tmp_path):
    for name in "abc":
        write_run(tmp_path / name / "run", profile(name))
    names = [open_run(db, path) for path in ("a/run", "b/run", "c", "./b/../b/run/", "a")]
    assert names == ["run", "run~2", "run~3", "run~2", "run"]
    db.value("SELECT xprof_close('run')")
    assert open_run(db, "c") == "run~3"
    open_run(db, "a", "mine")
    open_run(db, "b", "mine")
    assert sorted(events(db)) == [
        ("mine", "host0", "b"),
        ("run~2", "host0", "b"),
        ("run~3", "host0", "c"),
    ]


def test_a_failed_open_leaves_the_run_of_that_name(db):
    db.open(profile())
    db.error("SELECT xprof_open('nowhere', 'run')")
    assert events(db) == [("run", "host0", "work")]


def test_closing(db):
    db.open(profile())
    assert "no run named 'other'" in db.error("SELECT xprof_close('other')")
    assert db.value("SELECT xprof_close('run')") == "run"
    assert db.rows("SELECT * FROM xprof_runs") == db.rows("SELECT * FROM xprof_diagnostics") == []
    assert "xprof_open(" in db.error("SELECT * FROM xprof_hosts")


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ("host1", ["host1"]),
        (["host2", "host0"], ["host0", "host2"]),
        (["*[12]"], ["host1", "host2"]),
    ],
)
def test_the_hosts_option_opens_no_other_file(db, tmp_path, chosen, expected):
    run = write_run(tmp_path / "run", profile(), profile(), profile(), b"damaged")
    open_run(db, run, hosts=chosen)
    assert db.rows("SELECT host_index, host FROM xprof_hosts") == list(enumerate(expected))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("NULL", "needs a path or a BLOB"),
        ("''", "the path is empty"),
        ("'run' || char(0) || 'x'", "NUL character"),
        ("'run', ''", "name cannot be empty"),
        ("'run', NULL, '{'", "malformed JSON"),
        ("'run', NULL, '[]'", "not a JSON object"),
        ("""'run', NULL, '{"savage": true}'""", "no option is named savage"),
        ("""'run', NULL, '{"salvage": "yes"}'""", "true or false"),
        ("""'run', NULL, '{"hosts": [0]}'""", "an array of names"),
        ("""'run', NULL, '{"hosts": []}'""", "names no host"),
        ("""'run', NULL, '{"hosts": ["h"]}'""", "its one host is 'host0'"),
    ],
)
def test_bad_arguments(db, tmp_path, arguments, message):
    write_run(tmp_path / "run", profile())
    assert message in db.error(f"SELECT xprof_open({arguments})")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT xprof_open('run')",
        "SELECT xprof_close('run')",
        "SELECT * FROM xprof_discover('.')",
        "SELECT * FROM xprof_doctor('.')",
    ],
)
def test_a_locked_connection_and_a_stored_view_reach_no_file(db, sql):
    db.open(profile())
    assert "unsafe use" in db.error(f"CREATE VIEW stored AS {sql}; SELECT * FROM stored")
    db.value("SELECT xprof_lock()")
    assert "xprof_lock()" in db.error(sql)
    assert events(db) == [("run", "host0", "work")]


def test_hosts_are_put_on_one_clock(db):
    late, early = Profile(hostname="b.example"), Profile()
    late.plane(
        "Task Environment", profile_start_time=Uint(START + 7), profile_stop_time=Uint(START + 900)
    )
    early.plane(
        "Task Environment", profile_start_time=Uint(START), profile_stop_time=Uint(START + 500)
    )
    early.tpu(device_type_string="TPU v5")
    db.open(late, early, profile())
    assert db.rows(
        "SELECT host_index, hostname, start_unix_ns, clock_offset_ps FROM xprof_hosts"
    ) == [
        (0, "b.example", START + 7, 7000),
        (1, None, START, 0),
        (2, None, None, None),
    ]
    assert db.rows("SELECT * FROM xprof_runs") == [
        ("run", f"{db.folder}/run", 3, "TPU v5", START, 900_000)
    ]


def test_epoch_timestamps_give_the_clock_and_events_the_duration(db):
    first, second = Profile(), Profile()
    first.host().line("a", timestamp_ns=START + 1000).event("x", 0, US)
    first.host().line("b", timestamp_ns=START).event("y", 2 * US, US)
    second.host().line("a", timestamp_ns=START + 10**6).event("z", 0, 3 * US)
    db.open(first, second)
    assert db.rows(
        "SELECT name, start_ps + clock_offset_ps FROM xprof_events JOIN xprof_hosts USING (host)"
    ) == [
        ("x", US),
        ("y", 2 * US),
        ("z", MS),
    ]
    assert db.rows("SELECT device_type, start_unix_ns, duration_ps FROM xprof_runs") == [
        ("CPU", START, MS + 3 * US - US)
    ]


def test_a_lone_program_opens(db, tmp_path):
    module = Profile().module("jit_f", 7)
    module.entry.add("negate.1", "negate", "f32[2]", module.entry.parameter("x", "f32[2]"))
    (tmp_path / "jit_f(7).hlo_proto.pb").write_bytes(module.encode())
    open_run(db, "jit_f(7).hlo_proto.pb")
    assert db.rows("SELECT program_id, module FROM xprof_hlo_modules") == [("7", "jit_f")]


def test_a_file_that_is_replaced_keeps_its_old_content_until_it_is_opened_again(db, tmp_path):
    db.open(profile("old"))
    profile("new").write(tmp_path / "next").replace(tmp_path / "run/host0.xplane.pb")
    open_run(db, "run", "again")
    assert events(db) == [("run", "host0", "old"), ("again", "host0", "new")]


@pytest.mark.parametrize("how", ["cut short", "changed"])
def test_a_file_that_is_written_over_is_an_error(db, tmp_path, how):
    write_at_time(tmp_path / "run", 1000)
    open_run(db, "run")
    (tmp_path / "run/host0.xplane.pb").write_bytes(
        profile("rest").encode() if how == "changed" else b""
    )
    message = db.error("SELECT * FROM xprof_events")
    assert f"host0.xplane.pb: the file was {how} after it was opened [changed]" in message


def test_files_that_the_pool_has_closed_are_checked_when_read_again(db, tmp_path):
    db.open(*[profile()] * 80)
    profile("new").write(tmp_path / "next").replace(tmp_path / "run/host0.xplane.pb")
    assert "[changed]" in db.error("SELECT * FROM xprof_events WHERE host = 'host0'")
    shutil.rmtree(tmp_path / "run")
    assert "was removed after it was opened" in db.error(
        "SELECT * FROM xprof_events WHERE host = 'host1'"
    )


def test_a_file_with_new_content_but_its_old_size_and_time_is_read_afresh(db, tmp_path):
    write_at_time(tmp_path / "run", 1000)
    open_run(db, "run")
    assert events(db) == [("run", "host0", "work")]
    file = tmp_path / "run/host0.xplane.pb"
    changed_ns = file.stat().st_ctime_ns
    while file.stat().st_ctime_ns == changed_ns:
        os.utime(profile("rest").write(file), (1000, 1000))
    open_run(db, "run")
    assert events(db) == [("run", "host0", "rest")]
