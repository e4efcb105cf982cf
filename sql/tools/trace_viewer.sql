-- The events that name and order the processes and threads of a trace.
CREATE TEMP VIEW xprof__trace_headings(run, host, seq, pid, tid, plane, in_xprof, json) AS
WITH headings AS (
  SELECT
    tracks.*,
    part.value AS sorts,
    iif(tid IS NULL, 'process', 'thread') || iif(part.value, '_sort_index', '_name') AS kind,
    iif(tid IS NULL AND runs.hosts > 1, host || ' ', '') || name AS title
  FROM xprof_trace_tracks AS tracks
  CROSS JOIN xprof_runs AS runs USING (run)
  CROSS JOIN (SELECT 0 AS value UNION ALL SELECT 1) AS part
  WHERE part.value OR name <> ''
)
SELECT
  run,
  host,
  seq + sorts,
  pid,
  tid,
  plane,
  in_xprof,
  -- A patch leaves out the members that are NULL.
  json_patch('{}', json_object(
    'ph', 'M',
    'pid', pid,
    'tid', tid,
    'name', kind,
    'args', iif(sorts, json_object('sort_index', sort_index), json_object('name', title))
  ))
FROM headings;

-- A trace in the Trace Event Format of Perfetto and Chrome: one row per trace event.
--
-- The rows that name processes and threads come first. A condition on `host`, `plane`, `start_ps`
-- or `end_ps` reads only that part of the profile. Hosts are put on one clock and get their own pids.
-- Empty for a profile with no host or device planes.
--
-- Example:
--   SELECT json FROM xprof_trace_events WHERE end_ps >= 2e9 AND start_ps <= 3e9;
CREATE TEMP VIEW xprof_trace_events(
  -- The run's name.
  run,
  -- The host's name.
  host,
  -- Ascends within a host, with gaps.
  seq,
  -- The process: a plane of a host.
  pid,
  -- The thread: a line. NULL in a row about a process.
  tid,
  -- When it began, on its host's axis. NULL in a row that names or orders.
  start_ps,
  -- 0 for an instant. NULL in a row that names or orders.
  duration_ps,
  -- The event. Its `ts` and `dur` are in microseconds with six decimals, on the run's axis.
  json,
  -- `start_ps + duration_ps`.
  end_ps,
  -- The plane's name.
  plane,
  -- 1 if XProf's `trace_viewer` has the event too; 0 for an async op.
  in_xprof
) AS
WITH slices AS (
  SELECT slices.*, start_ps + coalesce(clock_offset_ps, 0) AS ts_ps
  FROM xprof_hosts AS hosts
  CROSS JOIN xprof_trace_slices AS slices USING (run, host)
),
printed AS (
  -- A double would lose picoseconds after some minutes, so the digits are written as text.
  SELECT
    *,
    printf(iif(ts_ps < 0, '-%d.%06d', '%d.%06d'), abs(ts_ps / 1000000), abs(ts_ps % 1000000)) AS ts,
    printf(
      iif(duration_ps < 0, '-%d.%06d', '%d.%06d'),
      abs(duration_ps / 1000000),
      abs(duration_ps % 1000000)
    ) AS dur
  FROM slices
)
SELECT run, host, seq, pid, tid, NULL, NULL, json, NULL, plane, in_xprof
FROM xprof__trace_headings
UNION ALL
SELECT
  run,
  host,
  seq,
  pid,
  tid,
  start_ps,
  duration_ps,
  CASE
    WHEN duration_ps = 0 AND args IS NULL THEN
      json_object('ph', 'i', 'pid', pid, 'tid', tid, 'ts', json(ts), 's', 't', 'name', name)
    WHEN duration_ps = 0 THEN
      json_object('ph', 'i', 'pid', pid, 'tid', tid, 'ts', json(ts), 's', 't', 'name', name,
                  'args', json(args))
    WHEN args IS NULL THEN
      json_object('ph', 'X', 'pid', pid, 'tid', tid, 'ts', json(ts), 'dur', json(dur), 'name', name)
    ELSE
      json_object('ph', 'X', 'pid', pid, 'tid', tid, 'ts', json(ts), 'dur', json(dur), 'name', name,
                  'args', json(args))
  END,
  end_ps,
  plane,
  in_xprof
FROM printed;

-- The runs whose trace fits in one SQLite value. Reading any other is an error.
CREATE TEMP VIEW xprof__traceable_runs(run) AS
SELECT run
FROM xprof_runs AS runs
WHERE CASE
  WHEN (
    -- Keys and numbers take up to 110 bytes of an event.
    SELECT total(110 + length(CAST(name AS BLOB)) + coalesce(length(CAST(args AS BLOB)), 0))
    FROM xprof_trace_slices
    WHERE run = runs.run
  ) < 1e9 THEN 1
  -- SQL cannot raise an error of its own, but SQLite quotes a bad path.
  ELSE json_extract('{}', 'the trace of ' || run || ' is too large for one value;'
                          || ' write it to a file with: xprof-sql trace PATH -o trace.json.gz')
END;

-- A whole trace for Perfetto or chrome://tracing: one row per run.
--
-- A value holds at most 1 GB, about 3 million events. `xprof-sql trace` writes any size.
--
-- Example:
--   SELECT length(json) FROM xprof_trace_json;
CREATE TEMP VIEW xprof_trace_json(
  -- The run's name.
  run,
  -- The document, with the rows of xprof_trace_events as its `traceEvents`.
  json
) AS
SELECT
  run,
  (
    SELECT json_object(
      'displayTimeUnit', 'ns',
      'metadata', json_object('highres-ticks', json('true')),
      'traceEvents', json_group_array(json(json))
    )
    FROM xprof_trace_events
    WHERE run = runs.run
  )
FROM xprof__traceable_runs AS runs;
