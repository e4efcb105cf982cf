-- Requests and batches under the model that XProf shows them with. Where no request names one, that
-- is 'ALL'; otherwise it is NULL for those without, which XProf leaves out.
CREATE TEMP VIEW xprof__served(run, host, id, is_batch, start_ps, duration_ps, model_name) AS
WITH served AS (
  SELECT run, host, request_id AS id, 0 AS is_batch, start_ps, duration_ps, model
  FROM xprof_fact_requests
  UNION ALL
  SELECT run, host, batch_id, 1, start_ps, duration_ps, model FROM xprof_fact_batches
)
SELECT
  run,
  host,
  id,
  is_batch,
  start_ps,
  duration_ps,
  iif(count(model) OVER (PARTITION BY run) = 0, 'ALL', model)
FROM served;

-- Those with a model, each with its place by latency among the model's requests or batches.
-- XProf's page lists all of up to 60, else the first ten in each of six ranges of percentiles;
-- `sample` is the percentile as it prints it there, or NULL.
CREATE TEMP VIEW xprof__served_ranks AS
WITH ranked AS (
  SELECT
    run,
    host,
    id,
    is_batch,
    model_name,
    row_number() OVER (
      PARTITION BY run, model_name, is_batch ORDER BY duration_ps, start_ps, host, id
    ) - 1 AS position,
    count(*) OVER (PARTITION BY run, model_name, is_batch) AS total
  FROM xprof__served
  WHERE model_name IS NOT NULL
),
percentiles AS (SELECT *, 100.0 * position / total AS percentile FROM ranked),
ranges(low, width) AS (VALUES (50, 1), (75, 1), (90, 1), (99, 0.5), (99.9, 0.05), (99.99, 0.005))
SELECT
  *,
  CASE WHEN total <= 60 OR EXISTS (
    SELECT 1 FROM ranges
    WHERE percentile >= low AND percentile < low + width AND 100.0 * (position - 10) / total < low
  ) THEN
    -- C rounds an exact half to the even digit, and SQLite upwards.
    printf('%.3f', iif(1600 * position % total = 0 AND 100000 * position / total % 2 = 0,
                       100000 * position / total / 1e3, percentile))
  END AS sample
FROM percentiles;

-- The requests among them.
CREATE TEMP VIEW xprof__requests AS
SELECT
  run, host, model_name, position, total, percentile, sample, request_id, model, start_ps,
  duration_ps, delay_ps, size, idle_ps, preprocess_ps, postprocess_ps, runtime_ps, to_device_ps,
  from_device_ps, device_ps, tensor_pattern, tensor_ps
FROM xprof__served_ranks
CROSS JOIN xprof_fact_requests USING (run, host)
WHERE NOT is_batch AND request_id = id;

-- The batches among them.
CREATE TEMP VIEW xprof__batches AS
SELECT
  run, host, model_name, position, total, percentile, sample, batch_id, start_ps, duration_ps,
  delay_ps, padding, padded_size, device_ps, tensor_pattern, tensor_ps
FROM xprof__served_ranks
CROSS JOIN xprof_fact_batches USING (run, host)
WHERE is_batch AND batch_id = id;

-- XProf's inference profile: one row per model that a server ran, over all hosts.
--
-- Empty for a profile with no requests, which TensorFlow Serving, TFRT and Orbax mark.
--
-- Example:
--   SELECT model_name, throughput, average_latency_ms FROM xprof_inference_profile;
CREATE TEMP VIEW xprof_inference_profile(
  -- The run's name.
  run,
  -- The model, or 'ALL' if no request names one.
  model_name,
  -- How many requests it had.
  requests,
  -- Requests per second, from the first start to the last end. NULL without requests.
  throughput,
  -- Their mean latency. NULL without requests.
  average_latency_ms,
  -- How many batches it ran.
  batches,
  -- Batches per second. NULL without batches.
  batch_throughput,
  -- Their mean latency. NULL without batches.
  batch_latency_ms
) AS
WITH rates AS (
  SELECT
    run,
    model_name,
    is_batch,
    count(*) AS count,
    1e12 * count(*) / (max(start_ps + duration_ps) - min(start_ps)) AS per_second,
    avg(duration_ps) / 1e9 AS latency_ms
  FROM xprof__served
  WHERE model_name IS NOT NULL
  GROUP BY run, model_name, is_batch
)
SELECT
  run,
  model_name,
  sum(count * NOT is_batch),
  max(per_second) FILTER (WHERE NOT is_batch),
  max(latency_ms) FILTER (WHERE NOT is_batch),
  sum(count * is_batch),
  max(per_second) FILTER (WHERE is_batch),
  max(latency_ms) FILTER (WHERE is_batch)
