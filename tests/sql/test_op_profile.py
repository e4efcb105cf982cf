"""The expected trees are those that XProf 2.24.4 gives for the same profiles."""

import json

import pytest

from support import US, EventType, Profile, Uint

SRAM = {
    "peak_sram_rd_bw_gigabytes_per_second": 2000.0,
    "peak_sram_wr_bw_gigabytes_per_second": 500.0,
}
PALLAS = (
    '%kernel = f32[] custom-call(), custom_call_target="tpu_custom_call", '
    'frontend_attributes={kernel_metadata={\n"xprof_metadata":"{\\"a\\":1}"\n},z="1"}'
)


def add_fusion(module):
    inner, body = module.computation("inner"), module.computation("body")
    inner.add("neg.1", "negate", "f32[8]", inner.parameter("q", "f32[8]"))
    first = body.add("abs.1", "abs", "f32[8]", body.parameter("p", "f32[8]"), op_name="f/abs")
    second = body.add("inner.1", "fusion", "f32[8]", first, calls=[inner], fusion_kind="kLoop")
    body.add("both", "tuple", "(f32[8], f32[8])", first, second)
    x = module.entry.parameter("x", "f32[8]")
    module.entry.add("fusion.1", "fusion", "(f32[8], f32[8])", x, calls=[body], fusion_kind="kLoop")


def two_chips():
    profile = Profile()
    add_fusion(profile.module("jit_step"))
    hbm_and_vmem = [{1: 1, 2: 1, 3: 10**6}, {1: 1, 2: 3, 3: 2 * 10**6}, {1: 2, 2: 3, 3: 3 * 10**6}]
    first = {"flops": 10**9, "tf_op": "f//a/mul:", "memory_access_breakdown": {1: hbm_and_vmem}}
    second = {"flops": 10**10, "tf_op": "f/a/mul:Mul"}
    for chip in range(2):
        tpu = profile.tpu(chip, **SRAM)
        tpu.op("while.1", 0, 100 * US, category="while", flops=999, tf_op="f/loop/while:")
        tpu.op("fusion.1", 10 * US, 20 * US, deduplicated_name="fusion.1", **first)
        tpu.op("fusion.2", 30 * US, 10 * US, deduplicated_name="fusion.1", **second)
        tpu.op("kernel", 110 * US, 5 * US, category="custom-call", tf_op="f:", text=PALLAS)
        tpu.op("region.1", 120 * US, 4 * US)
        tpu.op("other", 130 * US, 7 * US, program_id=2)
    return profile


TREES = {
    "program": """
        by_program 274
          jit_step(1) 210
            loop fusion 60
              fusion.1 and its duplicate(s) 60
                fusion.1 40
                fusion.2 20
            custom-call 10
              kernel 10
          IDLE 42
          main 14
            loop fusion 14
              other 14""",
    "category": """
        by_category 274
          loop fusion 74
            fusion.1 and its duplicate(s) 60
              fusion.1 40
              fusion.2 20
            other 14
          IDLE 42
          custom-call 10
            kernel 10""",
    "provenance": """
        by_provenance 274
          jit_step(1) 210
            f 70
              a 60
                mul 60
                  loop fusion 60
                    fusion.1 and its duplicate(s) 60
                      fusion.1 40
                      fusion.2 20
              custom-call 10
                kernel 10
          IDLE 42
          main 14
            loop fusion 14
              other 14""",
}


def document(db, group_by="program"):
    return json.loads(db.value("SELECT json FROM op_profile_json WHERE group_by = ?", group_by))


def walk(node, depth=0):
    yield depth, node
    for child in node["children"]:
        yield from walk(child, depth + 1)


def find(tree, name):
    return next(node for _, node in walk(tree) if node["name"] == name)


@pytest.mark.parametrize("group_by", TREES)
def test_the_view_and_the_json_hold_xprofs_tree(db, group_by):
    db.open(two_chips())
    expected = [line[8:] for line in TREES[group_by].splitlines()[1:]]
    rows = db.rows("SELECT depth, name, time_us FROM op_profile WHERE group_by = ?", group_by)
    assert [f"{'  ' * depth}{name} {us:.0f}" for depth, name, us in rows] == expected

    nodes = list(walk(document(db, group_by)[f"by{group_by.title()}"]))
    times = [(depth, node["name"], node["metrics"]["rawTime"] / US) for depth, node in nodes]
    assert [row for row in times if row[2]] == rows
    assert all(node["numChildren"] == len(node["children"]) for _, node in nodes)


def test_a_node_has_its_share_of_the_peaks(db):
    db.open(two_chips())
    db.check(
        """SELECT kind, occurrences, flops_percent, hbm_percent, on_chip_read_percent AS reads,
                  on_chip_write_percent AS writes, provenance
           FROM op_profile WHERE group_by = 'program' AND name = 'fusion.1'""",
        """
        kind | occurrences | flops_percent | hbm_percent | reads | writes | provenance
        op   | 2           | 50            | 5           | 5     | 30     | f//a/mul:
        """,
    )
    trees = document(db)
    for tree, total_us in (("byProgram", 274), ("byProgramExcludeIdle", 232)):
        metrics = find(trees[tree], "fusion.2")["metrics"]
        assert metrics["flops"] == pytest.approx(20 / total_us)
        assert metrics["uncappedFlops"] == pytest.approx(10 * 20 / total_us)
    assert [node["name"] for node in trees["byProgramExcludeIdle"]["children"]] == [
        "jit_step(1)",
        "main",
    ]
    assert find(trees["byProgram"], "kernel")["xla"]["xprofKernelMetadata"] == '{"a":1}'


