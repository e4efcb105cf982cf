-- The ops of a run, merged over its hosts: one row per run and op.
--
-- The host on which an op took longest describes it.
CREATE TEMP VIEW xprof__ops AS
SELECT
  run,
  program_id,
  module,
  op,
  origin,
  on_sparse_core,
  category,
  name_stack,
  scope,
  phase,
  file,
  line,
  shape,
  dtype,
  flops,
  bytes,
  main_memory_bytes,
  max(self_ps) AS longest_host_ps,
  total(executions) AS executions,
  total(events) AS events,
  total(total_ps) AS total_ps,
  total(self_ps) AS self_ps
FROM xprof_fact_executed_ops
GROUP BY run, op, program_id, module, origin, on_sparse_core;

-- What the times of a run's ops are divided by: one row per run.
--
-- A SparseCore is part of its TPU, not one more device. `device_steps` is NULL without steps.
CREATE TEMP VIEW xprof__run_steps AS
SELECT run, sum(steps) AS device_steps, sum(devices) AS devices
FROM (
  SELECT run, count(*) AS steps, 0 AS devices
  FROM xprof_fact_device_steps
  WHERE device NOT LIKE '%SparseCore%'
  GROUP BY run, host, device
  UNION ALL
  SELECT run, NULL, device NOT LIKE '%SparseCore%' FROM xprof_fact_active_devices
  UNION ALL
  SELECT run, NULL, 0 FROM xprof_fact_hardware
)
GROUP BY run;

-- The time of all ops, and the steps that it is spread over: one row per run that has any ops.
CREATE TEMP VIEW xprof__op_totals AS
SELECT ops.run, ops.self_ps, steps.device_steps
FROM (SELECT run, total(self_ps) AS self_ps FROM xprof_fact_executed_ops GROUP BY run) AS ops
JOIN xprof__run_steps AS steps ON steps.run = ops.run;
