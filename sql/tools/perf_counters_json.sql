-- XProf's perf_counters as JSON: one row per run.
--
-- Example:
--   SELECT json_array_length(json, '$.rows') FROM xprof_perf_counters_json;
CREATE TEMP VIEW xprof_perf_counters_json(
  -- The run's name.
  run,
  -- The document.
  json
) AS
SELECT run, json_object(
  'cols', json('[
    {"id": "Host", "label": "Host", "type": "string"},
    {"id": "Chip", "label": "Chip", "type": "number"},
    {"id": "Kernel", "label": "Kernel", "type": "string"},
    {"id": "Sample", "label": "Sample", "type": "number"},
    {"id": "Counter", "label": "Counter", "type": "string"},
    {"id": "Value", "label": "Value (Hex)", "type": "number"},
    {"id": "Description", "label": "Description", "type": "string"},
    {"id": "Set", "label": "Set", "type": "string"}
  ]'),
  'rows', json((
    SELECT json_group_array(json_object('c', json_array(
      json_object('v', Host),
      json_object('v', 1.0 * Chip),
      json_object('v', Kernel),
      json_object('v', 1.0 * Sample),
      json_object('v', Counter),
      json_object('f', hex, 'v', Value),
      json_object('v', Description),
      json_object('v', "Set")
    )))
    FROM xprof_perf_counters
    WHERE run = runs.run
  ))
)
FROM xprof_runs AS runs;
