"""When the views and their aliases are created, and what xprof_schema says of them."""

from support import US, Profile


def one_op():
    profile = Profile()
    profile.tpu().op("fusion.1", 0, 5 * US)
    return profile


def temp_views(db):
    return db.column("SELECT name FROM temp.sqlite_master WHERE type = 'view' ORDER BY 1")


def test_every_public_view_has_an_alias_and_no_private_one_has(db):
    public = db.rows("SELECT name, alias FROM xprof_schema WHERE kind = 'view' AND position = 1")
    assert ("xprof_hlo_stats", "hlo_stats") in public
    shown = {name for name in temp_views(db) if not name.startswith("xprof__")}
    assert shown == {name for names in public for name in names}


def test_an_alias_never_hides_what_the_user_has(connect):
    db = connect(load=False)
    db.query("""
        CREATE TABLE HLO_STATS AS SELECT 'mine' AS x;
        ATTACH ':memory:' AS other; CREATE VIEW other.kernel_stats AS SELECT 'also mine';
    """)
    db.load()
    db.query("SELECT xprof_create_views(), xprof_create_views('main')")
    db.open(one_op())
    assert db.rows("SELECT * FROM hlo_stats, kernel_stats") == [("mine", "also mine")]
    assert db.column("SELECT hlo_op_name FROM xprof_hlo_stats") == ["fusion.1"]


def test_loading_leaves_the_users_file_as_it_was(connect, tmp_path):
    connect("own.db", load=False).query("CREATE TABLE t(x)")
    before = (tmp_path / "own.db").read_bytes()
    assert "hlo_stats" in temp_views(connect("own.db"))
    assert (tmp_path / "own.db").read_bytes() == before


def test_under_query_only_the_tables_work_and_the_views_can_follow(connect):
    db = connect(load=False)
    db.query("PRAGMA query_only = 1")
    db.load()
    db.open(one_op())
    assert (temp_views(db), db.value("SELECT count(*) FROM xprof_events")) == ([], 1)
    assert "readonly" in db.error("SELECT xprof_create_views()")
    db.query("PRAGMA query_only = 0; SELECT xprof_create_views()")
    assert db.value("SELECT count(*) FROM hlo_stats") == 1


def test_views_come_back_after_a_rollback(connect, db):
    other = connect(load=False)
    other.query("BEGIN")
    other.load()
    other.query("ROLLBACK")
    assert temp_views(other) == []
    other.query("SELECT xprof_create_views()")
    assert temp_views(other) == temp_views(db)


def test_stored_views_serve_the_users_own_on_a_later_connection(connect):
    first = connect("own.db")
    first.query("SELECT xprof_create_views('main'); SELECT xprof_create_views('main')")
    first.query("CREATE VIEW slowest AS SELECT hlo_op_name FROM hlo_stats LIMIT 1")
    second = connect("own.db")
    second.query("PRAGMA trusted_schema = 0")
    second.open(one_op())
    assert second.column("SELECT * FROM slowest") == ["fusion.1"]


def test_a_failure_creates_nothing(db):
    assert "nowhere" in db.error("SELECT xprof_create_views('nowhere')")
    assert "schema's name" in db.error("SELECT xprof_create_views(NULL)")
    db.query("CREATE TABLE xprof_kernel_stats(x)")
    assert "xprof_kernel_stats" in db.error("SELECT xprof_create_views('main')")
    assert db.column("SELECT name FROM sqlite_master") == ["xprof_kernel_stats"]


def test_schema_lists_the_columns_that_sqlite_sees(db):
    columns = {}
    for name, column in db.rows(
        "SELECT name, column FROM xprof_schema WHERE kind <> 'function' ORDER BY name, position"
    ):
        columns.setdefault(name, []).append(column)
    for name, listed in columns.items():
        assert listed == db.column("SELECT name FROM pragma_table_info(?)", name), name


def test_schema_tells_kinds_apart(db):
    db.check(
        """SELECT name, kind, signature, source, column, type FROM xprof_schema
           WHERE name IN ('xprof_version', 'xprof_discover', 'xprof_hlo_stats')
             AND coalesce(position, 1) = 1 ORDER BY name""",
        """
        name            | kind     | signature             | source                  | column | type
        xprof_discover  | table    | xprof_discover(under) | NULL                    | run    | TEXT
        xprof_hlo_stats | view     | NULL                  | sql/tools/hlo_stats.sql | run    | NULL
        xprof_version   | function | xprof_version()       | NULL                    | NULL   | NULL
        """,
    )
