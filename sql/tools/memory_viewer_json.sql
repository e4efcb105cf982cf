-- XProf's memory_viewer document: one row per module and memory space, in memory_viewer's order.
--
-- Like protobuf's JSON, it leaves out whatever is zero or empty. Empty for a run without HLO
-- modules.
--
-- Example:
--   SELECT json_extract(json, '$.peakHeapMib') FROM memory_viewer_json LIMIT 1;
CREATE TEMP VIEW xprof_memory_viewer_json(
  -- The run's name.
  run,
  -- The program's id.
  program_id,
  -- The program's name.
  module,
  -- As in memory_viewer.
  memory_space,
  -- The document.
  json
) AS
SELECT
  run,
  program_id,
  module,
  memory_space,
  (
    WITH
    buffers AS (
      SELECT
        *,
        op || coalesce('{' || shape_index || '}', '') AS name,
        iif(
          file IS NULL, NULL,
          json_object(
            'fileName', file, 'lineNumber', nullif(line, 0), 'stackFrame', rtrim(stack, char(10)))
        ) AS source
      FROM xprof_hlo_buffers AS b
      WHERE (b.run, b.program_id, b.memory_space) = (p.run, p.program_id, p.memory_space)
    ),
    allocations AS (
      SELECT *
      FROM xprof_hlo_allocations AS a
      WHERE (a.run, a.program_id, a.memory_space) = (p.run, p.program_id, p.memory_space)
    ),
    -- XProf gives the state before each event, and then the one after the last.
    timeline AS (
      SELECT
        json_group_array((p.base_bytes + bytes) / 1048576.0) AS sizes,
        json_group_array((p.base_bytes + unpadded_bytes) / 1048576.0) AS unpadded_sizes,
        json_group_array(op) AS names,
        p.base_bytes / 1048576.0 AS start
      FROM (
        SELECT op, bytes, unpadded_bytes
        FROM xprof_hlo_heap AS h
        WHERE (h.run, h.program_id, h.memory_space) = (p.run, p.program_id, p.memory_space)
        ORDER BY step
      )
      GROUP BY NULL
    ),
    -- maxHeap: what lasts throughout, then the live buffers, oldest first, then the small ones.
    at_peak AS (
      SELECT *, 1 AS part, allocation AS place
      FROM buffers
      WHERE is_largest AND category IN ('Parameter', 'Output', 'Constant') AND memory_space = 0
      UNION ALL
      SELECT *, 2, first_step FROM buffers WHERE is_live_at_peak
    ),
    listed AS (
      SELECT
        part, place, bytes,
        json_object(
          'label', op || ': ' || shape || ' # ' || coalesce(name_stack, ''),
          'logicalBufferId', nullif(buffer, 0),
          'logicalBufferSizeMib', bytes / 1048576.0,
          'unpaddedShapeMib', nullif(xprof_unpadded_bytes, 0) / 1048576.0,
          'instructionName', name,
          'shapeString', shape,
          'tfOpName', name_stack,
          'groupName', category,
          'opCode', opcode,
          'sourceInfo', json(source)
        ) AS fields
      FROM at_peak
      WHERE bytes >= 16384
      UNION ALL
      SELECT
        3, 0, total(bytes),
        json_object(
          'label', 'small (<16384 bytes)',
          'logicalBufferId', -1,
          'logicalBufferSizeMib', total(bytes) / 1048576.0
        )
      FROM at_peak
      WHERE bytes < 16384
      GROUP BY NULL
      HAVING total(bytes) <> 0
    ),
    objects AS (
      SELECT
        row_number() OVER (ORDER BY part, place) - 1 AS by_time,
        row_number() OVER (ORDER BY bytes DESC, part, place) - 1 AS by_size,
        fields
      FROM listed
    ),
    by_time AS (
      SELECT
        json_group_array(json_patch(json_object('numbered', by_time), fields)) AS objects,
        json_group_array(by_size) AS places
      FROM (SELECT * FROM objects ORDER BY by_time)
    ),
    by_size AS (
      SELECT
        json_group_array(json_patch(json_object('numbered', by_time), fields)) AS objects,
        json_group_array(by_time) AS places
      FROM (SELECT * FROM objects ORDER BY by_size)
    ),
    spans AS (
      SELECT
        json_group_object(
          CAST(buffer AS TEXT),
          json_patch(
            '{}', json_object('start', nullif(first_step, 0), 'limit', nullif(last_step, 0)))
        ) AS json
      FROM (SELECT * FROM buffers WHERE first_step IS NOT NULL ORDER BY buffer)
    ),
    -- indefiniteLifetimes: the allocations that last throughout, with their buffers.
    contents AS (
      SELECT
        allocation,
        iif(min(shape) = max(shape), min(shape), NULL) AS common_shape,
        json_group_array(json_patch('{}', json_object(
          'id', nullif(CAST(buffer AS TEXT), '0'),
          'shape', shape,
          'sizeMib', nullif(reserved_bytes, 0) / 1048576.0,
          'hloName', op,
          'shapeIndex', json('["' || replace(shape_index, ',', '","') || '"]')
        ))) AS members
      FROM (SELECT * FROM buffers WHERE category <> 'Temporary' ORDER BY allocation, buffer)
      GROUP BY allocation
    ),
    lifetimes AS (
      SELECT
        json_group_array(json_patch('{}', json_object(
          'id', nullif(CAST(allocation AS TEXT), '0'),
          'sizeMib', nullif(bytes, 0) / 1048576.0,
          'attributes', json('[' || nullif(substr(
            iif(category = 'Parameter', ',"entry computation parameter"', '')
              || iif(is_output, ',"may-be live out"', '')
              || iif(is_tuple, '', ',"reusable"'),
            2), '') || ']'),
          'logicalBuffers', json(members),
          'commonShape', common_shape
        ))) AS json
      FROM (
        SELECT *
        FROM allocations
        LEFT JOIN contents USING (allocation)
        WHERE category <> 'Temporary' AND NOT is_thread_local
        ORDER BY allocation
      )
    ),
    -- bufferBlocks: a white frame for each temporary allocation, then a box for each buffer.
    frames AS (
      SELECT
        allocation,
        bytes,
        total(bytes) OVER (ORDER BY allocation) - bytes AS start_bytes,
        max(trace_steps) OVER () AS steps
      FROM allocations
      WHERE category = 'Temporary' AND trace_steps IS NOT NULL AND bytes > 0
    ),
    boxes AS (
      SELECT
        allocation, -1 AS buffer,
        json_object(
          'logicalBufferId', -1,
          'name', 'Temporary',
          'offset', nullif(start_bytes, 0),
          'size', bytes,
          'endStep', steps,
          'category', 'Temporary',
          'color', '#ffffff'
        ) AS fields
      FROM frames
      UNION ALL
      SELECT
        allocation, buffer,
        json_object(
          'logicalBufferId', nullif(buffer, 0),
          'name', name,
          'offset', nullif(start_bytes + offset_bytes, 0),
          'size', nullif(buffers.bytes, 0),
          'startStep', nullif(first_step, 0),
          'endStep', nullif(last_step, 0),
          'tfOpName', name_stack,
          'category', category,
          'shapeString', shape,
          'unpaddedSize', nullif(xprof_unpadded_bytes, 0),
          'sourceInfo', json(source),
          'color', printf(
            '#%02x%02x%02x', 96 + buffer * 53 % 144, 96 + buffer * 89 % 144, 96 + buffer * 31 % 144)
        )
      FROM frames
      JOIN buffers USING (allocation)
      WHERE first_step IS NOT NULL
    ),
    blocks AS (
      SELECT json_group_array(json_patch('{}', fields)) AS json
      FROM (SELECT fields FROM boxes ORDER BY allocation, buffer)
    )
    -- The long members are joined as text: SQLite would parse and copy each of them several times.
    SELECT
      '{'
      || coalesce('"heapSizes":[' || start || ',' || substr(sizes, 2) || ',', '')
      || coalesce('"unpaddedHeapSizes":[' || start || ',' || substr(unpadded_sizes, 2) || ',', '')
      || coalesce('"hloInstructionNames":' || rtrim(names, ']') || ',""],', '')
      || coalesce('"maxHeap":' || nullif(by_time.objects, '[]') || ',', '')
      || coalesce('"maxHeapBySize":' || nullif(by_size.objects, '[]') || ',', '')
      || coalesce('"maxHeapToBySize":' || nullif(by_time.places, '[]') || ',', '')
      || coalesce('"bySizeToMaxHeap":' || nullif(by_size.places, '[]') || ',', '')
      || coalesce('"logicalBufferSpans":' || nullif(spans.json, '{}') || ',', '')
      || coalesce('"indefiniteLifetimes":' || nullif(lifetimes.json, '[]') || ',', '')
      || coalesce('"bufferBlocks":' || nullif(blocks.json, '[]') || ',', '')
      || substr(json_patch('{}', json_object(
        'moduleName', p.module,
        'entryComputationName', p.entry,
        'peakHeapMib', nullif(p.base_bytes + p.heap_bytes, 0) / 1048576,
        'peakUnpaddedHeapMib', nullif(p.base_bytes + p.unpadded_heap_bytes, 0) / 1048576,
        'peakHeapSizePosition', nullif(p.peak_step, 0),
        'entryComputationParametersMib', nullif(p.parameter_bytes, 0) / 1048576,
        'nonReusableMib', nullif(p.non_reusable_bytes, 0) / 1048576,
        'maybeLiveOutMib', nullif(p.output_bytes, 0) / 1048576,
        'totalBufferAllocationMib', nullif(p.total_bytes, 0) / 1048576,
        'indefiniteBufferAllocationMib', nullif(p.indefinite_bytes, 0) / 1048576,
        'maxScopedVmemAllocationMib', p.scoped_vmem_bytes / 1048576.0,
        'maxScopedVmemInstructionName', p.scoped_vmem_op
      )), 2)
    FROM by_time, by_size, spans, lifetimes, blocks
    LEFT JOIN timeline
  )
FROM xprof__memory_plans AS p
ORDER BY run, memory_space, base_bytes + heap_bytes DESC, module, program_id;
