-- XProf's op profile: one row per node of its three trees, each node before its children and the
-- longest child first.
--
-- Choose a tree with `group_by`. Under the root come programs (unless grouped by category), the
-- parts of the framework's op names (if grouped by provenance), categories, duplicates and ops.
-- As in XProf, `while`, `call` and `conditional` have no node, so a program may be longer than its
-- children. The instructions inside a TPU's fusions are in xprof_hlo_op_parts.
--
-- Example:
--   SELECT depth, name, time_percent, flops_percent FROM op_profile
--   WHERE group_by = 'category' AND depth <= 2;
CREATE TEMP VIEW xprof_op_profile(
  -- The run's name.
  run,
  -- The tree: 'program', 'category' or 'provenance'.
  group_by,
  -- The node's place in that tree, from 1 for the root.
  position,
  -- 0 for the root. A node's parent is the last one before it with a lower depth.
  depth,
  -- 'root', 'idle', 'program', 'provenance', 'category', 'duplicates', 'op' or 'sparse_core_op'.
  kind,
  -- XProf's name for the node. A program whose HLO the profile lacks is called 'main'.
  name,
  -- How many rows lie directly under it.
  children,
  -- Its time on all devices.
  time_us,
  -- That time as a share of the root's, 0 to 100. NULL if the root's is zero.
  time_percent,
  -- Device events of its ops; on a GPU each kernel counts. 0 above the categories.
  occurrences,
  -- XProf's count of their FLOPs.
  model_flops,
  -- That count, scaled to the device's 16-bit rate.
  flops,
  -- Their rate as a share of the device's peak, which XProf caps at 100. Like the other shares of
  -- a peak, NULL if that is unknown or the node took no time.
  flops_percent,
  -- Bytes read from or written to main memory.
  hbm_bytes,
  -- Their rate as a share of the peak, 0 to 100.
  hbm_percent,
  -- Bytes read from memory on the chip.
  on_chip_read_bytes,
  -- Their rate as a share of the peak, 0 to 100.
  on_chip_read_percent,
  -- Bytes written to memory on the chip.
  on_chip_write_bytes,
  -- Their rate as a share of the peak, 0 to 100.
  on_chip_write_percent,
  -- The op's program. Like the rest, NULL above the ops; for duplicates, the longest one's.
  program_id,
  -- Its category.
  category,
  -- The framework op that it comes from, as 'name:type'.
  provenance,
  -- 'file:line' of its innermost frame. NULL if unknown.
  source_info,
  -- Its HLO text.
  expression,
  -- With `record`, its key in xprof_fact_op_records and xprof_hlo_op_parts.
  host,
  -- See `host`.
  record
) AS
WITH nodes AS (
  SELECT
    nodes.*,
    row_number() OVER (PARTITION BY nodes.run, group_by ORDER BY sort_key) AS position
  FROM xprof__op_profile_nodes AS nodes
),
timed AS (
  SELECT
    nodes.*,
    -- The root also holds the time of the ops that XProf leaves out of the tree.
    iif(kind = 'root', total_ps, time_ps) AS node_ps,
    total_ps, peak_gflops, peak_hbm_gbps, peak_read_gbps, peak_write_gbps
  FROM nodes
  JOIN xprof__op_profile_totals AS totals ON totals.run = nodes.run
)
SELECT
  timed.run,
  group_by,
  position,
  depth,
  kind,
  timed.name,
  children,
  node_ps / 1e6,
  100.0 * node_ps / total_ps,
  timed.occurrences,
  timed.model_flops,
  timed.flops,
  min(100, 1e5 * timed.flops / coalesce(nullif(timed.normalized_ps, 0), node_ps)
    / peak_gflops),
  timed.hbm_bytes,
  min(100, 1e5 * timed.hbm_bytes / node_ps / peak_hbm_gbps),
  read_bytes,
  min(100, 1e5 * read_bytes / node_ps / peak_read_gbps),
  write_bytes,
  min(100, 1e5 * write_bytes / node_ps / peak_write_gbps),
  program_id,
  category,
  provenance,
  source_file || ':' || source_line,
  expression,
  timed.host,
  timed.record
FROM timed
LEFT JOIN xprof_fact_op_records AS op
  ON op.run = timed.run AND op.host = timed.host AND op.record = timed.record
ORDER BY timed.run, group_by, position;
