-- tool_names as XProf's xspace_to_tool_names returns it: one row per run.
CREATE TEMP VIEW xprof_tool_names_json(
  -- The run's name.
  run,
  -- An array of the names.
  json
) AS
SELECT run, json_group_array(tool)
FROM (SELECT run, tool FROM xprof_tool_names)
GROUP BY run;
