-- What XProf shows of op_profile's nodes and of the instructions inside its ops: one row per run,
-- grouping and node. Unless grouped by provenance, a node keeps its first 100 children.
--
-- Each op comes once for itself and once with each of its parts, which take no time.
CREATE TEMP VIEW xprof__op_profile_shown AS
SELECT
  nodes.run,
  group_by,
  sort_key,
  part.position,
  nodes.depth + coalesce(part.depth, 0) AS depth,
  iif(is_part, 'part', kind) AS kind,
  coalesce(part.name, nodes.name) AS name,
  CASE
    WHEN is_part THEN part.children
    WHEN kind = 'duplicates' THEN nodes.children
    ELSE nodes.children + (
      SELECT count(*) FROM xprof_hlo_op_parts
      WHERE run = nodes.run AND host = nodes.host AND record = nodes.record AND depth = 1
    )
  END AS children,
  iif(is_part, max(nodes.tensor_cores, 1), nodes.occurrences) AS occurrences,
  iif(is_part, 0, nodes.time_ps) AS time_ps,
  iif(is_part, 0, nodes.normalized_ps) AS normalized_ps,
  iif(is_part, coalesce(part.flops, 0) * max(nodes.tensor_cores, 1), nodes.flops) AS flops,
  iif(is_part, coalesce(part.model_flops, 0) * max(nodes.tensor_cores, 1), nodes.model_flops)
    AS model_flops,
  iif(is_part, 0, nodes.hbm_bytes) AS hbm_bytes,
  iif(is_part, 0, read_bytes) AS read_bytes,
  iif(is_part, 0, write_bytes) AS write_bytes,
  CASE WHEN op.record IS NOT NULL OR kind = 'idle' THEN json_object(
    'op', '',
    'expression', coalesce(part.expression, op.expression, ''),
    'provenance', iif(
      kind = 'duplicates' AND op.category GLOB '* fusion', '',
      coalesce(part.provenance, op.provenance, '')
    ),
    'category', coalesce(part.category, op.category, 'IDLE'),
    'computationPrimitiveSize', 0,
    'fingerprint', '0',
    'programId', iif(is_part AND part.flops IS NULL, '0', coalesce(op.program_id, '0')),
    'sourceInfo', json_object(
      'fileName', coalesce(iif(is_part, part.source_file, op.source_file), ''),
      -- XProf's "no line" is -1 on a GPU and 0 on a TPU.
      'lineNumber', coalesce(
        iif(is_part, part.source_line, op.source_line),
        iif(op.core_type = '', -1, 0)
      ),
      'stackFrame', coalesce(iif(is_part, part.source_stack, op.source_stack), '')
    ),
    'xprofKernelMetadata', iif(
      NOT is_part AND json_valid(op.kernel_metadata),
      '' || json_extract(op.kernel_metadata, '$'),
      ''
    )
  ) END AS xla
FROM xprof__op_profile_nodes AS nodes
CROSS JOIN (SELECT 0 AS is_part UNION ALL SELECT 1)
LEFT JOIN xprof_hlo_op_parts AS part
  ON is_part AND kind <> 'duplicates'
  AND part.run = nodes.run AND part.host = nodes.host AND part.record = nodes.record
LEFT JOIN xprof_fact_op_records AS op
  ON op.run = nodes.run AND op.host = nodes.host AND op.record = nodes.record
WHERE (NOT is_part OR part.position IS NOT NULL)
  AND (group_by = 'provenance' OR max(nodes.max_rank, coalesce(part.max_rank, 0)) <= 100);

