-- XProf's megascale_stats as JSON: for each run one row for 'ALL_HOSTS', then one per host.
--
-- Example:
--   SELECT host, json_array_length(json, '$[0].rows') FROM xprof_megascale_stats_json;
CREATE TEMP VIEW xprof_megascale_stats_json(
  -- The run's name.
  run,
  -- The host's name, or 'ALL_HOSTS'.
  host,
  -- The document.
  json
) AS
WITH scopes AS (
  SELECT run, 'ALL_HOSTS' AS host, -1 AS host_index FROM xprof_runs
  UNION ALL
  SELECT run, host, host_index FROM xprof_hosts
),
sized AS (
  SELECT
    *,
    CASE
      WHEN net_tx_bytes < 1 << 10 THEN net_tx_bytes || 'B'
      WHEN net_tx_bytes < 1 << 20 THEN printf('%.1fK', net_tx_bytes / 1024.0)
      WHEN net_tx_bytes < 1 << 30 THEN printf('%.2fM', (net_tx_bytes >> 10) / 1024.0)
      WHEN net_tx_bytes < 1 << 40 THEN printf('%.2fG', (net_tx_bytes >> 20) / 1024.0)
      ELSE printf('%.2fT', (net_tx_bytes >> 30) / 1024.0)
    END AS size
  FROM xprof_megascale_stats_hosts
),
tables AS (
  SELECT run, host, json_group_array(json_object('c', json_array(
    json_object('v', rendezvous_name),
    json_object('v', recv_op_name),
    json_object('v', send_op_name),
    json_object('v', transfer_type),
    json_object('v', slack_time),
    json_object('v', host_stall),
    json_object('v', observed_duration),
    json_object('v', send_stall),
    json_object('v', send_done_stall),
    json_object('v', recv_stall),
    json_object('v', recv_done_stall),
    json_object('v', stall_duration),
    json_object('v', total_stall),
    json_object('v', 1.0 * occurrences),
    json_object('f', size, 'v', 1.0 * net_tx_bytes),
    json_object('v', required_bandwidth)
  ))) AS rows
  FROM sized
  GROUP BY run, host
)
SELECT run, host, json_array(json_object(
  'cols', json('[
    {"id": "rendezvous_name", "label": "Rendezvous Name", "type": "string"},
    {"id": "recv_op_name", "label": "Recv Op Name", "type": "string"},
    {"id": "send_op_name", "label": "Send Op Name", "type": "string"},
    {"id": "transfer_type", "label": "Transfer Type", "type": "string"},
    {"id": "slack_time", "label": "Slack Time (ms)", "type": "number"},
    {"id": "host_stall", "label": "Host Stall (ms)", "type": "string"},
    {"id": "observed_duration", "label": "Observed Duration (ms)", "type": "number"},
    {"id": "send_stall", "label": "Send Stall (ms)", "type": "number"},
    {"id": "send_done_stall", "label": "SendDone Stall (ms)", "type": "number"},
    {"id": "recv_stall", "label": "Recv Stall (ms)", "type": "number"},
    {"id": "recv_done_stall", "label": "RecvDone Stall (ms)", "type": "number"},
    {"id": "stall_duration", "label": "Stall Duration (ms)", "type": "number"},
    {"id": "total_stall", "label": "Aggregated Total Stall (ms)", "type": "number"},
    {"id": "occurrences", "label": "Occurrences", "type": "number"},
    {"id": "net_tx_bytes", "label": "Data Transmitted Size", "type": "number"},
    {"id": "required_bandwidth", "label": "Required Bandwidth (Gbps)", "type": "number"}
  ]'),
  'rows', json(coalesce(rows, '[]'))
))
FROM scopes
LEFT JOIN tables USING (run, host)
ORDER BY run, host_index;
