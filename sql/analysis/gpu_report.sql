-- The mean GPU's time, as in TraceLens's JAX analysis report: nine rows per run, in its order.
--
-- As there, an event's name alone decides whether it is computation, communication or a copy, so
-- `copy_fusion` is a copy; device_breakdown goes by what the event is.
-- Empty for a profile with no GPU events.
--
-- Example:
--   SELECT type, time_ms, percent, gpus FROM xprof_gpu_timeline;
CREATE TEMP VIEW xprof_gpu_timeline(
  -- The run's name.
  run,
  -- 'computation_time', 'exposed_comm_time', 'exposed_memcpy_time', 'busy_time', 'idle_time',
  -- 'total_time', 'overlapped_comm', 'total_comm_time' or 'total_memcpy_time'.
  type,
  -- The mean over the GPUs.
  time_ms,
  -- That mean as a share of the mean total, 0 to 100. NULL if the total is zero.
  percent,
  -- How many GPUs have events, on all hosts.
  gpus
) AS
WITH means AS (
  SELECT
    run,
    count(*) AS gpus,
    avg(compute_ps) AS compute,
    avg(exposed_comm_ps) AS exposed_comm,
    avg(exposed_memcpy_ps) AS exposed_memcpy,
    avg(idle_ps) AS idle,
    avg(compute_ps + exposed_comm_ps + exposed_memcpy_ps + idle_ps) AS whole,
    avg(comm_ps) AS comm,
    avg(memcpy_ps) AS memcpy
  FROM xprof_fact_gpu_timelines
  GROUP BY run
),
types(place, type) AS (
  VALUES
    (1, 'computation_time'), (2, 'exposed_comm_time'), (3, 'exposed_memcpy_time'),
    (4, 'busy_time'), (5, 'idle_time'), (6, 'total_time'),
    (7, 'overlapped_comm'), (8, 'total_comm_time'), (9, 'total_memcpy_time')
),
times AS (
  SELECT
    run, place, type, gpus, whole,
    CASE type
      WHEN 'computation_time' THEN compute
      WHEN 'exposed_comm_time' THEN exposed_comm
      WHEN 'exposed_memcpy_time' THEN exposed_memcpy
      WHEN 'busy_time' THEN compute + exposed_comm + exposed_memcpy
      WHEN 'idle_time' THEN idle
      WHEN 'total_time' THEN whole
      WHEN 'overlapped_comm' THEN comm - exposed_comm
      WHEN 'total_comm_time' THEN comm
      WHEN 'total_memcpy_time' THEN memcpy
    END AS time_ps
  FROM means, types
)
SELECT run, type, time_ps / 1e9, 100 * time_ps / nullif(whole, 0), gpus
FROM times
ORDER BY run, place;

-- The rules that put a GPU kernel in a category: one row per substring.
--
-- Matching is case-sensitive, and the lowest priority that hits wins. The kernel's name is tried
-- against all rules, and only then its hlo_op. To use other rules, replace this view with a TEMP
-- table or view of the same name and columns.
--
-- Example:
--   SELECT substring FROM xprof_gpu_kernel_rules WHERE category = 'GEMM';
CREATE TEMP VIEW xprof_gpu_kernel_rules(
  -- The order in which the rules are tried.
  priority,
  -- The category that the rule assigns.
  category,
  -- What the name must contain.
  substring
) AS
VALUES
  (1, 'GEMM', 'Cijk'),
  (1, 'GEMM', 'gemm'),
  (1, 'GEMM', 'nvjet'),
  (1, 'GEMM', 'cublasLt'),
  (2, 'FA BWD', 'FmhaBwd'),
  (2, 'FA BWD', 'flash_bprop'),
  (2, 'FA BWD', 'ck_fused_attn::dk_dv_reduce_thd'),
  (2, 'FA BWD', 'fmha_bwd'),
  (3, 'FA FWD', 'FmhaFwd'),
  (3, 'FA FWD', 'flash_fprop'),
  (3, 'FA FWD', 'fmha_fwd'),
  (4, 'FA V3', 'kernel_func'),
  (5, 'Conv', 'conv_'),
  (5, 'Conv', 'conv.'),
  (5, 'Conv', 'conv-'),
  (6, 'TE', 'transformer_engine'),
  (6, 'TE', 'te_fused_attn'),
  (7, 'Communication rccl/nccl', 'rccl'),
  (7, 'Communication rccl/nccl', 'nccl');

