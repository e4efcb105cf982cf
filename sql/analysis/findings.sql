-- Findings about time in which the devices did not compute. Like those of the next two views, each
-- has the parts of the query that shows it.
--
-- Sums over other views use windows: a GROUP BY would keep `run = ?` from reaching the tables.
CREATE TEMP VIEW xprof__waiting_findings(
  run, code, at_stake_us, finding, advice, columns, source, condition
) AS
WITH
causes(cause, words, advice) AS (
  VALUES
    ('input', 'waiting for input',
     'Prefetch batches, and prepare them on more threads or ahead of time.'),
    ('compile', 'while the host compiles',
     'Keep shapes and static arguments fixed, and warm up before profiling.'),
    ('transfer', 'while the host transfers data',
     'Start transfers a step ahead, and keep arrays on the device.'),
    ('sync', 'after the host waited for results',
     'Read results less often, so that the host can run ahead.'),
    ('launch', 'because work is launched too late',
     'Launch fewer and larger programs, and let the host run ahead.'),
    ('host', 'during other host work',
     'Move that work off the thread that launches, or into the program.'),
    ('unknown', 'inside programs, or for no recorded reason',
     'Many small ops cause this. If a few gaps are long, look at them in the trace.')
),
before_steps AS (
  SELECT
    run, cause,
    total(total(before_steps_ps)) OVER (PARTITION BY run) AS idle_ps,
    row_number() OVER (PARTITION BY run ORDER BY total(before_steps_ps) DESC, cause) AS place
  FROM xprof__main_idle
  GROUP BY run, cause
),
copies AS (
  SELECT
    run,
    total(exposed_memcpy_ps) AS exposed_ps,
    (
      SELECT category FROM xprof_fact_executed_ops
      WHERE run = device.run AND category IN (
        'memcpy', 'memset', 'infeed', 'outfeed', 'host recv-done', 'host send-done', 'copy-done',
        'async-done', 'data formatting'
      )
      GROUP BY category
      -- Of data formatting, only the plain copies are copies.
      ORDER BY total(self_ps) FILTER (WHERE category <> 'data formatting' OR op GLOB 'copy*') DESC
    ) AS category
  FROM xprof__main_time AS device
  GROUP BY run
),
-- With several hosts the culprit is a host, since its devices take turns in being last.
waits AS (
  SELECT
    run, times_last, wait_caused_us,
    iif((SELECT hosts FROM xprof_runs WHERE run = late.run) > 1, host, device) AS culprit
  FROM xprof_stragglers AS late
),
by_culprit AS (
  SELECT
    run, culprit,
    sum(times_last) OVER own AS times_last,
    total(wait_caused_us) OVER own AS wait_us,
    row_number() OVER own AS place
  FROM waits
  WINDOW own AS (PARTITION BY run, culprit)
),
culprits AS (
  SELECT
    run, culprit, times_last, wait_us,
    wait_us / total(wait_us) OVER (PARTITION BY run) AS share,
    count(*) OVER (PARTITION BY run) AS suspects
  FROM by_culprit
  WHERE place = 1
)
SELECT
  run, 'idle_' || cause, idle_us - before_steps_us,
  'Devices are idle ' || words || ifnull(' (' || evidence || ')', '') || '.',
  advice,
  'device, step, duration_us, evidence', 'idle_gaps', 'cause = ' || quote(cause)
FROM xprof_idle_causes JOIN causes USING (cause)
UNION ALL
SELECT
  run, 'idle_before_steps', idle_ps / 1e6,
  'Devices are idle before the first step, mostly ' || words || '.',
  'Start the capture after warm-up: the overall figures include this time.',
  'device, duration_us, cause, evidence', 'idle_gaps', 'step IS NULL'
FROM before_steps JOIN causes USING (cause)
WHERE place = 1
UNION ALL
SELECT
  run, 'exposed_communication', total(exposed_comm_ps) / 1e6,
  'Communication is not hidden under compute' || ifnull((
    SELECT '; the largest part is ' || op FROM xprof_fact_collective_totals AS collective
    WHERE collective.run = device.run AND kind <> 'host-offload'
    GROUP BY op ORDER BY total(exposed_ps + barrier_ps) DESC, op
  ), '') || '.',
  'Overlap it with compute, send fewer and larger messages, or shard differently.',
  'op, bytes, exposed_us, bus_gbps', 'collective_stats', NULL
FROM xprof__main_time AS device
GROUP BY run
UNION ALL
SELECT
  run, 'exposed_copies', exposed_ps / 1e6,
  'Devices only copy, or wait for copies'
    || ifnull(', mostly in ' || category || ' ops', '') || '.',
  iif(category = 'infeed', 'They wait for input: prefetch batches, and prepare them faster.',
      'Move less data, or start each transfer earlier.'),
  iif(category IS NULL, 'device, exposed_memcpy_us', 'op, self_us'),
  iif(category IS NULL, 'device_breakdown', 'op_stats'),
  'category = ' || nullif(quote(category), 'NULL')
