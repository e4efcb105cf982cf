-- Each snapshot as XProf prints it. Protobuf's JSON has 64-bit integers as strings.
CREATE TEMP VIEW xprof__memory_snapshots_json(run, host, memory_id, seq, position, sampled, json) AS
SELECT
  run,
  host,
  memory_id,
  seq,
  position,
  sampled,
  json_object(
    'timeOffsetPs', CAST(time_offset_ps AS TEXT),
    'aggregationStats', json_object(
      'stackReservedBytes', CAST(stack_reserved_bytes AS TEXT),
      'heapAllocatedBytes', CAST(heap_allocated_bytes AS TEXT),
      'freeMemoryBytes', CAST(free_memory_bytes AS TEXT),
      'fragmentation', ifnull(fragmentation, 'NaN'),
      'peakBytesInUse', CAST(peak_bytes_in_use AS TEXT)
    ),
    'activityMetadata', json_object(
      'memoryActivity', memory_activity,
      'requestedBytes', CAST(requested_bytes AS TEXT),
      'allocationBytes', CAST(allocation_bytes AS TEXT),
      'address', CAST(address AS TEXT),
      'tfOpName', tf_op_name,
      'stepId', CAST(step_id AS TEXT),
      'regionType', region_type,
      'dataType', data_type,
      'tensorShape', tensor_shape
    )
  )
FROM xprof_memory_profile_snapshots;

-- The peak's allocations, numbered as XProf refers to them: the real ones by their place among
-- themselves, and the two that it makes up by their place in a list of their own.
CREATE TEMP VIEW xprof__memory_active AS
SELECT
  *,
  count(seq) OVER (allocator ORDER BY rank) - 1 AS real_index,
  iif(tf_op_name = 'stack', sum(seq IS NULL) OVER allocator - 1, 0) AS special_index
FROM xprof_memory_profile_active_allocations
WINDOW allocator AS (PARTITION BY run, host, memory_id);

-- One row per member of each allocator's object; an empty list has no row.
CREATE TEMP VIEW xprof__memory_members(run, host, memory_id, name, json) AS
SELECT
  run,
  host,
  memory_id,
  'profileSummary',
  json_object(
    'peakBytesUsageLifetime', CAST(peak_bytes_usage_lifetime AS TEXT),
    'peakStats', json_object(
      'stackReservedBytes', CAST(stack_reserved_bytes AS TEXT),
      'heapAllocatedBytes', CAST(heap_allocated_bytes AS TEXT),
      'freeMemoryBytes', CAST(free_memory_bytes AS TEXT),
      'fragmentation', ifnull(fragmentation, 'NaN'),
      'peakBytesInUse', CAST(peak_bytes_in_use AS TEXT)
    ),
    'peakStatsTimePs', CAST(peak_stats_time_ps AS TEXT),
    'memoryCapacity', CAST(memory_capacity AS TEXT),
    'numAllocations', CAST(num_allocations AS TEXT),
    'numDeallocations', CAST(num_deallocations AS TEXT)
  )
FROM xprof_memory_profile
UNION ALL
SELECT run, host, memory_id, name, json_group_array(json(json))
FROM (
  SELECT run, host, memory_id, 'sampledTimelineSnapshots' AS name, position AS place, json
  FROM xprof__memory_snapshots_json
  WHERE sampled = 1
  UNION ALL
  SELECT run, host, active.memory_id, 'memoryProfileSnapshots', rank, json
  FROM xprof_memory_profile_active_allocations AS active
  CROSS JOIN xprof__memory_snapshots_json USING (run, host, seq)
  UNION ALL
  SELECT
    run,
    host,
    memory_id,
    'activeAllocations',
    rank,
    json_object(
      'snapshotIndex', CAST(iif(seq IS NULL, -1 - special_index, real_index) AS TEXT),
      'specialIndex', CAST(iif(seq IS NULL, special_index, -1) AS TEXT),
      'numOccurrences', CAST(num_occurrences AS TEXT)
    )
  FROM xprof__memory_active
  UNION ALL
  SELECT
    run,
    host,
    memory_id,
    'specialAllocations',
    special_index,
    json_object(
      'memoryActivity', 'ALLOCATION',
      'requestedBytes', CAST(requested_bytes AS TEXT),
      'allocationBytes', CAST(allocation_bytes AS TEXT),
      'address', '0',
      'tfOpName', tf_op_name,
      'stepId', CAST(peak_step_id AS TEXT),
      'regionType', region_type,
      'dataType', data_type,
      'tensorShape', tensor_shape
    )
  FROM xprof__memory_active
  JOIN xprof_memory_profile USING (run, host, memory_id)
  WHERE seq IS NULL
  ORDER BY run, host, memory_id, name, place
)
GROUP BY run, host, memory_id, name;

-- XProf's memory_profile as JSON: one row per host.
--
-- Example:
--   SELECT json_extract(json, '$.memoryIds') FROM xprof_memory_profile_json;
CREATE TEMP VIEW xprof_memory_profile_json(
  -- The run.
  run,
  -- The host. XProf shows one at a time.
  host,
  -- The document, with at most 1,000 snapshots in each timeline.
  json
) AS
WITH allocators AS (
  SELECT
    run,
    host,
    memory_id,
    json_patch(
      '{"memoryProfileSnapshots": [], "activeAllocations": [], "specialAllocations": []}',
      json_group_object(name, json(json))
    ) AS json
  FROM xprof__memory_members
  GROUP BY run, host, memory_id
  -- A host without allocators still gets a document.
  UNION ALL
  SELECT run, host, NULL, NULL FROM xprof_fact_hardware
  ORDER BY run, host, memory_id
)
SELECT
  run,
  host,
  json_object(
    'memoryProfilePerAllocator',
    json_group_object(memory_id, json(json)) FILTER (WHERE memory_id IS NOT NULL),
    'numHosts', 1,
    'memoryIds', json_group_array(memory_id) FILTER (WHERE memory_id IS NOT NULL),
    'version', 1,
    'hloModules', json((
      SELECT json_group_array(json_object(
        'name', name,
        'startTimePs', CAST(start_time_ps AS TEXT),
        'endTimePs', CAST(end_time_ps AS TEXT),
        'id', CAST(id AS TEXT),
        'planeName', plane_name
      ))
      FROM xprof_memory_profile_modules AS module
      WHERE (module.run, module.host) = (allocators.run, allocators.host)
    ))
  )
FROM allocators
GROUP BY run, host;
