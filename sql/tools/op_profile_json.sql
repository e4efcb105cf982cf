-- What XProf shows of op_profile's nodes and of the instructions inside its ops: one row per run,
-- grouping and node. Unless grouped by provenance, a node keeps its first 100 children.
--
-- Each op comes once for itself and once with each of its parts, which take no time.
CREATE TEMP VIEW xprof__op_profile_shown AS
SELECT
  nodes.run,
  group_by,
  sort_key,
  nodes.host,
  nodes.record,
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
  iif(is_part, 0, write_bytes) AS write_bytes
FROM xprof__op_profile_nodes AS nodes
CROSS JOIN (SELECT 0 AS is_part UNION ALL SELECT 1)
LEFT JOIN xprof_hlo_op_parts AS part
  ON is_part AND kind <> 'duplicates'
  AND part.run = nodes.run AND part.host = nodes.host AND part.record = nodes.record
WHERE (NOT is_part OR part.position IS NOT NULL)
  AND (group_by = 'provenance' OR max(nodes.max_rank, coalesce(part.max_rank, 0)) <= 100);

-- Those nodes in the tree with idle time and in the tree without, each in order: one row per run,
-- grouping, node and tree. `next_depth` is that of the tree's next node, and `top_depth` that of
-- its first.
CREATE TEMP VIEW xprof__op_profile_listed AS
WITH listed AS (
  SELECT
    run, group_by, host, record, position, depth, kind, name, children,
    occurrences, time_ps, normalized_ps, flops, model_flops, hbm_bytes, read_bytes, write_bytes,
    first_value(children) OVER tree AS root_children,
    lead(depth) OVER tree AS following,
    iif(lead(kind) OVER tree = 'idle', lead(depth, 2) OVER tree, lead(depth) OVER tree)
      AS following_but_idle
  FROM xprof__op_profile_shown
  WINDOW tree AS (
    PARTITION BY run, group_by ORDER BY sort_key, position
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
  )
)
SELECT
  listed.*,
  with_idle,
  -- XProf replaces a root that holds nothing else with its idle node.
  has_idle AND with_idle AND root_children = 1 AS top_depth,
  iif(with_idle, following, following_but_idle) AS next_depth,
  children - (has_idle AND NOT with_idle AND kind = 'root') AS tree_children,
  iif(with_idle, total_ps, op_ps) AS tree_ps,
  iif(kind = 'root', iif(with_idle, total_ps, op_ps), time_ps) AS node_ps,
  device_type, coalesce(normalized_op_ps / op_ps, 0) AS time_scale,
  peak_gflops, peak_hbm_gbps, peak_read_gbps, peak_write_gbps
FROM listed
CROSS JOIN xprof__op_profile_totals AS totals ON totals.run = listed.run
CROSS JOIN (SELECT 1 AS with_idle UNION ALL SELECT 0)
WHERE (with_idle OR kind <> 'idle') AND depth >= top_depth;

-- The text of those rows. A node is written up to its list of children, and closed once the next is
-- not inside it.
CREATE TEMP VIEW xprof__op_profile_text AS
WITH rated AS (
  SELECT
    *,
    coalesce(1e3 * flops / iif(normalized_ps, normalized_ps, node_ps) / peak_gflops, 0) AS used,
    coalesce(1.0 * node_ps / tree_ps, 0) AS share,
    -- A subquery and not a join, which would carry the texts through the last sort.
    (
      SELECT json_object(
        'op', '',
        'expression', coalesce(part.expression, op.expression, ''),
        'provenance', iif(
          kind = 'duplicates' AND op.category GLOB '* fusion', '',
          coalesce(part.provenance, op.provenance, '')
        ),
        'category', coalesce(part.category, op.category, 'IDLE'),
        'computationPrimitiveSize', 0,
        'fingerprint', '0',
        'programId', iif(kind = 'part' AND part.flops IS NULL, '0', coalesce(op.program_id, '0')),
        'sourceInfo', json_object(
          'fileName', coalesce(iif(kind = 'part', part.source_file, op.source_file), ''),
          -- XProf's "no line" is -1 on a GPU and 0 on a TPU.
          'lineNumber', coalesce(
            iif(kind = 'part', part.source_line, op.source_line),
            iif(op.core_type = '', -1, 0)
          ),
          'stackFrame', coalesce(iif(kind = 'part', part.source_stack, op.source_stack), '')
        ),
        'xprofKernelMetadata', iif(
          kind <> 'part' AND json_valid(op.kernel_metadata),
          '' || json_extract(op.kernel_metadata, '$'),
          ''
        )
      )
      FROM (SELECT 1)
      LEFT JOIN xprof_fact_op_records AS op
        ON op.run = node.run AND op.host = node.host AND op.record = node.record
      LEFT JOIN xprof_hlo_op_parts AS part
        ON part.run = node.run AND part.host = node.host AND part.record = node.record
        AND part.position = node.position
      WHERE op.record IS NOT NULL OR kind = 'idle'
    ) AS xla
  FROM xprof__op_profile_listed AS node
)
SELECT
  run,
  group_by,
  with_idle,
  iif(
    depth = top_depth,
    printf(
      iif(with_idle, '{"by%s%s":', ',"by%s%sExcludeIdle":'),
      upper(substr(group_by, 1, 1)), substr(group_by, 2)
    ),
    ''
  )
  || '{"name":' || json_quote(name)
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
  || ',"numChildren":' || tree_children || ',"children":['
  || replace(hex(zeroblob(depth + 1 - coalesce(next_depth, top_depth))), '00', ']}')
  || CASE
    WHEN next_depth <= depth THEN ','
    WHEN next_depth IS NULL AND NOT with_idle
      THEN ',"deviceType":"' || device_type
        || '","aggDvfsTimeScaleMultiplier":' || time_scale || '}'
    ELSE ''
  END AS piece
FROM rated;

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
SELECT
  run,
  'program',
  group_concat(piece, '') FILTER (WHERE with_idle)
    || group_concat(piece, '') FILTER (WHERE NOT with_idle)
FROM xprof__op_profile_text WHERE group_by = 'program' GROUP BY run
UNION ALL
SELECT
  run,
  'category',
  group_concat(piece, '') FILTER (WHERE with_idle)
    || group_concat(piece, '') FILTER (WHERE NOT with_idle)
FROM xprof__op_profile_text WHERE group_by = 'category' GROUP BY run
UNION ALL
SELECT
  run,
  'provenance',
  group_concat(piece, '') FILTER (WHERE with_idle)
    || group_concat(piece, '') FILTER (WHERE NOT with_idle)
FROM xprof__op_profile_text WHERE group_by = 'provenance' GROUP BY run;
