-- XProf's Pod Viewer: one row per step and core, with the step's time by kind of work.
--
-- All GPUs of a host are one core, and so are its threads. SparseCores are left out, and so is a
-- TensorCore whose plane has no core details. Empty for a profile without step markers.
--
-- Example:
--   SELECT host, core_id, avg(device_collectives_us) AS collectives_us
--   FROM xprof_pod_viewer GROUP BY run, host, core_id ORDER BY collectives_us DESC;
CREATE TEMP VIEW xprof_pod_viewer(
  -- The run.
  run,
  -- The step, as in aligned_steps, except that a CPU's or GPU's first and last are not dropped.
  step_num,
  -- 1000 times the host's index, plus the id of a TPU's plane or else 1.
  core_id,
  -- The name inside the host's file.
  host_name,
  -- The step's duration.
  total_duration_us,
  -- XProf's name for the largest of the nine parts that follow.
  bottleneck,
  -- Kernels or ops. On a TPU also all-gather, reduce-scatter and collective-permute.
  device_compute_us,
  -- Copies between devices. On a TPU also waits for asynchronous ops.
  device_to_device_us,
  -- NCCL kernels that no compute hides; on a TPU, all-reduce and all-to-all.
  device_collectives_us,
  -- Host events. 0 whenever there is a device.
  host_compute_us,
  -- Always 0.
  kernel_launch_us,
  -- Waiting for input, and copying it to the device.
  input_us,
  -- Copying results to the host.
  output_us,
  -- Always 0.
  compilation_us,
  -- The rest; on a device, idle time.
  all_others_us,
  -- The host.
  host
) AS
WITH cores AS (
  SELECT
    run,
    step,
    1000 * host_index + 1 AS core_id,
    host,
    duration_ps,
    compute_16bit_ps + compute_32bit_ps AS compute_ps,
    device_to_device_ps,
    collectives_ps,
    host_compute_ps,
    input_wait_ps + host_to_device_ps AS input_ps,
    device_to_host_ps AS output_ps,
    unknown_ps AS other_ps
  FROM xprof__shared_steps
  CROSS JOIN xprof_fact_step_db USING (run, host, group_id, duration_ps)
  WHERE trimmed = 0 AND tensor_cores = 0 AND duration_ps > 0
  UNION ALL
  SELECT
    run,
    step,
    1000 * host_index + core_id,
    host,
    core.duration_ps,
    compute_ps,
    send_recv_ps + stall_ps,
    all_reduce_ps,
    0,
    infeed_ps + host_recv_ps + v0_infeed_ps + v0_transform_ps,
    outfeed_ps + host_send_ps + v0_outfeed_ps,
    idle_ps
  FROM xprof__shared_steps
  CROSS JOIN xprof_fact_step_db_cores AS core USING (run, host, group_id)
  CROSS JOIN xprof_fact_tpu_cores USING (run, host, core_id, is_sparse)
  WHERE trimmed = 0 AND NOT is_sparse AND device_ordinal IS NOT NULL
)
SELECT
  run,
  step,
  core_id,
  hostname,
  duration_ps / 1e6,
  -- Of equal parts XProf names the last in the alphabet.
  CASE max(
    compute_ps, device_to_device_ps, collectives_ps, host_compute_ps, input_ps, output_ps, other_ps
  )
    WHEN output_ps THEN 'Output'
    WHEN input_ps THEN 'Input'
    WHEN host_compute_ps THEN 'Host compute'
    WHEN device_to_device_ps THEN 'Device to device'
    WHEN compute_ps THEN 'Device compute'
    WHEN collectives_ps THEN 'Device collective communication'
    ELSE 'All others'
  END,
  compute_ps / 1e6,
  device_to_device_ps / 1e6,
  collectives_ps / 1e6,
  host_compute_ps / 1e6,
  0.0,
  input_ps / 1e6,
  output_ps / 1e6,
  0.0,
  other_ps / 1e6,
  host
FROM cores
CROSS JOIN xprof_fact_environment USING (run, host)
ORDER BY run, step, core_id;
