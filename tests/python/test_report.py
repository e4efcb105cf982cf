"""The charts, and the report in a browser."""

import pytest

from sqlite_xprof import Error, charts, report, units
from support import CORPUS_RUNS, ROOT, US, Profile
from support.charted import CHARTS, HOSTILE, charted_profile


@pytest.fixture
def db(opened):
    return opened(charted_profile().encode())


def series(figure, axis):
    return {trace.name: list(trace[axis]) for trace in figure.data}


def test_steps_are_stacked_from_their_parts(db):
    figure = charts.step_times(db)
    assert figure.layout.yaxis.title.text == "\N{MICRO SIGN}s"
    assert series(figure, "y") == {"compute": [60] * 3, "communication": [10] * 3, "idle": [30] * 3}


def test_a_long_run_keeps_its_slowest_step(opened):
    profile = Profile()
    for step in range(1000):
        profile.host().step(step, step * 1000 * US, (900 if step == 777 else 100) * US)
    heights = series(charts.step_times(opened(profile.encode())), "y")
    assert (len(heights["step"]), max(heights["slowest"])) == (200, 900)


def test_device_time_is_in_percent(db):
    parts = series(charts.device_breakdown(db), "x")
    assert parts == {"compute": [60], "communication": [10], "idle": [30]}


def test_many_devices_are_sampled_from_end_to_end(opened):
    profile = Profile()
    for device in range(40):
        profile.tpu(device).op("a", 0, (device + 1) * US)
        profile.tpu(device).op("b", 99 * US, US)
    compute = series(charts.device_breakdown(opened(profile.encode())), "x")["compute"]
    assert (len(compute), compute[0], compute[-1]) == (16, 41, 2)


def test_the_roofline_is_log_log_under_the_devices_peak(db):
    figure = charts.roofline(db)
    assert (figure.layout.xaxis.type, figure.layout.yaxis.type) == ("log", "log")
    assert series(figure, "x")["convolution"] == [4e9 / 2e7]
    assert series(figure, "y")["convolution"] == [pytest.approx(4e9 / 40e-6 / 1e12)]
    [(tflops, gbps)] = db.execute("SELECT tflops, gbps FROM peak_rates WHERE dtype = 'bf16'")
    roof = figure.data[-1]
    assert list(roof.y) == pytest.approx([roof.x[0] * gbps / 1000, tflops, tflops])


def test_copies_with_a_few_flops_do_not_stretch_the_roofline(opened):
    db = opened((ROOT / "examples" / "jax-h100" / "host0.xplane.pb.gz").read_bytes())
    [(least,)] = db.execute("SELECT min(1.0 * flops / bytes) FROM op_stats WHERE flops > 0")
    assert least < 1e-6
    assert charts.roofline(db).layout.xaxis.range[0] > -4


def test_scopes_nest_and_add_up(db):
    [icicle] = charts.scopes(db).data
    parents = [icicle.labels[int(parent)] if parent else None for parent in icicle.parents]
    assert set(zip(icicle.labels, parents, icicle["values"], strict=True)) == {
        ("all ops", None, 0),
        ("matmul", "all ops", 0),
        ("mlp", "matmul", 120),
        ("head", "all ops", 60),
        ("(no scope)", "all ops", 30),
    }


def test_memory_follows_the_allocator(db):
    [line] = charts.memory(db).data
    assert list(zip(line.x, line.y, strict=True))[:3] == [(10, 4), (50, 1), (110, 4)]


def test_top_ops_are_per_step(db):
    times = series(charts.top_ops(db), "x")
    assert times == {"convolution": [40], "loop fusion": [20], "all-reduce": [10]}


def test_the_diff_is_from_the_first_run_to_the_last(opened):
    db = opened(charted_profile().encode(), charted_profile(matmul_us=55).encode())
    figure = charts.diff(db, by="scope")
    assert (figure.layout.yaxis.ticktext, figure.data[0].x) == (("matmul/mlp",), (15,))
    with pytest.raises(Error, match="no run called 'c'"):
        charts.diff(db, "c")


def test_a_run_without_data_has_no_charts_and_says_why(opened):
    profile = Profile()
    profile.host().line("main").event("sleep", 0, US)
    db = opened(profile.encode())
    assert charts.figures(db) == {}
    assert "no device did anything" in report.body(db, ["blob"])


@pytest.mark.parametrize(
    ("microseconds", "text"),
    [(0, "0 \N{MICRO SIGN}s"), (0.0123, "12.3 ns"), (9999, "10.0 ms"), (-2.5e9, "-2,500 s")],
)
def test_durations(microseconds, text):
    assert units.duration(microseconds) == text


def test_every_real_profile_has_a_report(opened, corpus):
    for name in CORPUS_RUNS:
        assert 'class="card chart' in report.body(opened(corpus / name), [name]), name


def test_the_report_draws_offline_and_names_stay_text(cli, tab, tmp_path):
    cli("report", charted_profile(name=HOSTILE), charted_profile(55, HOSTILE), "-o", "out.html")
    url = (tmp_path / "out.html").as_uri()
    tab.page.goto(url)
    assert tab.drawn_charts() == ["scope_diff", "op_diff", *CHARTS, *CHARTS]
    assert tab.page.locator("h2").all_inner_texts() == [
        "run \N{RIGHTWARDS ARROW} run2",
        "run",
        "run2",
    ]
    assert tab.page.locator("td span").first.get_attribute("title") == HOSTILE

    chart = tab.page.locator("[data-chart=top_ops]").first
    assert chart.locator(".ytick").first.text_content().startswith("</script><")
    chart.locator(".bars .point path").first.hover(force=True)
    assert chart.locator(".hovertext").text_content().startswith(HOSTILE)
    assert not tab.was_hacked()
    assert tab.requests == [url]


def test_an_export_has_the_same_report_as_its_profile(cli):
    cli("export", charted_profile(), "-o", "runs.db")
    assert cli("report", "runs.db", "-o", "-").stdout == cli("report", "run", "-o", "-").stdout


def test_a_failure_leaves_older_files_alone(cli, tmp_path):
    (tmp_path / "out.html").write_text("old")
    assert "nowhere" in cli("report", "nowhere", "-o", "out.html", status=2).stderr
    assert (tmp_path / "out.html").read_text() == "old"
    onto_profile = cli("report", charted_profile(), "-o", "run/host0.xplane.pb", status=2)
    assert "would replace a profile" in onto_profile.stderr
    assert "cannot write no/out.html" in cli("report", "run", "-o", "no/out.html", status=2).stderr
