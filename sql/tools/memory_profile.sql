-- XProf's Memory Profile: one row per host and allocator, with its state at the peak.
--
-- Columns are named after the fields of XProf's output. memory_peaks has the same peak on the time
-- axis of all other tables. Empty for a profile without allocator events.
--
-- Example:
--   SELECT memory_id, peak_bytes_in_use, memory_capacity FROM xprof_memory_profile;
CREATE TEMP VIEW xprof_memory_profile(
  -- The run.
  run,
  -- The host.
  host,
  -- The allocator, such as 'GPU_0_bfc'. A TPU's is the number of the device.
  memory_id,
  -- The most heap in use since the program started, according to the last event in the file.
  peak_bytes_usage_lifetime,
  -- Reserved for programs' temporaries at the peak.
  stack_reserved_bytes,
  -- Allocated at the peak.
  heap_allocated_bytes,
  -- Free at the peak.
  free_memory_bytes,
  -- The share of the free bytes outside the largest free block at the peak, 0 to 1, or NULL.
  fragmentation,
  -- The peak: stack and heap together.
  peak_bytes_in_use,
  -- When that was, counted from the origin of the thread that reported it.
  peak_stats_time_ps,
  -- The bytes in use and free.
  memory_capacity,
  -- Allocations during the capture.
  num_allocations,
  -- Releases during the capture.
  num_deallocations,
  -- The step that memory_profile_active_allocations covers.
  peak_step_id
) AS
SELECT
  peak.run,
  peak.host,
  event.allocator,
  peak.lifetime_peak_bytes,
  event.stack_bytes,
  event.heap_bytes,
  event.free_bytes,
  event.fragmentation,
  event.stack_bytes + event.heap_bytes,
  peak.offset_ps,
  event.stack_bytes + event.heap_bytes + event.free_bytes,
  allocator.allocations,
  allocator.releases,
  peak.step
FROM xprof_fact_memory_snapshot_peaks AS peak
CROSS JOIN xprof_fact_memory_events AS event USING (run, host, seq)
CROSS JOIN xprof_fact_allocators AS allocator USING (run, host, allocator)
ORDER BY peak.run, peak.host, event.allocator;

-- Every allocation and release, with the allocator's state after it. XProf shows 1,000 at most.
--
-- Empty for a profile without allocator events.
--
-- Example:
--   SELECT start_ps, heap_allocated_bytes FROM xprof_memory_profile_snapshots
--   WHERE memory_id = 'GPU_0_bfc' ORDER BY start_ps;
CREATE TEMP VIEW xprof_memory_profile_snapshots(
  -- The run.
  run,
  -- The host.
  host,
  -- The allocator.
  memory_id,
  -- When it happened, counted from the origin of the thread that reported it.
  time_offset_ps,
  -- Reserved for programs' temporaries.
  stack_reserved_bytes,
  -- Allocated.
  heap_allocated_bytes,
  -- Free.
  free_memory_bytes,
  -- The share of the free bytes outside the largest free block, 0 to 1. NULL for XProf's NaN.
  fragmentation,
  -- The most heap in use since the program started.
  peak_bytes_in_use,
  -- 'ALLOCATION' or 'DEALLOCATION'.
  memory_activity,
  -- The size that was asked for. 0 on a TPU's releases.
  requested_bytes,
  -- The block's size. 0 on a TPU's releases.
  allocation_bytes,
  -- The block's address.
  address,
  -- The framework op that allocated the block. Like the other texts, empty if not recorded.
  tf_op_name,
  -- The step. Between steps: the number after the last one's, which may not exist.
  step_id,
  -- What the block is for, such as 'output' or 'temp'.
  region_type,
  -- The tensor's element type.
  data_type,
  -- The tensor's shape.
  tensor_shape,
  -- Its place among the allocator's rows, from 0, by `time_offset_ps`.
  position,
  -- When it happened, on the host's axis like `start_ps` everywhere.
  start_ps,
  -- 1 for an allocation that memory_profile_active_allocations counts.
  active_at_peak,
  -- 1 if XProf shows it.
  sampled,
  -- The row of xprof_fact_memory_events, which pairs allocations with releases.
  seq
) AS
SELECT
  snapshot.run,
  snapshot.host,
  event.allocator,
  snapshot.offset_ps,
  event.stack_bytes,
  event.heap_bytes,
  event.free_bytes,
  event.fragmentation,
  event.lifetime_peak_bytes,
  iif(event.is_allocation, 'ALLOCATION', 'DEALLOCATION'),
  event.requested_bytes,
  event.allocation_bytes,
  event.address,
  coalesce(owner.op, ''),
  snapshot.step,
  coalesce(owner.region, ''),
  coalesce(owner.data_type, ''),
  coalesce(owner.shape, ''),
  snapshot.position,
  event.start_ps,
  snapshot.active_at_peak,
  snapshot.sampled,
  snapshot.seq
