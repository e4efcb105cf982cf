-- How full each memory got: one row per host and allocator, the fullest first.
--
-- Empty for a profile without allocator events: XLA:CPU records none, nor does a capture in which
-- nothing was allocated. memory_viewer then has the compiler's plan for each program.
--
-- Example:
--   SELECT allocator, peak_bytes / 1e9 AS gb, peak_percent FROM xprof_memory_peaks;
CREATE TEMP VIEW xprof_memory_peaks(
  -- The run.
  run,
  -- The host.
  host,
  -- The allocator, such as 'GPU_0_bfc'. A TPU's is the number of the device.
  allocator,
  -- The most that was in use during the capture: heap and stack together.
  peak_bytes,
  -- What the allocator may hand out, which is often less than the device has.
  capacity_bytes,
  -- When the peak was first reached.
  start_ps,
  -- The peak as a share of the capacity, 0 to 100. NULL if the capacity is 0.
  peak_percent,
  -- The part of the peak that was allocated as buffers.
  heap_bytes,
  -- The part that a TPU had reserved for its programs' temporaries.
  stack_bytes,
  -- The heap in use when the capture began, such as weights and optimizer state.
  initial_bytes,
  -- The most heap in use since the program started, which may have been before the capture.
  lifetime_peak_bytes,
  -- The share of the free bytes outside the largest free block at the peak, 0 to 1. NULL if the
  -- allocator's pool had no free block.
  fragmentation
) AS
WITH peaks AS (
  SELECT
    *,
    peak_heap_bytes + peak_stack_bytes AS peak_bytes,
    peak_heap_bytes + peak_stack_bytes + peak_free_bytes AS capacity_bytes
  FROM xprof_fact_allocators
)
SELECT
  run,
  host,
  allocator,
  peak_bytes,
  capacity_bytes,
  peak_ps,
  100.0 * peak_bytes / nullif(capacity_bytes, 0),
  peak_heap_bytes,
  peak_stack_bytes,
  initial_heap_bytes,
  lifetime_peak_bytes,
  peak_fragmentation
FROM peaks
ORDER BY run, peak_bytes DESC, host, allocator;
