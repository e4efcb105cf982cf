-- The transfers between TPU slices behind XProf's megascale_stats: one row per transfer.
--
-- XProf works in whole microseconds, and reads only each host's TPU:0.
-- Empty unless every host recorded MegaScale's events and the HLO of its programs.
--
-- Example:
--   SELECT rendezvous_name, min(slack_us), max(stall_us) FROM xprof_megascale_stats_transfers
--   GROUP BY rendezvous_name;
CREATE TEMP VIEW xprof_megascale_stats_transfers(
  -- The run's name.
  run,
  -- The host's name.
  host,
  -- Its place among the host's transfers, from 0.
  position,
  -- The name that the two sides meet under.
  rendezvous_name,
  -- The `recv-done` op.
  recv_op_name,
  -- The `send` op.
  send_op_name,
  -- Such as 'ALL_REDUCE'.
  transfer_type,
  -- When the `send` began, on the host's axis.
  start_ps,
  -- The time it had to hide in: up to the `recv-done`, less the ops of all transfers.
  slack_us,
  -- From the start of the `send` to the end of the `recv-done`.
  observed_us,
  -- The time in the `send`.
  send_us,
  -- The time in the `send-done`.
  send_done_us,
  -- The time in the `recv`.
  recv_us,
  -- The time in the `recv-done`, which waits for the data.
  recv_done_us,
  -- The time in those ops together.
  stall_us,
  -- What it sends over the network; 0 for a type that XProf has no formula for.
  net_tx_bytes
) AS
SELECT
  run,
  host,
  position,
  rendezvous,
  recv_op,
  send_op,
  type,
  start_ps,
  max(0, (end_ps - recv_done_ps) / 1000 - start_ps / 1000 - overlap_ns) / 1000,
  end_ps / 1000000 - start_ps / 1000000,
  send_ps / 1000000,
  send_done_ps / 1000000,
  recv_ps / 1000000,
  recv_done_ps / 1000000,
  stall_ns / 1000,
  CAST(CASE iif(group_size > 0, type, '')
    WHEN 'ONE_TO_ONE' THEN group_size * buffer_bytes
    WHEN 'ALL_GATHER' THEN (group_size - 1.0) * buffer_bytes / group_size
    WHEN 'ALL_TO_ALL' THEN (group_size - 1.0) / group_size * buffer_bytes
    WHEN 'ALL_REDUCE' THEN 2 * (group_size - 1.0) / group_size * buffer_bytes
    WHEN 'REDUCE_SCATTER' THEN (group_size - 1) * buffer_bytes
    ELSE 0
  END AS INTEGER)
FROM xprof_fact_dcn_transfers AS transfers
WHERE NOT EXISTS (
  SELECT 1 FROM xprof_fact_contents WHERE run = transfers.run AND has_megascale = 0
);

-- The means of each host and rendezvous, cut to whole microseconds. Names are the last transfer's.
CREATE TEMP VIEW xprof__dcn_host_means AS
SELECT
  run,
  host,
  rendezvous_name,
  max(position) AS last_position,
  recv_op_name,
  send_op_name,
  transfer_type,
  net_tx_bytes,
  count(*) AS occurrences,
  CAST(avg(slack_us) AS INTEGER) AS slack_us,
  CAST(avg(observed_us) AS INTEGER) AS observed_us,
  CAST(avg(send_us) AS INTEGER) AS send_us,
  CAST(avg(send_done_us) AS INTEGER) AS send_done_us,
  CAST(avg(recv_us) AS INTEGER) AS recv_us,
  CAST(avg(recv_done_us) AS INTEGER) AS recv_done_us,
  CAST(avg(stall_us) AS INTEGER) AS stall_us
FROM xprof_megascale_stats_transfers
GROUP BY run, host, rendezvous_name;

