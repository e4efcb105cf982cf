-- The three trees of op_profile.
CREATE TEMP VIEW xprof__op_profile_groupings(group_by) AS
VALUES ('program'), ('category'), ('provenance');

-- XProf's op records over all hosts, with the sums that op_profile shows: one row per run and op,
-- and per SparseCore op under the op that launched it. `host` and `record` lead to its texts.
CREATE TEMP VIEW xprof__op_profile_records AS
SELECT
  run,
  coalesce(parent_program_id, program_id) AS top_program_id,
  coalesce(parent_name, name) AS top_name,
  parent_name IS NOT NULL AS is_sparse,
  program_name,
  name,
  category,
  provenance,
  deduplicated_name,
  min(host) AS host,
  record,
  sum(tensor_cores) AS tensor_cores,
  sum(occurrences) AS occurrences,
  sum(time_ps) AS time_ps,
  sum(self_ps) AS self_ps,
  sum(normalized_ps) AS normalized_ps,
  total(flops) AS flops,
  total(model_flops) AS model_flops,
  total(hbm_bytes) AS hbm_bytes,
  total(cmem_read_bytes + vmem_read_bytes) AS read_bytes,
  total(cmem_write_bytes + vmem_write_bytes) AS write_bytes
FROM xprof_fact_op_records
GROUP BY run, name, program_id, parent_name, parent_program_id;

-- The same without the SparseCore ops, which are only counted. Bare columns come from the row that
-- min() picks, which is the op's own.
CREATE TEMP VIEW xprof__op_profile_sums AS
SELECT
  run,
  top_program_id AS program_id,
  top_name AS name,
  min(is_sparse),
  count(*) - 1 AS sparse_ops,
  coalesce(program_name, 'main') AS program_name,
  category,
  provenance,
  iif(deduplicated_name = '', name, deduplicated_name) AS twins,
  occurrences, time_ps, self_ps, normalized_ps,
  flops, model_flops, hbm_bytes, read_bytes, write_bytes
FROM xprof__op_profile_records
GROUP BY run, top_name, top_program_id;

-- The ops of op_profile with their place in each tree: one row per run, grouping and op.
--
-- `place` lists the nodes above the op as JSON strings, each with a letter for its kind in front.
-- An op that runs others, such as a `while`, has no node: its self time goes to its program.
CREATE TEMP VIEW xprof__op_profile_ops AS
SELECT
  ops.*,
  group_by,
  '"r"'
  || iif(group_by = 'category', '', ',"p' || program_id || '"')
  || iif(
    group_by = 'provenance' AND has_node AND path <> '',
    ',' || replace(json_quote('s' || path_head || path_tail), '/', '","s'),
    ''
  )
  || iif(has_node, ',' || json_quote('c' || category), '') AS place
FROM (
  SELECT
    *,
    substr(path, length(path_head) + 1, instr(substr(path, length(path_head) + 1) || ':', ':') - 1)
      AS path_tail
  FROM (
    SELECT *, rtrim(path, replace(path, '/', '')) AS path_head
    FROM (
      SELECT
        *,
        time_ps <= self_ps OR sparse_ops > 0 AS has_node,
        -- Without empty parts.
        replace(replace(replace(
          trim(provenance, '/'), '/', '/' || char(1)), char(1) || '/', ''), char(1), '') AS path
      FROM xprof__op_profile_sums
    )
  )
) AS ops
CROSS JOIN xprof__op_profile_groupings
WHERE name NOT GLOB 'region*';

-- The nodes of op_profile from the root down to the categories: one row per run, grouping and node.
--
-- `sort_key` joins those of the nodes above it to its own, so it lists a tree from the top with
-- the longest of each node's children first.
CREATE TEMP VIEW xprof__op_profile_branches AS
WITH places AS (
  SELECT
    run, group_by, place, max(program_name) AS program_name,
    count(DISTINCT twins) AS groups,
    sum(occurrences) AS occurrences,
    sum(time_ps) AS time_ps,
    sum(self_ps) AS self_ps,
    sum(normalized_ps) AS normalized_ps,
    total(flops * has_node) AS flops,
    total(model_flops * has_node) AS model_flops,
    total(hbm_bytes * has_node) AS hbm_bytes,
    total(read_bytes * has_node) AS read_bytes,
    total(write_bytes * has_node) AS write_bytes
  FROM xprof__op_profile_ops
  GROUP BY run, group_by, place
  UNION ALL
  SELECT
    run, group_by, iif(count(total_ps), '"r","iIDLE"', '"r"'), NULL, 0, 0, 0,
    coalesce(sum(total_ps - op_ps), 0), 0, 0, 0, 0, 0, 0
  FROM xprof_fact_hardware
  LEFT JOIN xprof_fact_op_totals USING (run, host)
  CROSS JOIN xprof__op_profile_groupings
  GROUP BY run, group_by
),
levels AS (
  SELECT
    places.*,
    level.key AS depth,
    level.value AS label,
    json_extract('[' || place || ']', '$[' || (level.key + 1) || ']') AS next_label,
    group_concat(json_quote(level.value)) OVER (
      PARTITION BY run, group_by, place ORDER BY level.key
    ) AS node
  FROM places
  CROSS JOIN json_each('[' || place || ']') AS level
),
timed AS (
  SELECT
    *,
    sum(iif(label GLOB 'c*', time_ps, self_ps)) OVER (PARTITION BY run, group_by, node) AS node_ps
  FROM levels
),
keyed AS (
  SELECT
    *,
    group_concat(printf('%016x%s', ~node_ps, json_quote(label)), '') OVER (
      PARTITION BY run, group_by, place ORDER BY depth
    ) AS sort_key
  FROM timed
)
SELECT
  run,
  group_by,
  node,
  sort_key,
  depth,
  CASE substr(label, 1, 1)
    WHEN 'r' THEN 'root'
    WHEN 'i' THEN 'idle'
    WHEN 'p' THEN 'program'
    WHEN 's' THEN 'provenance'
    ELSE 'category'
  END AS kind,
  CASE substr(label, 1, 1)
    WHEN 'r' THEN 'by_' || group_by
    WHEN 'p' THEN max(program_name)
    ELSE substr(label, 2)
  END AS name,
  iif(label GLOB 'c*', sum(groups), count(DISTINCT next_label)) AS children,
  iif(label GLOB 'c*', sum(occurrences), 0) AS occurrences,
  node_ps AS time_ps,
  sum(normalized_ps) AS normalized_ps,
  total(flops) AS flops,
  total(model_flops) AS model_flops,
  total(hbm_bytes) AS hbm_bytes,
  total(read_bytes) AS read_bytes,
  total(write_bytes) AS write_bytes