FROM copies
UNION ALL
SELECT
  run, 'straggler',
  -- A wait that compute hides costs nothing.
  min(wait_us, (
    SELECT total(exposed_ps + barrier_ps) / 1e6 FROM xprof_fact_collective_totals AS collective
    WHERE collective.run = culprits.run
  )),
  printf('%s arrives last at collectives, and causes %.0f%% of the waiting there.',
         culprit, 100 * share),
  'Compare its input, clock rate and share of the work with the others.',
  'host, device, times_last, wait_caused_us', 'stragglers', NULL
FROM culprits
-- Someone is always last. A straggler has far more than its share.
WHERE times_last >= 3 AND share > min(0.7, max(2.0 / suspects, 0.2));

-- Findings about the work that the devices did.
CREATE TEMP VIEW xprof__work_findings(
  run, code, at_stake_us, finding, advice, columns, source, condition
) AS
WITH
gemms AS (
  SELECT
    run, self_us, peak_percent,
    -- Its time at the peak rate of compute or of memory, whichever is longer.
    max(self_us * peak_percent / 100, ifnull(executions * (
      SELECT max(main_memory_bytes) FROM xprof_fact_executed_ops AS op
      WHERE op.run = gemm.run AND op.op = gemm.op AND op.program_id = gemm.program_id
    ) / (
      SELECT max(peak_hbm_gbps) * 1e3 FROM xprof_fact_hardware WHERE run = gemm.run
    ), 0)) AS ideal_us
  FROM xprof_gemm_stats AS gemm
  -- Attention spends much of its time on the softmax.
  WHERE peak_percent < 30 AND kind NOT LIKE 'attention%'
),
slow_gemms AS (
  SELECT
    run,
    count(*) OVER whole_run AS ops,
    total(self_us - 2 * ideal_us) OVER whole_run AS excess_us,
    total(self_us * peak_percent) OVER whole_run / total(self_us) OVER whole_run AS peak_percent,
    row_number() OVER whole_run AS place
  FROM gemms
  WHERE ideal_us < 0.3 * self_us
  WINDOW whole_run AS (PARTITION BY run)
),
compute_ops AS NOT MATERIALIZED (
  SELECT run, host, program_id, op, scope, self_ps
  FROM xprof_fact_executed_ops AS executed
  WHERE ifnull(category, '') NOT IN ('memcpy', 'memset', 'infeed', 'outfeed')
    AND ifnull(category, '') NOT LIKE '%-done'
    AND NOT on_sparse_core
    AND NOT EXISTS (
      SELECT 1 FROM xprof_fact_collective_totals WHERE run = executed.run AND op = executed.op
    )
),
compute AS (
  SELECT
    run,
    total(self_ps) AS all_ps,
    -- Ops on several threads or streams overlap, so their times can exceed the device's.
    min(total(self_ps), (
      SELECT total(compute_ps) FROM xprof__main_time WHERE run = every_op.run
    )) AS device_ps,
    (
      SELECT json_array(op || ifnull(' in ' || min(scope), ''), total(self_ps))
      FROM compute_ops WHERE run = every_op.run
      GROUP BY op, program_id ORDER BY total(self_ps) DESC, op
    ) AS largest
  FROM compute_ops AS every_op
  GROUP BY run
  -- Not among a handful, and no search where even the largest row is too small on every host.
  HAVING count(*) >= 5 * count(DISTINCT host)
    AND max(self_ps) * count(DISTINCT host) >= 0.2 * total(self_ps)
),
largest_ops AS (
  SELECT
    run, device_ps,
    json_extract(largest, '$[0]') AS op,
    json_extract(largest, '$[1]') / all_ps AS share
  FROM compute
)
SELECT
  run, 'large_op', share * device_ps / 1e6,
  printf('One op, %s, takes %.0f%% of the compute.', op, 100 * share),
  'See whether compute or memory bounds it, and which line it comes from.',
  'op, self_us, bound_by, file, line', 'op_stats', NULL
FROM largest_ops
WHERE share >= 0.2
UNION ALL
SELECT
  run, 'slow_matmuls', excess_us,
  printf('Slow matmuls or convolutions (%d) reach %.0f%% of the peak rate.', ops, peak_percent),
  'Try larger batches, sizes that are multiples of 128, or a narrower type.',
  'op, m, n, k, dtype, peak_percent', 'gemm_stats', 'peak_percent < 30'
FROM slow_gemms
WHERE place = 1
UNION ALL
SELECT
  run, 'recompute', total(self_ps) / 1e6,
  'The backward pass computes forward values again.',
  'If memory allows, let the checkpoint policy save more.',
  'op, scope, self_us', 'op_stats', 'phase = ''recompute'''
FROM xprof_fact_executed_ops
WHERE phase = 'recompute'
GROUP BY run
UNION ALL
SELECT
  run, 'data_formatting', total(self_ps) / 1e6,
  'Ops that only transpose or reshape take time.',
  'Keep arrays in the layout that their consumers want.',
  'op, scope, shape, self_us', 'op_stats', 'category = ''data formatting'''