-- XProf's megascale_stats for each host, and for all under the name 'ALL_HOSTS': one row per host
-- and rendezvous. The other columns are those of xprof_megascale_stats.
--
-- Example:
--   SELECT host, sum(total_stall) FROM xprof_megascale_stats_hosts GROUP BY host;
CREATE TEMP VIEW xprof_megascale_stats_hosts(
  -- The run's name.
  run,
  -- The host's name, or 'ALL_HOSTS'.
  host,
  -- The name that the two sides meet under.
  rendezvous_name,
  -- The `recv-done` op.
  recv_op_name,
  -- The `send` op.
  send_op_name,
  -- Such as 'ALL_REDUCE'.
  transfer_type,
  -- The time in which the transfer can hide behind compute.
  slack_time,
  -- Always '-', as in XProf.
  host_stall,
  -- From the start of the `send` to the end of the `recv-done`.
  observed_duration,
  -- The time in the `send`.
  send_stall,
  -- The time in the `send-done`.
  send_done_stall,
  -- The time in the `recv`.
  recv_stall,
  -- The time in the `recv-done`, which waits for the data.
  recv_done_stall,
  -- The time in those ops together.
  stall_duration,
  -- That, times the occurrences.
  total_stall,
  -- How many transfers there were.
  occurrences,
  -- What one sends over the network.
  net_tx_bytes,
  -- The Gbit/s that would hide it in its slack; 2147483647 if there is no slack.
  required_bandwidth
) AS
WITH scopes(is_all) AS (VALUES (1), (0)),
means AS (
  SELECT
    run,
    iif(is_all, 'ALL_HOSTS', host) AS scope,
    is_all,
    rendezvous_name,
    max(host) AS last_host,
    recv_op_name,
    send_op_name,
    transfer_type,
    net_tx_bytes,
    sum(occurrences) AS occurrences,
    CAST(total(slack_us * occurrences) / sum(occurrences) AS INTEGER) AS slack_us,
    CAST(total(observed_us * occurrences) / sum(occurrences) AS INTEGER) AS observed_us,
    CAST(total(send_us * occurrences) / sum(occurrences) AS INTEGER) AS send_us,
    CAST(total(send_done_us * occurrences) / sum(occurrences) AS INTEGER) AS send_done_us,
    CAST(total(recv_us * occurrences) / sum(occurrences) AS INTEGER) AS recv_us,
    CAST(total(recv_done_us * occurrences) / sum(occurrences) AS INTEGER) AS recv_done_us,
    CAST(total(stall_us * occurrences) / sum(occurrences) AS INTEGER) AS stall_us
  FROM xprof__dcn_host_means
  CROSS JOIN scopes
  GROUP BY run, is_all, scope, rendezvous_name
)
SELECT
  run,
  scope,
  rendezvous_name,
  recv_op_name,
  send_op_name,
  transfer_type,
  slack_us / 1e3,
  '-',
  observed_us / 1e3,
  send_us / 1e3,
  send_done_us / 1e3,
  recv_us / 1e3,
  recv_done_us / 1e3,
  stall_us / 1e3,
  stall_us * occurrences / 1e3,
  occurrences,
  net_tx_bytes,
  iif(slack_us = 0, 2147483647.0, 0.008 * net_tx_bytes / slack_us)
FROM means
ORDER BY run, is_all DESC, scope, stall_us * occurrences DESC, rendezvous_name;

-- XProf's analysis of the slack of transfers between TPU slices: one row per rendezvous, over all
-- hosts, by total stall. Times are means in milliseconds.
--
-- Empty unless every host recorded MegaScale's events and the HLO of its programs.
--
-- Example:
--   SELECT rendezvous_name, total_stall, required_bandwidth FROM xprof_megascale_stats LIMIT 5;
CREATE TEMP VIEW xprof_megascale_stats(
  -- The run's name.
  run,
  -- The name that the two sides meet under.
  rendezvous_name,
  -- The `recv-done` op.
  recv_op_name,
  -- The `send` op.
  send_op_name,
  -- Such as 'ALL_REDUCE'.
  transfer_type,
  -- The time in which the transfer can hide behind compute.
  slack_time,
  -- Always '-', as in XProf.
  host_stall,
  -- From the start of the `send` to the end of the `recv-done`.
  observed_duration,
  -- The time in the `send`.
  send_stall,
  -- The time in the `send-done`.
  send_done_stall,
  -- The time in the `recv`.
  recv_stall,
  -- The time in the `recv-done`, which waits for the data.
  recv_done_stall,
  -- The time in those ops together.
  stall_duration,
  -- That, times the occurrences.
  total_stall,
  -- How many transfers there were.
  occurrences,
  -- What one sends over the network.
  net_tx_bytes,
  -- The Gbit/s that would hide it in its slack; 2147483647 if there is no slack.
  required_bandwidth
) AS
SELECT
  run,
  rendezvous_name,
  recv_op_name,
  send_op_name,
  transfer_type,
  slack_time,
  host_stall,
  observed_duration,
  send_stall,
  send_done_stall,
  recv_stall,
  recv_done_stall,
  stall_duration,
  total_stall,
  occurrences,
  net_tx_bytes,
  required_bandwidth
FROM xprof_megascale_stats_hosts
WHERE host = 'ALL_HOSTS';
