"""What differs between Datasette 0.65 and 1.0."""

import sqlite3
from typing import Any

from datasette.utils.sqlite import sqlite3 as driver
from datasette.version import __version_info__

__all__ = ["IS_VERSION_1", "driver", "ensure_may_query", "new_connection", "query_url", "store"]

IS_VERSION_1 = int(__version_info__[0]) >= 1


def new_connection(database: str = ":memory:", **options: Any) -> sqlite3.Connection:
    """With Datasette's driver, whose errors it catches and whose connections share profiles."""
    db: sqlite3.Connection = driver.connect(database, check_same_thread=False, **options)
    return db


def query_url(datasette: Any, database: str) -> str:
    return str(datasette.urls.database(database)) + "/-/query" * IS_VERSION_1


async def ensure_may_query(datasette: Any, actor: Any, database: str) -> None:
    if IS_VERSION_1:
        from datasette.resources import DatabaseResource

        resource = DatabaseResource(database)
        await datasette.ensure_permission(action="execute-sql", resource=resource, actor=actor)
    else:
        await datasette.ensure_permissions(actor, [("view-database", database), "view-instance"])
        await datasette.ensure_permissions(actor, [("execute-sql", database)])


async def store(datasette: Any, database: str, metadata: dict[str, Any]) -> None:
    """Gives 1.0 what 0.65 asks for through hooks. What the user configured takes precedence."""
    if "description_html" not in await datasette.get_database_metadata(database):
        html = metadata["description_html"]
        await datasette.set_database_metadata(database, "description_html", html)
    tables = metadata["tables"]
    internal = datasette.get_internal_database()
    await internal.execute_write_many(
        """INSERT OR IGNORE INTO metadata_resources(database_name, resource_name, key, value)
        VALUES (?, ?, 'description_html', ?)""",
        [(database, name, table["description_html"]) for name, table in tables.items()],
    )
    await internal.execute_write_many(
        """INSERT OR IGNORE INTO metadata_columns
          (database_name, resource_name, column_name, key, value)
        VALUES (?, ?, ?, 'description', ?)""",
        [
            (database, name, *column)
            for name in tables
            for column in tables[name]["columns"].items()
        ],
    )
    config = datasette.config.setdefault("databases", {}).setdefault(database, {})
    for name, table in tables.items():
        settings = config.setdefault("tables", {}).setdefault(name, {})
        for key in ("facets", "size"):
            settings.setdefault(key, table[key])
    for name, query in metadata["queries"].items():
        if name not in config.get("queries", {}):
            await datasette.add_query(database, name, **query)
