-- The tools that XProf offers for a run: one row per tool, in the order of its menu.
--
-- As in XProf, only the first host counts, and the first eight are offered even where they have
-- nothing to show. xprof-sql takes each name as it is spelt here, if it has that tool.
--
-- Example:
--   SELECT tool FROM xprof_tool_names;
CREATE TEMP VIEW xprof_tool_names(
  -- The run's name.
  run,
  -- XProf's name for the tool. The @ of trace_viewer@ marks its streaming form.
  tool,
  -- The tool's place in XProf's list of all tools.
  position
) AS
WITH tools(position, tool, needs) AS (
  VALUES
    (1, 'trace_viewer@', NULL),
    (2, 'overview_page', NULL),
    (3, 'input_pipeline_analyzer', NULL),
    (4, 'framework_op_stats', NULL),
    (5, 'memory_profile', NULL),
    (6, 'op_profile', NULL),
    (7, 'hlo_stats', NULL),
    (8, 'roofline_model', NULL),
    (9, 'kernel_stats', 'gpu'),
    (10, 'memory_viewer', 'hlo'),
    (11, 'graph_viewer', 'hlo'),
    (12, 'megascale_stats', 'megascale'),
    (13, 'perf_counters', 'counters'),
    (14, 'utilization_viewer', 'counters'),
    (15, 'kernel_utilization', 'counters')
)
SELECT run, tool, position
FROM xprof_hosts
CROSS JOIN xprof_fact_contents USING (run, host)
CROSS JOIN tools
WHERE host_index = 0
  AND CASE needs
    WHEN 'gpu' THEN has_gpu
    WHEN 'hlo' THEN has_hlo
    WHEN 'megascale' THEN has_megascale
    WHEN 'counters' THEN has_counters
    ELSE 1
  END
ORDER BY run, position;
