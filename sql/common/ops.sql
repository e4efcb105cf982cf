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
CREATE TEMP VIEW xprof__op_divisors AS
SELECT
  run,
  (SELECT total(self_ps) FROM xprof_fact_executed_ops WHERE run = hosts.run) AS self_ps,
  (
    SELECT count(*) FROM xprof_fact_active_devices
    WHERE run = hosts.run AND device NOT LIKE '%SparseCore%'
  ) AS devices,
  (
    SELECT nullif(count(*), 0) FROM xprof_fact_device_steps
    WHERE run = hosts.run AND device NOT LIKE '%SparseCore%'
  ) AS device_steps
FROM xprof_fact_hardware AS hosts
GROUP BY run;