FROM rates
GROUP BY run, model_name
ORDER BY run, model_name;

-- Where each request's time went: one row per request, by model and from the fastest.
--
-- XProf shows a sample; this has all. Times are in milliseconds. Device time is known only on TPUs.
-- Empty for a profile with no requests, which TensorFlow Serving, TFRT and Orbax mark.
--
-- Example:
--   SELECT request_id, latency_ms, device_compute FROM xprof_inference_profile_requests
--   WHERE percentile >= 99;
CREATE TEMP VIEW xprof_inference_profile_requests(
  -- The run's name.
  run,
  -- The share of the model's requests that come before it, from 0 to 100.
  percentile,
  -- Its `group_id` in xprof_timeline.
  request_id,
  -- From its first event to its last, or to the end of its batch.
  latency_ms,
  -- How many examples it holds; 0 if unknown.
  batching_request_size,
  -- From its start to that of its batch; 0 without one.
  host_batch_formation,
  -- From its start until the TPU's runtime is called.
  host_preprocessing,
  -- From there until the program is queued.
  host_runtime,
  -- Transfers to the device.
  data_transfer_h2d,
  -- Transfers from the device.
  data_transfer_d2h,
  -- Programs that run on a TPU.
  device_compute,
  -- From the end of the device work until its end.
  host_postprocess,
  -- The gaps between those.
  "idle time",
  -- The model, or 'ALL'.
  model_name,
  -- The host's name.
  host,
  -- When it began, on the host's axis.
  start_ps
) AS
SELECT
  run,
  percentile,
  request_id,
  duration_ps / 1e9,
  size,
  delay_ps / 1e9,
  preprocess_ps / 1e9,
  runtime_ps / 1e9,
  to_device_ps / 1e9,
  from_device_ps / 1e9,
  device_ps / 1e9,
  postprocess_ps / 1e9,
  idle_ps / 1e9,
  model_name,
  host,
  start_ps
FROM xprof__requests
ORDER BY run, model_name, position;

-- The batches that requests were run in: one row per batch, by model and from the fastest.
--
-- Empty for a server that does not batch.
--
-- Example:
--   SELECT batch_size_after_padding, avg(batching_efficiency) FROM xprof_inference_profile_batches
--   GROUP BY 1;
CREATE TEMP VIEW xprof_inference_profile_batches(
  -- The run's name.
  run,
  -- The share of the model's batches that come before it, from 0 to 100.
  percentile,
  -- Its `group_id` in xprof_timeline.
  batch_id,
  -- How long it took, in milliseconds.
  latency,
  -- How many examples were added to fill it.
  padding_amount,
  -- Its size with those; 0 if unknown.
  batch_size_after_padding,
  -- The share of real examples, from 0 to 1.
  batching_efficiency,
  -- Since its earliest request began; in milliseconds, despite XProf's name for it.
  batching_delay_us,
  -- The milliseconds in which a TPU ran its programs.
  device_compute,
  -- Those programs, separated by commas. NULL if there is none.
  program_id,
  -- The model, or 'ALL'.
  model_name,
  -- The host's name.
  host,
  -- When it began, on the host's axis.
  start_ps
) AS
SELECT
  run,
  percentile,
  batch_id,
  duration_ps / 1e9,
  padding,
  padded_size,
  coalesce(1.0 * (padded_size - padding) / padded_size, 0.0),
  delay_ps / 1e9,
  device_ps / 1e9,
  (
    SELECT group_concat(program_id, ', ') FROM xprof_fact_batch_programs
    WHERE run = batches.run AND host = batches.host AND batch_id = batches.batch_id
  ),
  model_name,
  host,
  start_ps
