-- Who holds the memory at each allocator's peak: one row per holder and kind of buffer, the largest
-- first. An allocator's rows add up to its `peak_bytes` in memory_peaks.
--
-- Unlike XProf's list, it covers the allocations of every step. Empty for a profile without
-- allocator events.
--
-- Example:
--   SELECT holder, sum(bytes) AS bytes FROM xprof_memory_holders
--   WHERE allocator = 'GPU_0_bfc' GROUP BY holder ORDER BY bytes DESC LIMIT 5;
CREATE TEMP VIEW xprof_memory_holders(
  -- The run.
  run,
  -- The host.
  host,
  -- The allocator, as in memory_peaks.
  allocator,
  -- The framework op that allocated; else the JAX call or the host event that did; else
  -- '(unknown)'. Also '(allocated before the capture)' and '(reserved for program temporaries)'.
  holder,
  -- The bytes that it holds at the peak.
  bytes,
  -- Their share of the peak, 0 to 100.
  peak_percent,
  -- How many buffers those are, all of one size. NULL where they were not seen one by one.
  buffers,
  -- The buffers' element type. NULL if not recorded; only TensorFlow records this and the next two.
  data_type,
  -- Their shape.
  shape,
  -- What they are for, such as 'output' or 'temp'.
  region,
  -- When the first of them was allocated. NULL if `buffers` is.
  start_ps,
  -- 'captured' for those buffers; else 'preexisting' or 'stack'.
  origin
) AS
WITH parts AS (
  SELECT
    run,
    host,
    allocator,
    -- Some allocators print a missing name as '(null)'.
    coalesce(nullif(nullif(op, ''), '(null)'), caller, '(unknown)') AS holder,
    sum(allocation_bytes) AS bytes,
    count(*) AS buffers,
    nullif(data_type, 'INVALID') AS data_type,
    nullif(shape, '') AS shape,
    nullif(nullif(region, ''), '(null)') AS region,
    min(start_ps) AS start_ps,
    'captured' AS origin,
    0 AS whole_bytes
  FROM xprof_fact_memory_events
  WHERE held_at_peak = 1
  GROUP BY run, host, allocator, holder, allocation_bytes, 7, 8, 9
  UNION ALL
  SELECT
    run, host, allocator, '(allocated before the capture)', NULL,
    NULL, NULL, NULL, NULL, NULL, 'preexisting', peak_heap_bytes
  FROM xprof_fact_allocators
  UNION ALL
  SELECT
    run, host, allocator, '(reserved for program temporaries)', peak_stack_bytes,
    NULL, NULL, NULL, NULL, NULL, 'stack', peak_stack_bytes
  FROM xprof_fact_allocators
),
sized AS (
  SELECT
    *,
    -- What the captured buffers and the stack leave unexplained was there before.
    coalesce(bytes, sum(whole_bytes) OVER allocator - sum(bytes) OVER allocator) AS held_bytes,
    sum(whole_bytes) OVER allocator AS peak_bytes
  FROM parts
  WINDOW allocator AS (PARTITION BY run, host, allocator)
)
SELECT
  run,
  host,
  allocator,
  holder,
  held_bytes,
  100.0 * held_bytes / nullif(peak_bytes, 0),
  buffers,
  data_type,
  shape,
  region,
  start_ps,
  origin
FROM sized
WHERE held_bytes <> 0
ORDER BY run, held_bytes DESC, host, allocator, holder, start_ps;
