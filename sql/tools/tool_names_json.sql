-- tool_names as XProf's xspace_to_tool_names returns it: one row per run.
CREATE TEMP VIEW xprof_tool_names_json(
  -- The run's name.
  run,
  -- An array of the names.
  json
) AS
SELECT
  runs.run,
  (SELECT json_group_array(tool) FROM (SELECT tool FROM xprof_tool_names WHERE run = runs.run))
FROM xprof_runs AS runs;
