-- A run's devices, merged over its hosts as XProf merges them: one row per run.
--
-- Hosts without an accelerator count only if all are so. Where the others differ, the largest
-- figure stands.
CREATE TEMP VIEW xprof__hardware AS
SELECT
  run,
  coalesce(max(nullif(platform, 'CPU')), 'CPU') AS platform,
  coalesce(max(iif(platform = 'CPU', NULL, device_type)), 'CPU') AS device_type,
  count(*) AS hosts,
  sum(devices) AS devices,
  max(peak_gflops) AS peak_gflops,
  max(peak_hbm_gbps) AS peak_hbm_gbps,
  max(peak_sram_read_gbps) AS peak_sram_read_gbps,
  max(peak_sram_write_gbps) AS peak_sram_write_gbps,
  max(iif(platform = 'GPU', peak_sram_write_gbps, 0.0)) AS peak_shared_gbps,
  max(peak_cmem_read_gbps) AS peak_cmem_read_gbps,
  max(peak_cmem_write_gbps) AS peak_cmem_write_gbps,
  max(peak_vmem_read_gbps) AS peak_vmem_read_gbps,
  max(peak_vmem_write_gbps) AS peak_vmem_write_gbps,
  -- XProf loses these three when it merges hosts.
  count(*) = 1 AND max(peak_cmem_read_gbps > 0 OR peak_cmem_write_gbps > 0) AS has_cmem,
  count(*) = 1 AND max(has_megacore) AS has_megacore,
  count(*) = 1 AND max(has_merged_vmem) AS has_merged_vmem
FROM xprof_fact_hardware
GROUP BY run;
