-- XProf's graph_viewer document of type adj_nodes: one row per instruction, with its neighbours.
--
-- Like XProf, it looks through every instruction whose name starts with "get-tuple-element".
-- Empty for a run without HLO modules.
--
-- Example:
--   SELECT json_extract(json, '$.consumer_names') FROM graph_viewer_json WHERE op = 'dot.1';
CREATE TEMP VIEW xprof_graph_viewer_json(
  -- The run's name.
  run,
  -- The program's id.
  program_id,
  -- The program's name.
  module,
  -- The instruction.
  op,
  -- The document.
  json
) AS
SELECT
  run,
  program_id,
  module,
  op,
  (
    WITH RECURSIVE
    -- Deepest first, so that what lies behind an instruction takes its place in the order.
    reached(side, op, depth) AS (
      VALUES ('operand', centre.op, 0), ('consumer', centre.op, 0)
      UNION ALL
      SELECT side, edge.operand, depth + 1
      FROM reached
      CROSS JOIN xprof_hlo_operands AS edge
        ON (edge.run, edge.program_id, edge.op) = (centre.run, centre.program_id, reached.op)
      WHERE side = 'operand' AND (depth = 0 OR reached.op GLOB 'get-tuple-element*')
      UNION ALL
      SELECT side, edge.op, depth + 1
      FROM reached
      CROSS JOIN xprof_hlo_operands AS edge
        ON (edge.run, edge.program_id, edge.operand) = (centre.run, centre.program_id, reached.op)
      WHERE side = 'consumer' AND (depth = 0 OR reached.op GLOB 'get-tuple-element*')
        AND NOT edge.is_repeat
      ORDER BY 3 DESC
      -- A made-up graph can have more paths than could ever be listed.
      LIMIT 100000
    ),
    neighbours AS (
      SELECT row_number() OVER () AS place, side, op
      FROM reached
      WHERE depth > 0 AND op NOT GLOB 'get-tuple-element*'
    ),
    nodes AS (
      SELECT
        side,
        neighbours.op,
        place = min(place) OVER (PARTITION BY side, neighbours.op) AS is_first,
        json_object('name', node.op, 'opcode', node.opcode, 'shape', node.shape) AS json
      FROM neighbours
      CROSS JOIN xprof_hlo_instructions AS node
        ON (node.run, node.program_id, node.op) = (centre.run, centre.program_id, neighbours.op)
      ORDER BY place
    )
    SELECT json_object(
      'center_node', json_object('name', centre.op, 'opcode', centre.opcode, 'shape', centre.shape),
      'consumer_names', json_group_array(op) FILTER (WHERE side = 'consumer'),
      'consumers', json_group_array(json(json)) FILTER (WHERE side = 'consumer' AND is_first),
      'operand_names', json_group_array(op) FILTER (WHERE side = 'operand'),
      'operands', json_group_array(json(json)) FILTER (WHERE side = 'operand' AND is_first)
    )
    FROM nodes
  )
FROM xprof_hlo_instructions AS centre;
