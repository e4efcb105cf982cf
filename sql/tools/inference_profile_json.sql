-- The rows of XProf's request tables, with times still in picoseconds: samples, then means by the
-- size of the batch, then the mean of all. XProf's means are whole numbers.
CREATE TEMP VIEW xprof__inference_request_rows AS
WITH members AS (
  SELECT *, 0 AS part, position AS place, sample AS label FROM xprof__requests
  WHERE sample IS NOT NULL
  UNION ALL
  SELECT requests.*, 1, padded_size, 'Batch size ' || padded_size
  FROM xprof__requests AS requests
  CROSS JOIN xprof_fact_batch_requests USING (run, host, request_id)
  CROSS JOIN xprof_fact_batches AS batches USING (run, host, batch_id)
  WHERE batches.model IS requests.model
  UNION ALL
  SELECT *, 2, 0, 'Average' FROM xprof__requests
)
SELECT
  run,
  model_name,
  part,
  place,
  label,
  iif(part = 0, CAST(request_id AS TEXT), 'N/A') AS id,
  1.0 * count(*) / total AS share,
  CAST(avg(duration_ps) AS INTEGER) AS duration_ps,
  CAST(avg(size) AS INTEGER) AS size,
  CAST(avg(delay_ps) AS INTEGER) AS delay_ps,
  CAST(avg(preprocess_ps) AS INTEGER) AS preprocess_ps,
  CAST(avg(runtime_ps) AS INTEGER) AS runtime_ps,
  CAST(avg(to_device_ps) AS INTEGER) AS to_device_ps,
  CAST(avg(from_device_ps) AS INTEGER) AS from_device_ps,
  CAST(avg(device_ps) AS INTEGER) AS device_ps,
  CAST(avg(postprocess_ps) AS INTEGER) AS postprocess_ps,
  CAST(avg(idle_ps) AS INTEGER) AS idle_ps
FROM members
GROUP BY run, model_name, part, place;

-- The same for the batch tables.
CREATE TEMP VIEW xprof__inference_batch_rows AS
WITH members AS (
  SELECT *, 0 AS part, position AS place, sample AS label FROM xprof__batches
  WHERE sample IS NOT NULL
  UNION ALL
  SELECT *, 1, padded_size, 'Batch size ' || padded_size FROM xprof__batches
  UNION ALL
  SELECT *, 2, 0, 'Aggregated' FROM xprof__batches
),
-- A row for the batch itself, and one more for each of its programs after the first.
with_programs AS (
  SELECT members.*, program_id, coalesce(programs.position, 0) AS program_position
  FROM members
  LEFT JOIN xprof_fact_batch_programs AS programs USING (run, host, batch_id)
  ORDER BY run, model_name, part, place, members.position, programs.position
)
SELECT
  run,
  model_name,
  part,
  place,
  label,
  iif(part = 0, CAST(batch_id AS TEXT), 'N/A') AS id,
  total(program_position = 0) / total AS share,
  CAST(avg(duration_ps) FILTER (WHERE program_position = 0) AS INTEGER) AS duration_ps,
  CAST(avg(padding) FILTER (WHERE program_position = 0) AS INTEGER) AS padding,
  CAST(avg(padded_size) FILTER (WHERE program_position = 0) AS INTEGER) AS padded_size,
  1 - total(padding) FILTER (WHERE program_position = 0)
    / total(padded_size) FILTER (WHERE program_position = 0) AS efficiency,
  CAST(avg(delay_ps) FILTER (WHERE program_position = 0) AS INTEGER) AS delay_ps,
  CAST(avg(device_ps) FILTER (WHERE program_position = 0) AS INTEGER) AS device_ps,
  replace(group_concat(DISTINCT program_id) FILTER (WHERE part < 2), ',', ', ') AS programs
FROM with_programs
GROUP BY run, model_name, part, place;

-- The models that XProf lists, which is at least 'ALL', with what their tables share.
CREATE TEMP VIEW xprof__inference_models AS
SELECT
  run,
  coalesce(model_name, 'ALL') AS model_name,
  requests,
  throughput,
  average_latency_ms,
  batches,
  batch_throughput,
  batch_latency_ms,
  max(coalesce(batches, 0)) OVER (PARTITION BY run) > 0 AS has_batching
FROM xprof_runs
LEFT JOIN xprof_inference_profile USING (run);

