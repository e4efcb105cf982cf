-- Datasette's canned queries, each under "NAME: TITLE". served_run(n) is the nth newest run.

-- first_things: What to look at first
SELECT percent, finding, advice, query
FROM findings
WHERE run = coalesce(nullif(:run, ''), served_run(1));

-- top_ops: The ops that take most time
SELECT op, self_percent, per_step_us, category, scope, phase, tflops, gbps, bound_by
FROM op_stats
WHERE run = coalesce(nullif(:run, ''), served_run(1))
LIMIT 50;

-- find_ops: Find ops by name, scope or source file
SELECT op, self_percent, per_step_us, category, scope, file, line, shape
FROM op_stats
WHERE run = coalesce(nullif(:run, ''), served_run(1))
  AND instr(lower(printf('%s %s %s', op, name_stack, file)), lower(:text))
LIMIT 200;

-- time_by_category: Time by category of op
SELECT category, count(*) AS ops, sum(self_percent) AS percent, sum(per_step_us) AS per_step_us
FROM op_stats
WHERE run = coalesce(nullif(:run, ''), served_run(1))
GROUP BY category
ORDER BY percent DESC;

-- time_by_layer: Time by part of the model
SELECT scope, total_percent, per_step_us, forward_us, backward_us, tflops
FROM scope_stats
WHERE run = coalesce(nullif(:run, ''), served_run(1)) AND depth <= 2;

-- slow_matmuls: The matmuls furthest from the peak rate, by the time that they lose
SELECT op, m, n, k, batch, dtype, avg_us, tflops, peak_percent
FROM gemm_stats
WHERE run = coalesce(nullif(:run, ''), served_run(1))
ORDER BY self_us * (100 - coalesce(peak_percent, 0)) DESC
LIMIT 50;

-- longest_gaps: The longest times that a device was idle, and why
SELECT duration_us, cause, evidence, host, device, step, start_ps / 1e9 AS start_ms
FROM idle_gaps
WHERE run = coalesce(nullif(:run, ''), served_run(1))
LIMIT 50;

-- who_holds_memory: Who holds the memory at its peak
SELECT host, allocator, holder, sum(bytes) / 1048576.0 AS mib, sum(peak_percent) AS percent
FROM memory_holders
WHERE run = coalesce(nullif(:run, ''), served_run(1))
GROUP BY host, allocator, holder
ORDER BY mib DESC
LIMIT 50;

-- what_changed: What changed since the run before
SELECT op, status, delta_us, base_us, run_us, scope, file, line
FROM op_diff
WHERE run = coalesce(nullif(:run, ''), served_run(1))
  AND base_run = coalesce(nullif(:base_run, ''), served_run(2))
  AND status <> 'same'
LIMIT 50;