FROM keyed
GROUP BY run, group_by, node;

-- The nodes of op_profile under the categories: one row per run, grouping and node.
--
-- An op's twins are the ops that the compiler found equal to it. Two or more get a node above them,
-- which takes its texts from the longest.
CREATE TEMP VIEW xprof__op_profile_leaves AS
WITH sized AS (
  SELECT
    run, group_by, place, twins, program_id, name, sparse_ops, time_ps,
    sum(time_ps) OVER family AS twins_ps,
    count(*) OVER family > 1 AS has_twins
  FROM xprof__op_profile_ops
  WHERE has_node
  WINDOW family AS (PARTITION BY run, group_by, place, twins)
),
ranked AS (
  SELECT
    *,
    dense_rank() OVER (PARTITION BY run, group_by, place ORDER BY twins_ps DESC, twins) AS rank
  FROM (
    SELECT *, iif(has_twins, row_number() OVER (
      PARTITION BY run, group_by, place, twins ORDER BY time_ps DESC, name, program_id
    ), 1) AS twin_rank
    FROM sized
  )
)
SELECT
  ranked.run,
  group_by,
  place,
  printf('%08x', rank) || iif(is_group, '', printf('%08x', twin_rank))
    || iif(is_sparse, printf('%016x%08x%s', ~records.time_ps, record, host), '') AS sort_key,
  1 + (has_twins AND NOT is_group) + is_sparse AS depth,
  CASE WHEN is_group THEN 'duplicates' WHEN is_sparse THEN 'sparse_core_op' ELSE 'op' END AS kind,
  records.name || iif(is_group, ' and its duplicate(s)', '') AS name,
  CASE WHEN is_group THEN count(*) WHEN is_sparse THEN 0 ELSE sparse_ops END AS children,
  sum(occurrences) AS occurrences,
  sum(records.time_ps) AS time_ps,
  sum(normalized_ps) AS normalized_ps,
  total(flops) AS flops,
  total(model_flops) AS model_flops,
  total(hbm_bytes) AS hbm_bytes,
  total(read_bytes) AS read_bytes,
  total(write_bytes) AS write_bytes,
  max(rank, min(twin_rank)) AS max_rank,
  host,
  record,
  tensor_cores
FROM ranked
JOIN xprof__op_profile_records AS records
  ON records.run = ranked.run AND top_name = ranked.name AND top_program_id = ranked.program_id
CROSS JOIN (SELECT 0 AS is_group UNION ALL SELECT 1)
WHERE NOT is_group OR (has_twins AND NOT is_sparse)
GROUP BY
  ranked.run, group_by, place, rank, iif(is_group, 0, twin_rank),
  iif(is_sparse, host || ' ' || record, '');

-- All nodes of op_profile down to the ops: one row per run, grouping and node.
CREATE TEMP VIEW xprof__op_profile_nodes AS
SELECT
  run, group_by, sort_key, depth, kind, name, children, occurrences, time_ps, normalized_ps,
  flops, model_flops, hbm_bytes, read_bytes, write_bytes,
  0 AS max_rank, NULL AS host, NULL AS record, NULL AS tensor_cores
FROM xprof__op_profile_branches
UNION ALL
SELECT
  leaves.run, leaves.group_by, category.sort_key || leaves.sort_key, category.depth + leaves.depth,
  leaves.kind, leaves.name, leaves.children, leaves.occurrences, leaves.time_ps,
  leaves.normalized_ps, leaves.flops, leaves.model_flops, leaves.hbm_bytes, leaves.read_bytes,
  leaves.write_bytes, max_rank, host, record, tensor_cores
FROM xprof__op_profile_leaves AS leaves
JOIN xprof__op_profile_branches AS category
  ON category.run = leaves.run AND category.group_by = leaves.group_by AND node = place;

-- What the nodes of op_profile are measured against: one row per run.
CREATE TEMP VIEW xprof__op_profile_totals AS
SELECT
  run,
  coalesce(max(nullif(platform, 'CPU')), 'CPU_ONLY') AS device_type,
  count(total_ps) > 0 AS has_idle,
  coalesce(sum(total_ps), 0) AS total_ps,
  coalesce(sum(op_ps), 0) AS op_ps,
  total(normalized_op_ps) AS normalized_op_ps,
  max(peak_gflops) AS peak_gflops,
  max(peak_hbm_gbps) AS peak_hbm_gbps,
  max(peak_sram_read_gbps) AS peak_read_gbps,
  max(peak_sram_write_gbps) AS peak_write_gbps
FROM xprof_fact_hardware
LEFT JOIN xprof_fact_op_totals USING (run, host)
GROUP BY run;