-- The request table of each model. A model with no requests has an average of zeros.
CREATE TEMP VIEW xprof__inference_request_tables(run, model_name, json) AS
WITH cells AS (
  SELECT
    models.*,
    json_array(
      json_object('v', coalesce(label, 'Average')),
      json_object('v', coalesce(id, 'N/A')),
      json_object('v', coalesce(duration_ps, 0) / 1e9),
      json_object('v', 1.0 * coalesce(size, 0)),
      json_object('v', coalesce(delay_ps, 0) / 1e9),
      json_object('v', iif(part = 0, 'N/A', printf('%.1f', share * throughput))),
      json_object('v', coalesce(preprocess_ps, 0) / 1e9),
      json_object('v', coalesce(runtime_ps, 0) / 1e9),
      json_object('v', coalesce(to_device_ps, 0) / 1e9),
      json_object('v', coalesce(from_device_ps, 0) / 1e9),
      json_object('v', coalesce(batch_device_ps, device_ps, 0) / 1e9),
      json_object('v', coalesce(postprocess_ps, 0) / 1e9),
      json_object('v', coalesce(idle_ps, 0) / 1e9),
      json_object('v', '')
    ) AS cells
  FROM xprof__inference_models AS models
  LEFT JOIN xprof__inference_request_rows USING (run, model_name)
  -- For a size of batch, XProf shows the device time of the mean batch.
  LEFT JOIN (
    SELECT run, model_name, part, place, device_ps AS batch_device_ps
    FROM xprof__inference_batch_rows
    WHERE part = 1
  ) USING (run, model_name, part, place)
  ORDER BY run, model_name, part, place
),
columns(json) AS (VALUES ('[
  {"id": "percentile", "label": "Percentile", "type": "string"},
  {"id": "request_id", "label": "Request ID", "type": "string"},
  {"id": "latency_ms", "label": "Latency", "type": "number"},
  {"id": "batching_request_size", "label": "Request size", "type": "number"},
  {"id": "host_batch_formation", "label": "Host batch formation", "type": "number"},
  {"id": "throughput", "label": "Throughput", "type": "string"},
  {"id": "host_preprocessing", "label": "Host preprocess", "type": "number"},
  {"id": "host_runtime", "label": "Host runtime", "type": "number"},
  {"id": "data_transfer_h2d", "label": "Data transfer H2D", "type": "number"},
  {"id": "data_transfer_d2h", "label": "Data transfer D2H", "type": "number"},
  {"id": "device_compute", "label": "Device compute", "type": "number"},
  {"id": "host_postprocess", "label": "Host postprocess", "type": "number"},
  {"id": "idle time", "label": "Idle time", "type": "number"},
  {"id": "trace_viewer_url", "label": "Trace Viewer URL", "type": "string"}
]'))
-- Without batching, the three columns about it go.
SELECT run, model_name, json_object(
  'cols', json(iif(has_batching, json, json_remove(json, '$[5]', '$[4]', '$[3]'))),
  'p', json_object(
    'averageLatencyMs', printf('%.3f', average_latency_ms),
    'throughput', printf('%.1f', throughput)
  ),
  'rows', json_group_array(json_object(
    'c', json(iif(has_batching, cells, json_remove(cells, '$[5]', '$[4]', '$[3]')))
  ))
)
FROM cells
CROSS JOIN columns
GROUP BY run, model_name;

-- The batch table of each model, in a run where any has batches.
CREATE TEMP VIEW xprof__inference_batch_tables(run, model_name, json) AS
WITH cells AS (
  SELECT
    models.*,
    json_array(
      json_object('v', coalesce(label, 'Aggregated')),
      json_object('v', coalesce(id, 'N/A')),
      json_object('v', coalesce(duration_ps, 0) / 1e9),
      json_object('v', 1.0 * coalesce(padding, 0)),
      json_object('v', 1.0 * coalesce(padded_size, 0)),
      json_object('v', coalesce(efficiency, 0.0)),
      json_object('v', coalesce(delay_ps, 0) / 1e9),
      json_object('v', iif(part = 0, 'N/A', printf('%.1f', share * batch_throughput))),
      json_object('v', coalesce(device_ps, 0) / 1e9),
      json_object('v', coalesce(programs, 'N/A')),
      json_object('v', iif(part < 2, '', 'N/A'))
    ) AS cells
  FROM xprof__inference_models AS models
  LEFT JOIN xprof__inference_batch_rows USING (run, model_name)
  WHERE has_batching
  ORDER BY run, model_name, part, place
)
SELECT run, model_name, json_object(
  'cols', json('[
    {"id": "percentile", "label": "Percentile", "type": "string"},
    {"id": "batch_id", "label": "Batch ID", "type": "string"},
    {"id": "latency", "label": "Latency", "type": "number"},
    {"id": "padding_amount", "label": "Padding amount", "type": "number"},
    {"id": "batch_size_after_padding", "label": "Batch size after padding", "type": "number"},
    {"id": "batching_efficiency", "label": "Batching efficiency", "type": "number"},
    {"id": "batching_delay_us", "label": "Batching delay", "type": "number"},
    {"id": "throughput", "label": "Throughput", "type": "string"},
    {"id": "device_compute", "label": "Device compute", "type": "number"},
    {"id": "program_id", "label": "Program ID(s)", "type": "string"},
    {"id": "trace_viewer_url", "label": "Trace Viewer URL", "type": "string"}
  ]'),
  'p', json_patch(
    json_object(
      'averageLatencyMs', printf('%.3f', batch_latency_ms),
      'hasBatchingParam', 'false',
      'throughput', printf('%.1f', batch_throughput)
    ),
    coalesce((
      SELECT json_object(
        'hasBatchingParam', 'true',
        'batchingParamAllowedBatchSizes', coalesce(allowed_batch_sizes, ''),
        'batchingParamBatchTimeoutMicros', printf('%d', timeout_us),
        'batchingParamMaxBatchSize', printf('%d', max_batch_size),
        'batchingParamMaxEnqueuedBatches', printf('%d', max_enqueued_batches),
        'batchingParamNumBatchThreads', printf('%d', threads)
      )
      FROM xprof_fact_batching_parameters
      -- A request may name a version of the model, as in 'resnet:3'.
      WHERE run = cells.run
        AND (model = model_name OR model || ':' = rtrim(model_name, '0123456789'))
    ), '{}')
  ),
  'rows', json_group_array(json_object('c', json(cells)))
)
FROM cells
GROUP BY run, model_name;

-- The tensor table of each model, in a run where any has tensor patterns.
CREATE TEMP VIEW xprof__inference_tensor_tables(run, model_name, json) AS
WITH cells AS (
  SELECT
    run,
    model_name,
    id,
    json_array(
      json_object('v', 1.0 * id),
      json_object('v', replace(replace(replace(tensor_pattern, '&', '&amp;'), '<', '&lt;'),
                               char(10), '<br>')),
      json_object('v', 1.0 * count),
      json_object('v', printf(
        '50.00%%: %fms<br>75.00%%: %fms<br>90.00%%: %fms<br>'
        || '95.00%%: %fms<br>99.00%%: %fms<br>99.90%%: %fms',
        p50_ms, p75_ms, p90_ms, p95_ms, p99_ms, p999_ms
      ))
    ) AS cells
  FROM xprof__inference_models
  LEFT JOIN xprof_inference_profile_tensors USING (run, model_name)
  ORDER BY run, model_name, id
)
SELECT run, model_name, json_object(
  'cols', json('[
    {"id": "id", "label": "ID", "type": "number"},
    {"id": "tensor_pattern", "label": "Tensor Pattern", "type": "string"},
    {"id": "count", "label": "Number of Occurrence", "type": "number"},
    {"id": "percentile", "label": "Linearize/Delinearize latency", "type": "string"}
  ]'),
  'rows', json_group_array(json_object('c', json(cells))) FILTER (WHERE id IS NOT NULL)
)
FROM cells
GROUP BY run, model_name
HAVING EXISTS (SELECT 1 FROM xprof_fact_requests WHERE run = cells.run AND tensor_ps IS NOT NULL)
  OR EXISTS (SELECT 1 FROM xprof_fact_batches WHERE run = cells.run AND tensor_ps IS NOT NULL);

-- XProf's inference_profile as JSON: one row per run.
--
-- Example:
--   SELECT json_array_length(json) FROM xprof_inference_profile_json;
CREATE TEMP VIEW xprof_inference_profile_json(
  -- The run's name.
  run,
  -- The list of models, then for each its requests, its batches and its tensors, where any has such.
  json
) AS
WITH tables AS (
  SELECT run, NULL AS model_name, 0 AS part, json_object(
    'cols', json('[{"id": "model_name", "label": "Model Name", "type": "string"}]'),
    'p', json_object(
      'hasBatching', iif(has_batching, 'true', 'false'),
      'hasTensorPattern', 'false'
    ),
    'rows', json_group_array(json_object('c', json_array(json_object('v', model_name))))
  ) AS json
  FROM xprof__inference_models
  GROUP BY run
  UNION ALL
  SELECT run, model_name, 1, json FROM xprof__inference_request_tables
  UNION ALL
  SELECT run, model_name, 2, json FROM xprof__inference_batch_tables
  UNION ALL
  SELECT run, model_name, 3, json FROM xprof__inference_tensor_tables
  ORDER BY run, model_name, part
)
SELECT run, json_group_array(json(json))
FROM tables
GROUP BY run;
