-- Where the time of any thread or stream goes: one row per line and event name, by self time.
--
-- Covers every event in the file, as xprof_events does, in one pass and without holding them.
-- Lines of one name on one plane are summed.
--
-- Example:
--   SELECT name, sum(occurrences) AS calls, sum(self_us) AS self_us FROM event_stats
--   WHERE plane = '/host:CPU' GROUP BY name ORDER BY self_us DESC LIMIT 10;
CREATE TEMP VIEW xprof_event_stats(
  -- The run's name.
  run,
  -- The host's name.
  host,
  -- The plane's name, such as '/host:CPU'.
  plane,
  -- The line's name: a thread, a stream, or a kind of device event.
  line,
  -- The events' name. That of a TPU op is its HLO text.
  name,
  -- How many events there are.
  occurrences,
  -- The sum of their durations. A recursive function counts at each level.
  total_us,
  -- That sum, less the time of the events nested in them.
  self_us,
  -- The shortest duration. NULL if the file holds only aggregates of these events.
  min_us,
  -- The longest duration, or NULL likewise.
  max_us,
  -- The events' short name, such as a TPU op's; NULL if they have none.
  display_name
) AS
SELECT
  run,
  host,
  plane,
  line,
  name,
  occurrences,
  total_ps / 1e6,
  self_ps / 1e6,
  min_ps / 1e6,
  max_ps / 1e6,
  display_name
FROM xprof_fact_event_sums
ORDER BY run, self_ps DESC, host, plane, line, name;
