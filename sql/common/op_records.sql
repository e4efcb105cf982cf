-- The run in which there is nothing to merge, if there is one: it has the only host that is open,
-- and no SparseCore ops.
CREATE TEMP VIEW xprof__lone_run AS
SELECT iif(count(*) = 1, (
  SELECT first.run WHERE NOT EXISTS (
    SELECT 1 FROM xprof_fact_op_records WHERE run = first.run AND parent_name IS NOT NULL
  )
), NULL) AS run
FROM (SELECT run FROM xprof_hosts LIMIT 2) AS first;

-- Its ops, in the columns of the next view. Ordering them costs no sort, since the table does it.
CREATE TEMP VIEW xprof__lone_ops AS
SELECT
  run, program_id, name, parent_program_id, parent_name, host, record, is_feed,
  occurrences, time_ps, self_ps, NULL AS parent_self_ps, dma_stall_ps, energy_j,
  flops, model_flops, bytes, iif(has_breakdown, hbm_bytes, bytes) AS hbm_bytes,
  cmem_read_bytes, cmem_write_bytes, vmem_read_bytes, vmem_write_bytes
FROM xprof_fact_op_records
WHERE run = (SELECT run FROM xprof__lone_run);

-- XProf's device op records of the other runs, merged over hosts: one row per run, op and
-- launching op.
--
-- The rows are narrow, since they get sorted. `host` and `record` lead to the op's texts in
-- xprof_fact_op_records: with one min() in a query, SQLite takes bare columns from that row.
CREATE TEMP VIEW xprof__merged_ops AS
SELECT
  run,
  program_id,
  name,
  parent_program_id,
  parent_name,
  min(host) AS host,
  record,
  is_feed,
  sum(occurrences) AS occurrences,
  sum(time_ps) AS time_ps,
  sum(self_ps) AS self_ps,
  iif(parent_name IS NULL, NULL, (
    SELECT sum(self_ps) FROM xprof_fact_op_records AS parent
    WHERE parent.run = op.run AND parent.program_id = op.parent_program_id
      AND parent.name = op.parent_name AND parent.parent_name IS NULL
  )) AS parent_self_ps,
  sum(dma_stall_ps) AS dma_stall_ps,
  total(energy_j) AS energy_j,
  total(flops) AS flops,
  total(model_flops) AS model_flops,
  total(bytes) AS bytes,
  iif(sum(has_breakdown), total(hbm_bytes), total(bytes)) AS hbm_bytes,
  total(cmem_read_bytes) AS cmem_read_bytes,
  total(cmem_write_bytes) AS cmem_write_bytes,
  total(vmem_read_bytes) AS vmem_read_bytes,
  total(vmem_write_bytes) AS vmem_write_bytes
FROM xprof_fact_op_records AS op
WHERE run IS NOT (SELECT run FROM xprof__lone_run)
GROUP BY name, program_id, parent_name, parent_program_id, run;

-- The ops of all runs.
CREATE TEMP VIEW xprof__op_records AS
SELECT * FROM xprof__lone_ops UNION ALL SELECT * FROM xprof__merged_ops;

-- The time that a run's device ops are shares of: one row per run with devices.
CREATE TEMP VIEW xprof__device_time AS
SELECT run, sum(total_ps) AS total_ps, sum(op_ps) AS op_ps
FROM xprof_fact_op_totals
GROUP BY run;
