-- How long each step took: one row per step and device, in time order.
--
-- Markers are used where the profile has any, and none is dropped. On a TPU a step is its span on
-- the Steps line, on a GPU it runs from the first to the last event that the marker launched, and
-- on a CPU it is the marker. Without markers, each execution of the module that takes most device
-- time starts a step, together with the modules that always lead up to it.
-- Empty for a profile with no markers and no XLA module or repeating kernels.
--
-- Example:
--   SELECT device, count(*) AS steps, avg(duration_us) FROM xprof_step_stats GROUP BY device;
CREATE TEMP VIEW xprof_step_stats(
  -- The run's name.
  run,
  -- The host's name.
  host,
  -- The device. NULL on a host that has markers but no device activity.
  device,
  -- The marker's number, or the position of an inferred step, from 0.
  step,
  -- Its start, on the host's axis.
  start_ps,
  -- Its length. An inferred step lasts until the next one starts; the last, until its work ends.
  duration_us,
  -- 'marker' or 'inferred'.
  origin,
  -- From its start to the start of the next step, so with any pause in between. NULL for the last.
  period_us,
  -- The marker's name, or the main module of an inferred step. NULL if there is none.
  name
) AS
SELECT
  run,
  host,
  device,
  step,
  start_ps,
  duration_ps / 1e6,
  iif(inferred, 'inferred', 'marker'),
  period_ps / 1e6,
  name
FROM xprof_fact_device_steps
ORDER BY run, start_ps, host, device;