FROM xprof_fact_executed_ops
WHERE category = 'data formatting' AND op NOT GLOB 'copy*'
GROUP BY run;

-- Findings about the run as a whole.
CREATE TEMP VIEW xprof__run_findings(
  run, code, at_stake_us, finding, advice, columns, source, condition
) AS
WITH
slow_steps AS (
  SELECT
    summary.run, step, median_us,
    duration_ps / 1e6 / median_us AS ratio,
    total(duration_ps / 1e6 - median_us) OVER (PARTITION BY summary.run) AS excess_us,
    row_number() OVER (PARTITION BY summary.run ORDER BY duration_ps DESC, step) AS place
  FROM xprof_step_summary AS summary
  CROSS JOIN xprof__main_steps AS step ON step.run = summary.run
  WHERE duration_ps / 1e6 > 1.5 * median_us
    AND device IS NOT NULL
    -- The two ends of a capture are not whole inferred steps.
    AND NOT (inferred AND (step = 0 OR period_ps IS NULL))
),
full_memories AS (
  SELECT
    run, host, allocator, peak_percent,
    row_number() OVER (PARTITION BY run ORDER BY peak_percent DESC, host, allocator) AS place
  FROM xprof_memory_peaks
  WHERE peak_percent >= 90
)
SELECT
  run, 'slow_steps', excess_us,
  printf('Some steps are slow: step %d takes %.1f times the median.', step, ratio),
  'See what sets them apart: compiling, checkpoints, evaluation or input.',
  '*', 'step_breakdown', printf('total_us > %.0f', 1.5 * median_us)
FROM slow_steps
WHERE place = 1
UNION ALL
SELECT
  run, 'memory_full', NULL,
  printf('Allocator %s on %s peaks at %.0f%% of its capacity.', allocator, host, peak_percent),
  'A larger batch or longer sequence may not fit. See who holds the peak.',
  'allocator, holder, bytes', 'memory_holders', NULL
FROM full_memories
WHERE place = 1
UNION ALL
SELECT
  run, 'partial_collectives', NULL,
  printf('The profile holds %d of the %d devices that take part in collectives.',
         count(DISTINCT json_array(host, device)), max(program_devices)),
  'The device that the others wait for may be missing. Capture all hosts.',
  'op, devices, program_devices', 'collective_stats', NULL
FROM xprof_fact_collective_totals
GROUP BY run
HAVING count(DISTINCT json_array(host, device)) < max(program_devices);

-- What to look at first: one row per finding, by the device time at stake.
--
-- The time at stake is the most that fixing the finding could save; for slow matmuls, what they
-- take beyond their time at half the roofline. Findings overlap, so it does not add up. Those
-- under 2% of the devices' time after warm-up are left out.
-- Empty if nothing stands out.
--
-- Example:
--   SELECT percent, finding, query FROM xprof_findings;
CREATE TEMP VIEW xprof_findings(
  -- The run's name.
  run,
  -- 1 for the finding with most at stake.
  rank,
  -- Its kind: 'idle_' and a cause of idle_gaps, 'idle_before_steps', 'exposed_communication',
  -- 'exposed_copies', 'straggler', 'large_op', 'slow_matmuls', 'recompute', 'data_formatting',
  -- 'slow_steps', 'memory_full' or 'partial_collectives'.
  code,
  -- The time at stake, summed over devices. NULL for a finding that is not about time.
  at_stake_us,
  -- That, as a share of all devices' total_us in device_breakdown.
  percent,
  -- What was found, in a sentence.
  finding,
  -- What to try.
  advice,
  -- The query that shows it.
  query
) AS
WITH measured AS (
  SELECT
    *,
    (
      SELECT total(compute_ps + exposed_comm_ps + exposed_memcpy_ps + idle_ps) / 1e6
      FROM xprof__main_time WHERE run = found.run
    ) AS total_us,
    (
      SELECT total(before_steps_ps) / 1e6 FROM xprof__main_idle WHERE run = found.run
    ) AS warm_up_us,
    iif((SELECT count(*) FROM xprof_runs) > 1, 'run = ' || quote(run), NULL) AS of_run
  FROM (
    SELECT * FROM xprof__waiting_findings
    UNION ALL SELECT * FROM xprof__work_findings
    UNION ALL SELECT * FROM xprof__run_findings
  ) AS found
)
SELECT
  run,
  row_number() OVER (PARTITION BY run ORDER BY at_stake_us DESC, code) AS rank,
  code,
  at_stake_us,
  100 * at_stake_us / total_us,
  finding,
  advice,
  printf('SELECT %s FROM %s%s', columns, source,
         ' WHERE ' || coalesce(of_run || ' AND (' || condition || ')', of_run, condition))
FROM measured
WHERE ifnull(at_stake_us > 0.02 * (total_us - warm_up_us), TRUE)
ORDER BY run, rank;