-- The computation kernels of each GPU, with their categories.
CREATE TEMP VIEW xprof__gpu_kernels AS
SELECT
  *,
  coalesce(
    (SELECT category FROM xprof_gpu_kernel_rules WHERE instr(name, substring) ORDER BY priority),
    (SELECT category FROM xprof_gpu_kernel_rules WHERE instr(hlo_op, substring) ORDER BY priority),
    'Uncategorized Events'
  ) AS category
FROM xprof_fact_gpu_event_names
WHERE class = 'computation';

-- The category of each computation kernel: one row per name and hlo_op, the largest first.
--
-- Empty for a profile with no GPU kernels.
--
-- Example:
--   SELECT name, time_ms FROM xprof_gpu_kernels WHERE category = 'Uncategorized Events';
CREATE TEMP VIEW xprof_gpu_kernels(
  -- The run's name.
  run,
  -- The kernel's name.
  name,
  -- Its hlo_op stat, or NULL.
  hlo_op,
  -- By gpu_kernel_rules; 'Uncategorized Events' if no rule hits.
  category,
  -- How often it ran, on all GPUs.
  count,
  -- Its summed time.
  time_ms
) AS
SELECT run, name, hlo_op, category, sum(events), total(duration_ps) / 1e9
FROM xprof__gpu_kernels
GROUP BY run, name, hlo_op
ORDER BY run, total(duration_ps) DESC, name, hlo_op;

-- Computation by category, as in TraceLens's JAX analysis report: one row per category, the largest
-- first. 'Uncategorized Events' always has a row.
--
-- Empty for a profile with no GPU events.
--
-- Example:
--   SELECT category, count, time_ms, percent FROM xprof_gpu_kernel_categories;
CREATE TEMP VIEW xprof_gpu_kernel_categories(
  -- The run's name.
  run,
  -- By gpu_kernel_rules.
  category,
  -- How many kernels ran, on all GPUs.
  count,
  -- Their summed time.
  time_ms,
  -- That, divided by the number of GPUs with events.
  time_ms_per_gpu,
  -- Its share of the GPUs' computation time. Kernels that overlap take the sum past 100.
  percent
) AS
WITH categories AS (
  SELECT run, category, sum(events) AS events, total(duration_ps) AS time_ps
  FROM xprof__gpu_kernels
  GROUP BY run, category
  UNION ALL
  SELECT run, 'Uncategorized Events', 0, 0.0
  FROM xprof_fact_gpu_timelines AS gpu
  GROUP BY run
  HAVING NOT EXISTS (
    SELECT 1 FROM xprof__gpu_kernels WHERE run = gpu.run AND category = 'Uncategorized Events'
  )
)
SELECT
  run,
  category,
  events,
  time_ps / 1e9,
  time_ps / 1e9 / (SELECT count(*) FROM xprof_fact_gpu_timelines WHERE run = categories.run),
  100 * time_ps
    / (SELECT total(compute_ps) FROM xprof_fact_gpu_timelines WHERE run = categories.run)
FROM categories
ORDER BY run, time_ps DESC, category;

-- The uncategorized kernels, grouped by name as in TraceLens's JAX analysis report: one row per
-- group, the largest first.
--
-- Empty if every kernel has a category.
--
-- Example:
--   SELECT short_name_grouped, count, percent FROM xprof_gpu_xla_groups;
CREATE TEMP VIEW xprof_gpu_xla_groups(
  -- The run's name.
  run,
  -- The kernels' name without its trailing underscores, and then without its digits. So `fusion_12`
  -- is in `fusion_`, which is not the group of `fusion`.
  short_name_grouped,
  -- How many kernels ran, on all GPUs.
  count,
  -- Their summed time.
  time_ms,
  -- That, divided by the number of GPUs with events.
  time_ms_per_gpu,
  -- Its share of the uncategorized time, 0 to 100.
  percent
) AS
SELECT
  run,
  replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(
    rtrim(name, '_'),
    '0', ''), '1', ''), '2', ''), '3', ''), '4', ''),
    '5', ''), '6', ''), '7', ''), '8', ''), '9', ''
  ) AS short_name,
  sum(events),
  total(duration_ps) / 1e9,
  total(duration_ps) / 1e9 / (SELECT count(*) FROM xprof_fact_gpu_timelines WHERE run = kernel.run),
  100 * total(duration_ps) / total(total(duration_ps)) OVER (PARTITION BY run)
FROM xprof__gpu_kernels AS kernel
WHERE category = 'Uncategorized Events'
GROUP BY run, short_name
ORDER BY run, total(duration_ps) DESC, short_name;
