-- XProf's JSON for trace_viewer: one row per run.
--
-- Unlike xprof_trace_json it has no async ops, and it ends with an empty event, as XProf's does.
--
-- Example:
--   SELECT json_array_length(json, '$.traceEvents') FROM xprof_trace_viewer_json;
CREATE TEMP VIEW xprof_trace_viewer_json(
  -- The run's name.
  run,
  -- The document.
  json
) AS
SELECT
  run,
  (
    SELECT json_object(
      'displayTimeUnit', 'ns',
      'metadata', json_object('highres-ticks', json('true')),
      'traceEvents', json_group_array(json(json))
    )
    FROM (
      SELECT json FROM xprof_trace_events WHERE run = runs.run AND in_xprof
      UNION ALL
      SELECT '{}'
    )
  )
FROM xprof__traceable_runs AS runs;