-- The text of op_profile's JSON, in order: one row per run, grouping, tree and node.
CREATE TEMP VIEW xprof__op_profile_text AS
WITH nodes AS (
  SELECT
    shown.*,
    has_idle AND with_idle AND kind = 'root' AND children = 1 AS is_only_idle,
    children - (has_idle AND NOT with_idle AND kind = 'root') AS tree_children,
    with_idle,
    iif(with_idle, total_ps, op_ps) AS tree_ps,
    iif(kind = 'root', iif(with_idle, total_ps, op_ps), time_ps) AS node_ps,
    device_type, coalesce(normalized_op_ps / op_ps, 0) AS time_scale,
    peak_gflops, peak_hbm_gbps, peak_read_gbps, peak_write_gbps
  FROM xprof__op_profile_shown AS shown
  JOIN xprof__op_profile_totals AS totals ON totals.run = shown.run
  CROSS JOIN (SELECT 1 AS with_idle UNION ALL SELECT 0)
  WHERE with_idle OR kind <> 'idle'
),
rated AS (
  SELECT
    *,
    coalesce(1e3 * flops / iif(normalized_ps, normalized_ps, node_ps) / peak_gflops, 0) AS used,
    coalesce(1.0 * node_ps / tree_ps, 0) AS share
  FROM nodes
  -- XProf replaces a root that holds nothing else with its idle node.
  WHERE NOT is_only_idle
),
-- A node is written up to its list of children, and closed once the next is not inside it.
opened AS (
  SELECT
    run, group_by, NOT with_idle AS tree, sort_key, position, depth, device_type, time_scale,
    '{"name":' || json_quote(name)
    || ',"metrics":' || json_object(
      'flops', min(used, 1) * share,
      'bandwidthUtils', json_array(
        coalesce(min(1, 1e3 * hbm_bytes / node_ps / peak_hbm_gbps), 0),
        coalesce(min(1, 1e3 * read_bytes / node_ps / peak_read_gbps), 0),
        coalesce(min(1, 1e3 * write_bytes / node_ps / peak_write_gbps), 0)
      ),
      'rawTime', node_ps,
      'rawFlops', model_flops,
      'rawBytesAccessedArray', json_array(
        iif(node_ps, hbm_bytes, 0), iif(node_ps, read_bytes, 0), iif(node_ps, write_bytes, 0)
      ),
      'occurrences', occurrences,
      'avgTimePs', coalesce(1.0 * node_ps / occurrences, 0),
      'bf16Flops', flops,
      'uncappedFlops', used * share,
      'normalizedTimePs', normalized_ps
    )
    || coalesce(',"xla":' || xla, '')
    || ',"numChildren":' || tree_children || ',"children":[' AS json
  FROM rated
)
SELECT
  run,
  group_by,
  iif(
    lag(depth) OVER listed IS NULL,
    printf(
      iif(tree, ',"by%s%sExcludeIdle":', '{"by%s%s":'),
      upper(substr(group_by, 1, 1)), substr(group_by, 2)
    ),
    ''
  )
  || json
  || replace(
    hex(zeroblob(depth + 1 - coalesce(lead(depth) OVER listed, first_value(depth) OVER listed))),
    '00', ']}'
  )
  || CASE
    WHEN lead(depth) OVER listed <= depth THEN ','
    WHEN lead(depth) OVER listed IS NULL AND tree
      THEN ',"deviceType":"' || device_type
        || '","aggDvfsTimeScaleMultiplier":' || time_scale || '}'
    ELSE ''
  END AS piece
FROM opened
WINDOW listed AS (PARTITION BY run, group_by, tree ORDER BY sort_key, position);

-- XProf's op_profile as JSON: one row per run and grouping.
--
-- Example:
--   SELECT length(json) FROM xprof_op_profile_json WHERE group_by = 'category';
CREATE TEMP VIEW xprof_op_profile_json(
  -- The run's name.
  run,
  -- 'program', 'category' or 'provenance'.
  group_by,
  -- The document: the tree with idle time, and the tree without.
  json
) AS
-- One SELECT for each, so that only the chosen tree is built.
SELECT run, 'program', group_concat(piece, '')
FROM xprof__op_profile_text WHERE group_by = 'program' GROUP BY run
UNION ALL
SELECT run, 'category', group_concat(piece, '')
FROM xprof__op_profile_text WHERE group_by = 'category' GROUP BY run
UNION ALL
SELECT run, 'provenance', group_concat(piece, '')
FROM xprof__op_profile_text WHERE group_by = 'provenance' GROUP BY run;
