-- Where each device's time went: one row per device that did anything.
--
-- The four parts add up to the total. Work on several streams counts once: compute hides
-- communication, and both hide copies. An event is classed by what it is (its HLO opcode, the
-- driver's record of a copy) and only then by its name, so `copy_fusion` is compute. On a TPU,
-- waiting in a `-done` op or at a barrier is exposed time.
-- Empty for a profile with no device activity.
--
-- Example:
--   SELECT device, compute_percent, idle_percent FROM xprof_device_breakdown;
CREATE TEMP VIEW xprof_device_breakdown(
  -- The run's name.
  run,
  -- The host's name.
  host,
  -- The device, such as 'TPU:0'.
  device,
  -- Time in which it computed.
  compute_us,
  -- Time in which it communicated and did not compute.
  exposed_comm_us,
  -- Time in which it only copied, or waited for a copy.
  exposed_memcpy_us,
  -- Time in which it did nothing; idle_gaps says why.
  idle_us,
  -- From the start of its first event to the end of its last.
  total_us,
  -- Compute as a share of the total, 0 to 100. NULL if the total is zero.
  compute_percent,
  -- Idle time as a share of the total.
  idle_percent,
  -- Communication that ran under compute. A TPU records none here; see collective_stats.
  hidden_comm_us,
  -- Copies that ran under compute or communication.
  hidden_memcpy_us,
  -- The start of its first event, on the host's axis.
  start_ps
) AS
SELECT
  run,
  host,
  device,
  compute_ps / 1e6,
  exposed_comm_ps / 1e6,
  exposed_memcpy_ps / 1e6,
  idle_ps / 1e6,
  total_ps / 1e6,
  100.0 * compute_ps / nullif(total_ps, 0),
  100.0 * idle_ps / nullif(total_ps, 0),
  (comm_ps - exposed_comm_ps) / 1e6,
  (memcpy_ps - exposed_memcpy_ps) / 1e6,
  start_ps
FROM (
  SELECT *, compute_ps + exposed_comm_ps + exposed_memcpy_ps + idle_ps AS total_ps
  FROM xprof_fact_device_time
)
ORDER BY run, host, length(device), device;

-- Where the time of each step went: one row per step and device, in time order.
--
-- The parts are those of device_breakdown, within the step's span.
-- Empty for a profile with no steps or no device activity.
--
-- Example:
--   SELECT step, avg(idle_us) FROM xprof_step_breakdown GROUP BY step;
CREATE TEMP VIEW xprof_step_breakdown(
  -- The run's name.
  run,
  -- The host's name.
  host,
  -- The device, such as 'TPU:0'.
  device,
  -- The step's number, as in step_stats.
  step,
  -- Its start, on the host's axis.
  start_ps,
  -- Time in which the device computed.
  compute_us,
  -- Time in which it communicated and did not compute.
  exposed_comm_us,
  -- Time in which it only copied, or waited for a copy.
  exposed_memcpy_us,
  -- Time in which it did nothing.
  idle_us,
  -- The step's length.
  total_us
) AS
SELECT
  run,
  host,
  device,
  step,
  start_ps,
  compute_ps / 1e6,
  exposed_comm_ps / 1e6,
  exposed_memcpy_ps / 1e6,
  idle_ps / 1e6,
  (compute_ps + exposed_comm_ps + exposed_memcpy_ps + idle_ps) / 1e6
FROM xprof_fact_step_time
ORDER BY run, start_ps, host, device;