FROM xprof_fact_memory_snapshots AS snapshot
CROSS JOIN xprof_fact_memory_events AS event USING (run, host, seq)
CROSS JOIN xprof_fact_memory_events AS owner
  ON (owner.run, owner.host, owner.seq) = (snapshot.run, snapshot.host, snapshot.owner_seq);

-- XProf's list of what is allocated at the peak: one row per set of like allocations, the largest
-- first.
--
-- It sees only the peak's own step, and calls the rest of the heap 'unused preallocated device
-- memory', though that is in use. memory_holders has the real holders. Empty for a profile without
-- allocator events.
--
-- Example:
--   SELECT tf_op_name, allocation_bytes, num_occurrences
--   FROM xprof_memory_profile_active_allocations LIMIT 5;
CREATE TEMP VIEW xprof_memory_profile_active_allocations(
  -- The run.
  run,
  -- The host.
  host,
  -- The allocator.
  memory_id,
  -- The row's place within the allocator, from 1.
  rank,
  -- The framework op, 'unused preallocated device memory' or 'stack'.
  tf_op_name,
  -- The size of each block.
  allocation_bytes,
  -- The size that was asked for.
  requested_bytes,
  -- How many such blocks there are.
  num_occurrences,
  -- What they are for.
  region_type,
  -- Their element type.
  data_type,
  -- Their shape.
  tensor_shape,
  -- The first of them in memory_profile_snapshots. NULL for the two rows that XProf makes up.
  seq
) AS
WITH made_up(op, region) AS (
  VALUES ('unused preallocated device memory', 'persist/dynamic'), ('stack', 'stack')
),
active AS (
  SELECT
    run, host, memory_id, tf_op_name, allocation_bytes, requested_bytes, count(*) AS occurrences,
    region_type, data_type, tensor_shape, min(seq) AS seq
  FROM xprof_memory_profile_snapshots
  WHERE active_at_peak = 1
  GROUP BY
    run, host, memory_id, allocation_bytes, requested_bytes, tf_op_name, region_type, data_type,
    tensor_shape
  UNION ALL
  SELECT run, host, allocator, op, bytes, bytes, 1, region, 'INVALID', 'unknown', NULL
  FROM (
    SELECT
      peak.run,
      peak.host,
      event.allocator,
      made_up.*,
      iif(made_up.op = 'stack', event.stack_bytes, peak.unlisted_bytes) AS bytes
    FROM xprof_fact_memory_snapshot_peaks AS peak
    CROSS JOIN xprof_fact_memory_events AS event USING (run, host, seq)
    CROSS JOIN made_up
  )
  WHERE bytes > 0
)
SELECT
  run,
  host,
  memory_id,
  row_number() OVER (
    PARTITION BY run, host, memory_id
    ORDER BY
      allocation_bytes DESC, requested_bytes DESC, tf_op_name, region_type, data_type, tensor_shape
  ),
  tf_op_name,
  allocation_bytes,
  requested_bytes,
  occurrences,
  region_type,
  data_type,
  tensor_shape,
  seq
FROM active;

-- The programs that XProf draws under its memory timeline: one row per execution on a TensorCore.
--
-- Empty unless the profile is of a TPU.
--
-- Example:
--   SELECT plane_name, name, start_time_ps FROM xprof_memory_profile_modules LIMIT 5;
CREATE TEMP VIEW xprof_memory_profile_modules(
  -- The run.
  run,
  -- The host.
  host,
  -- The module, followed by its program id in parentheses.
  name,
  -- Its start, counted from the origin of its line.
  start_time_ps,
  -- Its end.
  end_time_ps,
  -- Numbers the host's rows from 0.
  id,
  -- The device, such as 'TPU:0'.
  plane_name
) AS
SELECT run, host, name, offset_ps, offset_ps + duration_ps, seq, replace(plane, '/device:', '')
FROM xprof_fact_module_events;