def test_a_fusion_lists_its_instructions_once_for_each_core(db):
    db.open(two_chips())
    parts = [
        (depth, node["name"], node["xla"]["provenance"], node["metrics"]["occurrences"])
        for depth, node in walk(find(document(db)["byProgram"], "fusion.1"))
    ]
    assert parts[1:] == [(1, "abs.1", "f/abs:", 2), (1, "inner.1", ":", 2), (2, "neg.1", ":", 2)]


def test_the_children_of_an_event_type_are_parts_even_if_they_form_a_cycle(db):
    profile = Profile()
    tpu = profile.tpu()
    op = {"program_id": Uint(1), "symbol_id": Uint(1)}
    child = tpu.event_type("child", flops=70, children=[EventType(9)])
    tpu.line("XLA Ops").event(tpu.event_type("parent", op, id=9, children=[child]), 0, US)
    db.open(profile)
    assert db.rows("SELECT depth, name, flops FROM xprof_hlo_op_parts") == [
        (1, "child", 70),
        (2, "parent", 0),
    ]


def test_sparse_core_ops_lie_under_the_op_that_launched_them(db):
    profile = Profile()
    offload = {"offload_core_id": Uint(0), "tc_offload_start_id": 1}
    profile.tpu().op("call-done", 0, 50 * US, offload, category="async-done")
    core = profile.plane("/device:TPU:0 SparseCore 0")
    core.line("Sparse Core Modules").event("m", 0, 40 * US, offload, tc_offload_start_id=Uint(1))
    for number, name in enumerate(("gather", "scatter")):
        op = core.event_type(name, program_id=Uint(1), symbol_id=Uint(number + 2))
        core.line("Sparse Core Ops").event(op, number * 20 * US, (10 + number) * US)
    db.open(profile)
    db.check(
        """SELECT depth, kind, name, children, time_us FROM op_profile
           WHERE group_by = 'category' AND time_us""",
        """
        depth | kind           | name        | children | time_us
        0     | root           | by_category | 2        | 50
        1     | category       | async-done  | 1        | 50
        2     | op             | call-done   | 2        | 50
        3     | sparse_core_op | scatter     | 0        | 11
        3     | sparse_core_op | gather      | 0        | 10
        """,
    )


def test_a_family_counts_no_sparse_core_op_and_other_runs_keep_their_ops(db):
    profile, plain = Profile(), Profile()
    core = profile.plane("/device:TPU:0 SparseCore 0")
    gather = core.event_type("gather", program_id=Uint(1), symbol_id=Uint(9))
    for number, name in enumerate(("a", "b"), 1):
        start, offload = number * 100 * US, {"offload_core_id": Uint(0)}
        launch = {**offload, "tc_offload_start_id": number}
        profile.tpu().op(name, start, number * 20 * US, launch, deduplicated_name="a")
        core.line("Sparse Core Modules").event(
            "m", start, 10 * US, offload, tc_offload_start_id=Uint(number)
        )
        core.line("Sparse Core Ops").event(gather, start, number * US)
    plain.tpu().op("c", 0, 5 * US)
    db.open(profile, name="sparse")
    db.open(plain, name="plain")
    db.check(
        """SELECT run, depth, name, children, time_us FROM op_profile
           WHERE group_by = 'category' AND depth >= 2""",
        """
        run    | depth | name                   | children | time_us
        plain  | 2     | c                      | 0        | 5
        sparse | 2     | b and its duplicate(s) | 2        | 60
        sparse | 3     | b                      | 1        | 40
        sparse | 4     | gather                 | 0        | 2
        sparse | 3     | a                      | 1        | 20
        sparse | 4     | gather                 | 0        | 1
        """,
    )


def test_each_family_has_its_own_hundred_children(db):
    profile = Profile()
    for number in range(240):
        family = "a" if number < 120 else "b"
        profile.tpu().op(
            f"op.{number}", number * 300 * US, (number + 1) * US, deduplicated_name=family
        )
    db.open(profile)
    families = find(document(db)["byProgram"], "loop fusion")["children"]
    assert [[op["name"] for op in family["children"]] for family in families] == [
        [f"op.{longest - rank}" for rank in range(100)] for longest in (239, 119)
    ]


def test_only_the_json_stops_at_a_hundred_children(db):
    profile = Profile()
    for number in range(150):
        profile.tpu().op(f"op.{number}", number * 200 * US, (number + 1) * US)
    db.open(profile)
    for group_by, shown in (("program", 100), ("category", 100), ("provenance", 150)):
        category = find(document(db, group_by)[f"by{group_by.title()}"], "loop fusion")
        assert (category["numChildren"], len(category["children"])) == (150, shown)
    assert db.value("SELECT count(*) FROM op_profile WHERE kind = 'op'") == 3 * 150


def test_a_tree_without_ops_is_its_idle_time_or_empty(db):
    profile = Profile()
    profile.gpu().kernel("untagged", 0, 5 * US)
    db.open(profile)
    trees = document(db)
    assert (trees["byProgram"]["name"], trees["byProgram"]["metrics"]["rawTime"]) == (
        "IDLE",
        5 * US,
    )
    assert trees["byProgramExcludeIdle"]["children"] == []

    profile = Profile()
    profile.host().line("main").event("work", 0, US)
    db.open(profile)
    trees = document(db)
    assert (trees["deviceType"], trees["byProgram"]["children"]) == ("CPU_ONLY", [])
