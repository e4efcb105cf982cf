-- XProf's device op records, merged over hosts: one row per run, op and launching op.
--
-- The rows are narrow, since they get sorted. `host` and `record` lead to the op's texts in
-- xprof_fact_op_records: with one min() in a query, SQLite takes bare columns from that row.
CREATE TEMP VIEW xprof__op_records AS
-- One host has nothing to merge, which spares a sort.
SELECT
  op.run, program_id, name, parent_program_id, parent_name, op.host, record, is_feed,
  occurrences, time_ps, self_ps, dma_stall_ps, energy_j, flops, model_flops, op.bytes,
  iif(has_breakdown, hbm_bytes, op.bytes) AS hbm_bytes,
  cmem_read_bytes, cmem_write_bytes, vmem_read_bytes, vmem_write_bytes
FROM xprof_hosts AS lone
CROSS JOIN xprof_fact_op_records AS op ON op.run = lone.run
WHERE (SELECT hosts FROM xprof_runs WHERE run = lone.run) = 1
UNION ALL
SELECT
  op.run, program_id, name, parent_program_id, parent_name, min(host), record, is_feed,
  sum(occurrences), sum(time_ps), sum(self_ps), sum(dma_stall_ps), total(energy_j),
  total(flops), total(model_flops), total(bytes),
  iif(sum(has_breakdown), total(hbm_bytes), total(bytes)),
  total(cmem_read_bytes), total(cmem_write_bytes), total(vmem_read_bytes), total(vmem_write_bytes)
FROM xprof_runs AS runs
CROSS JOIN xprof_fact_op_records AS op ON op.run = runs.run
WHERE runs.hosts > 1
GROUP BY name, program_id, parent_name, parent_program_id, op.run;

-- The time that a run's device ops are shares of: one row per run with devices.
CREATE TEMP VIEW xprof__device_time AS
SELECT run, sum(total_ps) AS total_ps, sum(op_ps) AS op_ps
FROM xprof_fact_op_totals
GROUP BY run;