FROM xprof__batches AS batches
ORDER BY run, model_name, position;

-- The time spent laying tensors out for the device and back: one row per model and set of tensors.
--
-- Empty unless the TPU's runtime recorded the tensors' shapes.
--
-- Example:
--   SELECT tensor_pattern, count, p99_ms FROM xprof_inference_profile_tensors;
CREATE TEMP VIEW xprof_inference_profile_tensors(
  -- The run's name.
  run,
  -- Its place among the model's patterns, from 0 for the most frequent.
  id,
  -- A line for each tensor: the operation, the shape and the layout.
  tensor_pattern,
  -- How many requests and batches had just these tensors.
  count,
  -- The median time that they took.
  p50_ms,
  -- The 75th percentile.
  p75_ms,
  -- The 90th.
  p90_ms,
  -- The 95th.
  p95_ms,
  -- The 99th.
  p99_ms,
  -- The 99.9th.
  p999_ms,
  -- The model, or 'ALL'.
  model_name
) AS
WITH uses AS (
  SELECT run, model_name, tensor_pattern, tensor_ps / 1e9 AS ms FROM xprof__requests
  UNION ALL
  SELECT run, model_name, tensor_pattern, tensor_ps / 1e9 FROM xprof__batches
),
ranked AS (
  SELECT
    *,
    row_number() OVER (PARTITION BY run, model_name, tensor_pattern ORDER BY ms) - 1 AS position,
    count(*) OVER (PARTITION BY run, model_name, tensor_pattern) AS total
  FROM uses
  WHERE tensor_pattern IS NOT NULL
)
SELECT
  run,
  row_number() OVER (PARTITION BY run, model_name ORDER BY count(*) DESC, tensor_pattern) - 1 AS id,
  tensor_pattern,
  count(*),
  max(ms) FILTER (WHERE position <= 50 / 100.0 * total),
  max(ms) FILTER (WHERE position <= 75 / 100.0 * total),
  max(ms) FILTER (WHERE position <= 90 / 100.0 * total),
  max(ms) FILTER (WHERE position <= 95 / 100.0 * total),
  max(ms) FILTER (WHERE position <= 99 / 100.0 * total),
  max(ms) FILTER (WHERE position <= 99.9 / 100.0 * total),
  model_name
FROM ranked
GROUP BY run, model_name, tensor_pattern
ORDER BY run, model_name, id;

-- The latency table of XProf's overview page: the mean request, then those at five percentiles.
--
-- Empty for a profile with no requests, which TensorFlow Serving, TFRT and Orbax mark.
--
-- Example:
--   SELECT percentile, totalTimeMs FROM xprof_inference_profile_latency;
CREATE TEMP VIEW xprof_inference_profile_latency(
  -- The run's name.
  run,
  -- 'Avg', or such as '99.0%'.
  percentile,
  -- What remains of the total.
  hostTimeMs,
  -- Programs that run on a TPU.
  deviceTimeMs,
  -- Transfers to and from the device.
  communicationTimeMs,
  -- The latency.
  totalTimeMs
) AS
WITH ranked AS (
  SELECT
    run,
    duration_ps,
    device_ps,
    to_device_ps + from_device_ps AS transfer_ps,
    row_number() OVER (PARTITION BY run ORDER BY duration_ps, start_ps, host) - 1 AS position,
    count(*) OVER (PARTITION BY run) AS total
  FROM xprof__requests
),
wanted(percent) AS (VALUES (NULL), (50), (75), (90), (99), (99.9))
SELECT
  run,
  iif(percent IS NULL, 'Avg', printf('%.1f%%', percent)),
  avg(duration_ps - device_ps - transfer_ps) / 1e9,
  avg(device_ps) / 1e9,
  avg(transfer_ps) / 1e9,
  avg(duration_ps) / 1e9
FROM ranked
CROSS JOIN wanted
WHERE percent IS NULL OR position = CAST(percent / 100.0 * total AS INTEGER)
GROUP BY run, percent
ORDER BY run, percent;
