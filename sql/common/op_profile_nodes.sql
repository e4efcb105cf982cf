-- The three trees of op_profile.
--
-- The views below use windows where GROUP BY would be plainer, so that a choice of run and tree
-- reaches the tables.
CREATE TEMP VIEW xprof__op_profile_groupings(group_by) AS
VALUES ('program'), ('category'), ('provenance');

-- XProf's op records over all hosts, with the sums that op_profile shows: one row per run and op.
--
-- A SparseCore op has a row too, whose `top_name` and `top_program_id` give its launcher.
-- `host` and `record` lead to an op's texts in xprof_fact_op_records.
CREATE TEMP VIEW xprof__op_profile_sums AS
SELECT
  run,
  run_has_sparse,
  name,
  parent_name IS NOT NULL AS is_sparse,
  coalesce(parent_program_id, program_id) AS top_program_id,
  coalesce(parent_name, name) AS top_name,
  coalesce(program_name, 'main') AS program_name,
  category,
  provenance,
  iif(deduplicated_name = '', name, deduplicated_name) AS twins,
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
FROM (
  SELECT
    run,
    EXISTS (
      SELECT 1 FROM xprof_fact_op_records WHERE run = own.run AND parent_name IS NOT NULL
    ) AS run_has_sparse
  FROM xprof_fact_hardware AS own
  GROUP BY run
)
CROSS JOIN xprof_fact_op_records USING (run)
GROUP BY name, program_id, parent_name, parent_program_id, run, run_has_sparse;

-- The same rows with more `top_*` columns, and the number of SparseCore ops under that op.
CREATE TEMP VIEW xprof__op_profile_records AS
-- Most runs have no such ops, and are spared the window.
SELECT
  *,
  program_name AS top_program_name,
  category AS top_category,
  provenance AS top_provenance,
  twins AS top_twins,
  time_ps AS top_ps,
  0 AS sparse_ops
FROM xprof__op_profile_sums
WHERE NOT run_has_sparse
UNION ALL
SELECT * FROM (
  SELECT
    *,
    first_value(program_name) OVER top,
    first_value(category) OVER top,
    first_value(provenance) OVER top,
    first_value(twins) OVER top,
    first_value(time_ps) OVER top,
    count(*) OVER top - 1
  FROM xprof__op_profile_sums
  WHERE run_has_sparse
  WINDOW top AS (
    PARTITION BY run, top_name, top_program_id ORDER BY is_sparse
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  )
);

-- Those ops with their place in each tree: one row per run, grouping and op.
--
-- `place` lists the nodes above the op as JSON strings, each with a letter for its kind in front.
-- An op that runs others, such as a `while`, has no node: its self time goes to its program.
CREATE TEMP VIEW xprof__op_profile_ops AS
WITH paths AS (
  SELECT
    *,
    time_ps <= self_ps OR sparse_ops > 0 AS has_node,
    -- The provenance without empty parts.
    replace(replace(replace(
      trim(top_provenance, '/'), '/', '/' || char(1)), char(1) || '/', ''), char(1), '') AS path
  FROM xprof__op_profile_records
  WHERE top_name NOT GLOB 'region*'
),
split AS (
  SELECT *, length(rtrim(path, replace(path, '/', ''))) AS last_slash FROM paths
),
cut AS (
  SELECT
    *,
    substr(path, 1, last_slash + instr(substr(path, last_slash + 1) || ':', ':') - 1) AS untyped
  FROM split
)
SELECT
  cut.*,
  group_by,
  '"r"'
  || iif(group_by = 'category', '', ',"p' || top_program_id || '"')
  || iif(
    group_by = 'provenance' AND has_node AND path <> '',
    ',' || replace(json_quote('s' || untyped), '/', '","s'),
    ''
  )
  || iif(has_node, ',' || json_quote('c' || top_category), '') AS place
FROM cut
CROSS JOIN xprof__op_profile_groupings;

-- The nodes of op_profile from the root down to the categories: one row per run, grouping and node.
--
-- `sort_key` is that of the node above it and then its own, so it lists a tree from the top, with
-- the longest of each node's children first.
CREATE TEMP VIEW xprof__op_profile_branches AS
WITH places AS (
  SELECT
    run, group_by, place,
    max(top_program_name) AS program_name,
    count(DISTINCT top_twins) AS families,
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
  WHERE NOT is_sparse
  GROUP BY run, group_by, place
  UNION ALL
  SELECT
    run, group_by, iif(has_idle, '"r","iIDLE"', '"r"'), NULL, 0, 0, 0, total_ps - op_ps,
    0, 0, 0, 0, 0, 0
  FROM xprof__op_profile_totals
  CROSS JOIN xprof__op_profile_groupings
),
levels AS (
  SELECT
    places.*,
    level.key AS depth,
    level.value AS label,
    coalesce(json_extract('[' || place || ']', '$[' || (level.key + 1) || ']'), '') AS next_label,
    group_concat(json_quote(level.value)) OVER (
      PARTITION BY run, group_by, place ORDER BY level.key
    ) AS node
  FROM places
  CROSS JOIN json_each('[' || place || ']') AS level
),
summed AS (
  SELECT
    run, group_by, place, node, depth, label, families,
    place = min(place) OVER below AS stands_for_node,
    max(program_name) OVER below AS program_name,
    sum(next_label <> '' AND nth = 1) OVER below AS children,
    occurrences,
    sum(iif(label GLOB 'c*', time_ps, self_ps)) OVER below AS time_ps,
    sum(normalized_ps) OVER below AS normalized_ps,
    sum(flops) OVER below AS flops,
    sum(model_flops) OVER below AS model_flops,
    sum(hbm_bytes) OVER below AS hbm_bytes,
    sum(read_bytes) OVER below AS read_bytes,
    sum(write_bytes) OVER below AS write_bytes
  FROM (
    SELECT *, row_number() OVER (PARTITION BY run, group_by, node, next_label) AS nth FROM levels
  )
  WINDOW below AS (PARTITION BY run, group_by, node)
),
keyed AS (
  SELECT
    *,
    group_concat(printf('%016x%s', ~time_ps, json_quote(label)), '') OVER (
      PARTITION BY run, group_by, place ORDER BY depth
    ) AS sort_key
  FROM summed
)
SELECT
  run,
  group_by,
  node AS place,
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
    WHEN 'p' THEN program_name
    ELSE substr(label, 2)
  END AS name,
  iif(label GLOB 'c*', families, children) AS children,
  iif(label GLOB 'c*', occurrences, 0) AS occurrences,
  time_ps, normalized_ps, flops, model_flops, hbm_bytes, read_bytes, write_bytes
