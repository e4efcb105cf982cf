-- XProf's list of hardware performance counters: one row per reading, in file order.
--
-- Empty for a profile that was captured without counters, as most are.
--
-- Example:
--   SELECT Counter, sum(Value) FROM xprof_perf_counters GROUP BY Counter;
CREATE TEMP VIEW xprof_perf_counters(
  -- The run's name.
  run,
  -- The host's name.
  Host,
  -- The chip's global id, else its id on the host.
  Chip,
  -- What ran while it counted.
  Kernel,
  -- The number of the sample.
  Sample,
  -- The counter's name, in lower case.
  Counter,
  -- The count. From 2^63 on it is a REAL, and only `hex` is exact.
  Value,
  -- What it counts; may be empty.
  Description,
  -- The sets of counters that it belongs to; may be empty.
  "Set",
  -- The count in hexadecimal, as in '0xff'.
  hex
) AS
SELECT
  run,
  host,
  chip,
  kernel,
  sample,
  lower(name),
  iif(value < 0, value + 18446744073709551616.0, value),
  description,
  sets,
  printf('0x%x', value)
FROM xprof_fact_counters;
