"""memory_viewer and the tables under it. XProf gives the same figures for plan()."""

import json
from xml.etree import ElementTree

from support import Profile

MIB = 2**20
ALLOC, FREE, SHARE = range(3)
VMEM_CONFIG = '{"used_scoped_memory_configs": [{"memory_space": "1", "size": "524288"}]}'


def plan(name="jit_step"):
    """`reuse` takes over the memory of `padded`, and `alias` shares that of `pair{1}`."""
    profile = Profile()
    module = profile.module(name, 7)
    entry = module.entry
    weights = entry.parameter("weights", "f32[1024,1024]")
    padded = entry.add(
        "padded", "copy", "f32[512,512]", weights, op_name="a/<b>&", source=("m.py", 3)
    )
    pair = entry.add(
        "pair", "custom-call", "(f32[4], f32[1024,256])", padded, backend_config=VMEM_CONFIG
    )
    alias = entry.add("alias", "negate", "f32[1024,256]", pair)
    reuse = entry.add("reuse", "negate", "f32[512,512]", alias)
    late = entry.add("late", "negate", "f32[1024,768]", reuse)
    result = entry.add("result", "negate", "f32[512,512]", late)
    buffers = [(weights, [], 4 * MIB), (padded, [], 2 * MIB), (pair, [0], 16), (pair, [1], MIB),
               (alias, [], MIB), (reuse, [], MIB), (late, [], 3 * MIB),
               (result, [], MIB)]  # fmt: skip
    offsets = {2: 0, 3: 6 * MIB, 4: 2 * MIB, 5: 2 * MIB, 6: 0, 7: 2 * MIB}
    events = [(ALLOC, 2, 0), (ALLOC, 3, 0), (ALLOC, 4, 0), (FREE, 2, 0), (SHARE, 5, 4),
              (FREE, 4, 0), (SHARE, 6, 2), (FREE, 5, 0), (ALLOC, 7, 0), (FREE, 6, 0),
              (FREE, 7, 0)]  # fmt: skip

    def assigned(*ids):
        return [{1: id, 2: offsets.get(id), 3: buffers[id - 1][2]} for id in ids]

    module.buffer_assignment = {
        1: [
            {1: id, 2: size, 3: {4: op.id, 3: index}}
            for id, (op, index, size) in enumerate(buffers, 1)
        ],
        3: [
            {1: 0, 2: 4 * MIB, 5: True, 9: assigned(1)},
            {1: 1, 2: MIB, 7: True, 9: assigned(8)},
            {1: 2, 2: 7 * MIB, 9: assigned(*offsets)},
            {1: 3, 2: MIB // 4, 3: True},
            {1: 4, 2: 2 * MIB, 8: 1},
        ],
        4: [
            {
                1: [
                    {1: kind, 2: id, 4: buffers[id - 1][0].name, 5: other}
                    for kind, id, other in events
                ]
            }
        ],
    }
    return profile


def test_peak_and_totals_for_each_memory_space(db):
    db.open(plan(), plan())
    db.check(
        """SELECT memory_space AS space, peak_mib, padding_mib AS pad, peak_step, peak_op,
             total_mib AS total, indefinite_mib AS fixed, non_reusable_mib AS single,
             scoped_vmem_mib AS scoped
           FROM memory_viewer""",
        """space | peak_mib | pad | peak_step | peak_op | total | fixed | single | scoped
           0     | 10.00002 | 1.0 | 8         | late    | 12.0  | 5.0   | 0.25   | NULL
           1     | 0.0      | 0.0 | NULL      | NULL    | 2.0   | 0.0   | 0.0    | 0.5""",
    )


def test_buffers_at_the_peak(db):
    db.open(plan())
    db.check(
        "SELECT op, shape_index, category, size_mib, first_step, last_step"
        " FROM memory_viewer_buffers",
        """op      | shape_index | category  | size_mib  | first_step | last_step
           weights | NULL        | Parameter | 4.0       | NULL       | NULL
           late    | NULL        | Temporary | 3.0       | 8          | 10
           reuse   | NULL        | Temporary | 1.0       | 6          | 9
           result  | NULL        | Output    | 1.0       | NULL       | NULL
           pair    | '0'         | Temporary | ~0.000015 | 1          | 10""",
    )


def test_timeline_counts_shared_memory_once(db):
    db.open(plan())
    sizes = db.column("SELECT round(heap_mib) FROM memory_viewer_timeline")
    assert sizes == [7, 7, 8, 6, 6, 6, 8, 7, 10, 8, 5]
    assert db.column("SELECT event FROM xprof_hlo_heap LIMIT 3 OFFSET 2") == [
        "allocate",
        "free",
        "share",
    ]


def test_blocks(db):
    db.open(plan())
    db.check(
        "SELECT op, offset_bytes, size_bytes, first_step, last_step FROM memory_viewer_blocks",
        """op     | offset_bytes | size_bytes | first_step | last_step
           padded | 0            | 2097152    | 0          | 3
           pair   | 6291456      | 16         | 1          | 10
           pair   | 2097152      | 1048576    | 2          | 7
           reuse  | 0            | 1048576    | 6          | 9
           late   | 2097152      | 3145728    | 8          | 10""",
    )
    assert db.column("SELECT category FROM xprof_hlo_allocations") == [
        "Parameter", "Output", "Temporary", "Thread-local", "Temporary",
    ]  # fmt: skip


def test_json(db):
    db.open(plan())
    main, vmem = map(json.loads, db.column("SELECT json FROM memory_viewer_json"))
    assert [round(size) for size in main["heapSizes"][:4]] == [5, 7, 7, 8]
    assert main["hloInstructionNames"][-2:] == ["late", ""]
    assert [item["label"] for item in main["maxHeap"]] == [
        "weights: f32[1024,1024]{1,0} # ",
        "result: f32[512,512]{1,0} # ",
        "reuse: f32[512,512]{1,0} # ",
        "late: f32[1024,768]{1,0} # ",
        "small (<16384 bytes)",
    ]
    assert (main["maxHeapToBySize"], main["bySizeToMaxHeap"]) == ([0, 2, 3, 1, 4], [0, 3, 1, 2, 4])
    assert main["logicalBufferSpans"]["2"] == {"limit": 3}
    assert main["indefiniteLifetimes"][0]["attributes"] == [
        "entry computation parameter",
        "reusable",
    ]
    assert main["bufferBlocks"][1]["sourceInfo"] == {"fileName": "m.py", "lineNumber": 3}
    assert vmem == {
        "moduleName": "jit_step",
        "entryComputationName": "main",
        "totalBufferAllocationMib": 2,
        "maxScopedVmemAllocationMib": 0.5,
        "maxScopedVmemInstructionName": "pair",
    }


def test_a_reusing_buffer_ends_with_its_own_release_but_stays_in_the_peak(db):
    profile = plan()
    events = [(ALLOC, 2, 0), (FREE, 2, 0), (SHARE, 6, 2), (SHARE, 5, 6), (FREE, 6, 0),
              (ALLOC, 7, 0), (FREE, 5, 0), (FREE, 7, 0)]  # fmt: skip
    trace = [{1: kind, 2: id, 5: other} for kind, id, other in events]
    profile.modules[0].buffer_assignment[4] = [{1: trace}]
    db.open(profile)
    assert db.rows(
        "SELECT op, first_step, last_step FROM memory_viewer_buffers WHERE category = 'Temporary'"
    ) == [("late", 5, 7), ("reuse", 2, 4)]


def test_a_module_without_a_plan_needs_nothing(db):
    profile = plan()
    profile.module("jit_other", 8).entry.parameter("x", "f32[]")
    db.open(profile)
    documents = db.column("SELECT json FROM memory_viewer_json WHERE memory_space = 0")
    assert json.loads(documents[1]) == {"moduleName": "jit_other", "entryComputationName": "main"}


def test_xprof_sizes_packed_and_nested_buffers_wrongly(db):
    profile = Profile()
    module = profile.module()
    nested = module.entry.parameter("nested", "((f32[100], s4[100]{0:E(4)}), f32[100])")
    module.buffer_assignment = {
        1: [{1: 1, 2: 50, 3: {4: nested.id, 3: [0, 1]}}],
        3: [{2: 50, 5: True, 9: [{1: 1, 3: 50}, {1: 99}]}],
    }
    db.open(profile)
    db.check(
        "SELECT shape_index, shape, unpadded_bytes, xprof_unpadded_bytes FROM xprof_hlo_buffers",
        """shape_index | shape           | unpadded_bytes | xprof_unpadded_bytes
           0,1         | s4[100]{0:E(4)} | 50             | 400""",
    )


def test_the_picture_keeps_names_as_text(db):
    db.open(plan())
    picture = ElementTree.fromstring(db.value("SELECT svg FROM memory_viewer_svg"))
    titles = [title.text for title in picture.iterfind(".//{*}title")]
    assert len(titles) == 4
    assert "padded f32[512,512]{1,0} a/<b>&, 2.000 MiB" in titles
