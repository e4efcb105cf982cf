"""Builds the JSON of Grafana's dashboards, for the data source frser-sqlite-datasource."""

import textwrap
from typing import Any

Json = dict[str, Any]

DATA_SOURCE = {"type": "frser-sqlite-datasource", "uid": "xprof"}
GRID_WIDTH = 24

# A column's name gives its unit and, for the parts of a device's time, its color.
_UNITS = {".*_us": "\N{MICRO SIGN}s", ".*percent": "percent", ".*bytes": "bytes", ".*_ms": "ms"}
_COLORS = {"compute": "blue", "communication": "orange", "copies": "green", "idle": "#8e949e"}


def _override(pattern: str, name: str, value: Any) -> Json:
    matcher = {"id": "byRegexp", "options": f"^{pattern}$"}
    return {"matcher": matcher, "properties": [{"id": name, "value": value}]}


def _overrides(sql: str) -> list[Json]:
    units = [_override(key, "unit", unit) for key, unit in _UNITS.items() if key[2:] in sql]
    colors = [
        _override(name, "color", {"mode": "fixed", "fixedColor": color})
        for name, color in _COLORS.items()
        if f"AS {name}" in sql
    ]
    return units + colors


def _panel(
    kind: str, title: str, sql: str, size: tuple[int, int], options: Json, **field: Any
) -> Json:
    sql = textwrap.dedent(sql).strip()
    target = {
        "refId": "A",
        "datasource": DATA_SOURCE,
        "queryType": "time series" if kind == "timeseries" else "table",
        "timeColumns": ["time"],
        "rawQueryText": sql,
        "queryText": sql,
    }
    return {
        "type": kind,
        "title": title,
        "gridPos": {"w": size[0], "h": size[1]},
        "datasource": DATA_SOURCE,
        "targets": [target],
        "options": options,
        "fieldConfig": {"defaults": field, "overrides": _overrides(sql)},
    }


def stat(title: str, sql: str) -> Json:
    options = {
        "reduceOptions": {"calcs": ["lastNotNull"]},
        "colorMode": "none",
        "graphMode": "none",
    }
    return _panel("stat", title, sql, (4, 3), options)


def table(title: str, sql: str, width: int = GRID_WIDTH, height: int = 8) -> Json:
    return _panel("table", title, sql, (width, height), {"cellHeight": "sm"})


def link_runs(panel: Json, uid: str) -> Json:
    """Makes each name in the column `run` open that dashboard on its run."""
    link = {"title": "Open this run", "url": f"/d/{uid}?var-run=${{__value.raw:percentencode}}"}
    panel["fieldConfig"]["overrides"].append(_override("run", "links", [link]))
    return panel


def bars(title: str, sql: str, unit: str, orientation: str = "horizontal") -> Json:
    """The first column names the bars, and the others are stacked."""
    options = {
        "orientation": orientation,
        "stacking": "normal",
        "showValue": "never",
        "xTickLabelSpacing": 100 if orientation == "vertical" else 0,
    }
    custom = {"fillOpacity": 90, "lineWidth": 0}
    return _panel("barchart", title, sql, (12, 9), options, unit=unit, custom=custom)


def trend(title: str, sql: str) -> Json:
    """A line over the first column, which ascends."""
    custom = {"lineInterpolation": "stepAfter", "fillOpacity": 20, "showPoints": "never"}
    return _panel("trend", title, sql, (12, 9), {}, custom=custom, min=0)


def log_scatter(title: str, sql: str) -> Json:
    """The second column over the first."""
    custom = {"show": "points", "scaleDistribution": {"type": "log", "log": 10}}
    options = {"mapping": "auto", "series": [{}]}
    panel = _panel("xychart", title, sql, (12, 9), options, custom=custom)
    return {**panel, "pluginVersion": "11.4.0"}  # Grafana rewrites the options of older ones.


def over_time(title: str, sql: str, unit: str, series: str | None = None) -> Json:
    """A line for each numeric column, or for each value of the text column `series`."""
    names = {"displayName": f"${{__field.labels.{series}}}"} if series else {}
    custom = {"showPoints": "always", "pointSize": 5, "spanNulls": True}
    options = {"tooltip": {"mode": "multi", "sort": "desc"}}
    return _panel(
        "timeseries", title, sql, (12, 9), options, unit=unit, min=0, custom=custom, **names
    )


def picker(name: str, label: str, sql: str) -> Json:
    return {
        "type": "query",
        "name": name,
        "label": label,
        "datasource": DATA_SOURCE,
        "query": " ".join(sql.split()),
        "refresh": 1,  # When the dashboard loads.
        "sort": 0,  # As the query says.
    }


def _laid_out(panels: list[Json]) -> list[Json]:
    x = y = row_height = 0
    for number, panel in enumerate(panels, start=1):
        place = panel["gridPos"]
        if x + place["w"] > GRID_WIDTH:
            x, y, row_height = 0, y + row_height, 0
        panel["id"], place["x"], place["y"] = number, x, y
        x, row_height = x + place["w"], max(row_height, place["h"])
    return panels


def dashboard(uid: str, title: str, pickers: list[Json], panels: list[Json]) -> Json:
    has_time = any(panel["type"] == "timeseries" for panel in panels)
    return {
        "uid": uid,
        "title": title,
        "tags": ["xprof"],
        "schemaVersion": 39,
        "time": {"from": "now-1y", "to": "now"},
        "timepicker": {"hidden": not has_time},
        "links": [{"type": "dashboards", "tags": ["xprof"], "includeVars": True}],
        "templating": {"list": pickers},
        "panels": _laid_out(panels),
    }
