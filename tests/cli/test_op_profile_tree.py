from support import US, Profile


def one_op():
    profile = Profile()
    profile.tpu().op("fusion.1", 0, 5 * US, tf_op="mlp/add:")
    return profile


def names(output):
    return [line[: line.index(" 100")].rstrip() for line in output.splitlines() if " 100" in line]


def test_draws_an_indented_tree_by_program_unless_told_otherwise(cli):
    by_program = ["run", "  main", "    loop fusion", "      fusion.1"]
    assert names(cli("op_profile", one_op()).stdout) == by_program
    top = cli("op_profile", one_op(), "--group-by", "provenance", "--where", "depth < 3").stdout
    assert names(top) == ["run", "  main", "    mlp"]


def test_other_formats_give_one_tree_too(cli):
    rows = cli("op_profile", one_op(), "--format", "json").json()
    assert {row["group_by"] for row in rows} == {"program"}
    assert "byProgram" in cli("op_profile", one_op(), "--format", "xprof").json()
    by_category = cli("op_profile", one_op(), "--format", "xprof", "--group-by", "category")
    assert "byCategoryExcludeIdle" in by_category.json()


def test_an_unknown_grouping_is_refused(cli):
    assert "provenance" in cli("op_profile", one_op(), "--group-by", "layer", status=2).stderr