FROM keyed
WHERE stands_for_node;

-- The nodes of op_profile under the categories: one row per run, grouping and node. Their depths
-- count from the category, which `place` names.
--
-- An op's family is the ops that the compiler found equal to it. One of two or more gets a node
-- above them, which takes its texts from the longest.
CREATE TEMP VIEW xprof__op_profile_leaves AS
WITH ops AS (
  SELECT *, printf('%016x', ~top_ps) || top_name || char(0) || top_program_id AS longest_first
  FROM xprof__op_profile_ops
  WHERE has_node
),
families AS (
  SELECT
    run, group_by, place, top_twins, longest_first,
    name, is_sparse, sparse_ops, host, record, tensor_cores,
    occurrences, time_ps, normalized_ps, flops, model_flops, hbm_bytes, read_bytes, write_bytes,
    longest_first = min(longest_first) OVER family AND NOT is_sparse AS is_longest,
    sum(NOT is_sparse) OVER family AS members,
    sum(occurrences) FILTER (WHERE NOT is_sparse) OVER family AS all_occurrences,
    sum(time_ps) FILTER (WHERE NOT is_sparse) OVER family AS all_time_ps,
    sum(normalized_ps) FILTER (WHERE NOT is_sparse) OVER family AS all_normalized_ps,
    sum(flops) FILTER (WHERE NOT is_sparse) OVER family AS all_flops,
    sum(model_flops) FILTER (WHERE NOT is_sparse) OVER family AS all_model_flops,
    sum(hbm_bytes) FILTER (WHERE NOT is_sparse) OVER family AS all_hbm_bytes,
    sum(read_bytes) FILTER (WHERE NOT is_sparse) OVER family AS all_read_bytes,
    sum(write_bytes) FILTER (WHERE NOT is_sparse) OVER family AS all_write_bytes
  FROM ops
  WINDOW family AS (PARTITION BY top_twins, place, run, group_by)
)
SELECT
  run,
  group_by,
  place,
  NULL AS sort_key,
  1 + (members > 1 AND NOT is_family) + is_sparse AS depth,
  CASE WHEN is_family THEN 'duplicates' WHEN is_sparse THEN 'sparse_core_op' ELSE 'op' END AS kind,
  name || iif(is_family, ' and its duplicate(s)', '') AS name,
  CASE WHEN is_family THEN members WHEN is_sparse THEN 0 ELSE sparse_ops END AS children,
  iif(is_family, all_occurrences, occurrences) AS occurrences,
  iif(is_family, all_time_ps, time_ps) AS time_ps,
  iif(is_family, all_normalized_ps, normalized_ps) AS normalized_ps,
  iif(is_family, all_flops, flops) AS flops,
  iif(is_family, all_model_flops, model_flops) AS model_flops,
  iif(is_family, all_hbm_bytes, hbm_bytes) AS hbm_bytes,
  iif(is_family, all_read_bytes, read_bytes) AS read_bytes,
  iif(is_family, all_write_bytes, write_bytes) AS write_bytes,
  host, record, tensor_cores, members, all_time_ps, top_twins, longest_first
FROM families
CROSS JOIN (SELECT 0 AS is_family UNION ALL SELECT 1)
WHERE NOT is_family OR (members > 1 AND is_longest);

-- All nodes of op_profile down to the ops: one row per run, grouping and node.
--
-- `max_rank` is the larger of two ranks: that of a leaf's family in the category, and that of its
-- op in the family. It is 0 for a branch.
CREATE TEMP VIEW xprof__op_profile_nodes AS
SELECT
  run,
  group_by,
  max(sort_key) OVER so_far || iif(host IS NULL, '', printf('%08x', count(*) OVER so_far))
    AS sort_key,
  sum(iif(host IS NULL, depth, 0)) OVER so_far + iif(host IS NULL, 0, depth) AS depth,
  max(
    sum(host IS NOT NULL AND depth = 1) OVER so_far,
    -- The ops so far, less those of earlier families.
    sum(kind = 'op') OVER so_far - sum(members * (depth = 1)) OVER so_far + members
  ) AS max_rank,
  kind, name, children, host, record, tensor_cores,
  occurrences, time_ps, normalized_ps, flops, model_flops, hbm_bytes, read_bytes, write_bytes
FROM (
  SELECT * FROM xprof__op_profile_leaves
  UNION ALL
  SELECT *, NULL AS host, NULL, NULL, 0 AS members, NULL, NULL, NULL
  FROM xprof__op_profile_branches
)
-- A category comes before its leaves.
WINDOW so_far AS (
  PARTITION BY run, group_by, place
  ORDER BY
    all_time_ps DESC NULLS FIRST, top_twins, longest_first, depth, time_ps DESC, record, host
  ROWS UNBOUNDED PRECEDING
);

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
