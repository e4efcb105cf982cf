-- Which of XProf's step tables a run gets. `sparse_cores` replaces the columns of SparseCoreV0.
CREATE TEMP VIEW xprof__step_layouts AS
SELECT
  run,
  platform,
  platform = 'TPU' AS tpu,
  EXISTS (
    SELECT 1 FROM xprof_fact_tpu_cores AS core
    WHERE core.run = own.run AND is_sparse = 1 AND chip_id IS NOT NULL
  ) OR EXISTS (
    SELECT 1 FROM xprof_fact_step_db_cores AS core WHERE core.run = own.run AND is_sparse = 1
  ) AS sparse_cores
FROM xprof__hardware AS own;

-- The step table's numeric properties, as XProf prints them. A metric that was not measured is 0.
-- The layout 'overview' is for the means that overview_page repeats in its first table.
CREATE TEMP VIEW xprof__step_numbers(run, layout, name, text) AS
WITH shown(layout, metric, digits, suffixes) AS (
  VALUES
    ('generic', 'steptime_ms', 1, 'all'),
    ('generic', 'device_compute_time_ms', 1, 'short'),
    ('generic', 'device_to_device_time_ms', 1, 'short'),
    ('generic', 'device_collectives_time_ms', 1, 'short'),
    ('generic', 'host_compute_time_ms', 1, 'short'),
    ('generic', 'kernel_launch_time_ms', 1, 'short'),
    ('generic', 'infeed_time_ms', 1, 'short'),
    ('generic', 'outfeed_time_ms', 1, 'short'),
    ('generic', 'compile_time_ms', 1, 'short'),
    ('generic', 'other_time_ms', 1, 'short'),
    ('tpu', 'steptime_ms', 2, 'all'),
    ('tpu', 'infeed_percent', 1, 'all'),
    ('tpu', 'active_steptime_ms', 2, 'mean'),
    ('tpu', 'tc_active_ms', 2, 'mean'),
    ('tpu', 'tc_compute_ms', 2, 'mean'),
    ('tpu', 'tc_infeed_ms', 2, 'mean'),
    ('tpu', 'tc_outfeed_ms', 2, 'mean'),
    ('tpu', 'tc_idle_ms', 2, 'mean'),
    ('tpu', 'host_transfer_ms', 2, 'mean'),
    ('v0', 'scv0_compute_ms', 2, 'mean'),
    ('v0', 'scv0_infeed_ms', 2, 'mean'),
    ('sparse', 'sc_step_time_ms', 1, 'mean'),
    ('sparse', 'sc_active_ms', 2, 'mean'),
    ('sparse', 'sc_compute_ms', 2, 'mean'),
    ('sparse', 'sc_infeed_ms', 2, 'mean'),
    ('sparse', 'sc_outfeed_ms', 2, 'mean'),
    ('sparse', 'sc_idle_ms', 2, 'mean')
),
statistics(suffixes, suffix) AS (
  VALUES
    ('all', 'average'), ('all', 'standard_deviation'), ('all', 'minimum'), ('all', 'maximum'),
    ('short', 'avg'), ('short', 'sdv'),
    ('mean', 'average')
),
properties(layout, name, metric, suffix, digits) AS (
  SELECT layout, metric || '_' || suffix, metric, suffix, digits
  FROM shown
  JOIN statistics USING (suffixes)
  UNION ALL
  VALUES
    ('overview', 'active_steptime_ms_average', 'active_steptime_ms', 'average', 2),
    ('overview', 'tc_active_ms_average', 'tc_active_ms', 'average', 2),
    ('overview', 'sc_active_ms_average', 'sc_active_ms', 'average', 2),
    ('overview', 'sc_steptime_average', 'sc_step_time_ms', 'average', 1),
    ('overview', 'sc_idle_time_avg', 'sc_idle_ms', 'average', 1),
    ('overview', 'sc_infeed_time_avg', 'sc_infeed_ms', 'average', 1),
    ('overview', 'sc_outfeed_time_avg', 'sc_outfeed_ms', 'average', 1)
),
numbers AS (
  SELECT
    run,
    layout,
    name,
    digits,
    -- XProf's deviation of a single 0 is not a number.
    suffix = 'sdv' AND steps = 1 AND maximum = 0 AS is_nan,
    coalesce(CASE suffix
      WHEN 'minimum' THEN minimum
      WHEN 'maximum' THEN maximum
      WHEN 'standard_deviation' THEN standard_deviation
      WHEN 'sdv' THEN standard_deviation
      ELSE average
    END, 0.0) AS value
  FROM xprof__step_layouts
  CROSS JOIN properties
  LEFT JOIN xprof_input_pipeline_analyzer_summary USING (run, metric)
  WHERE CASE layout
    WHEN 'generic' THEN NOT tpu
    WHEN 'tpu' THEN tpu
    WHEN 'v0' THEN tpu AND NOT sparse_cores
    WHEN 'sparse' THEN steps IS NOT NULL
    ELSE average > 0 OR (average = 0 AND name NOT GLOB '*active*')
  END
)
SELECT
  run,
  layout,
  name,
  -- SQLite rounds an exact half up, where C rounds it to the even digit.
  iif(is_nan, '-nan', printf('%.*f', digits, value - 1e-9 * (
    value * (2 << digits) = CAST(value * (2 << digits) AS INTEGER) AND value * (2 << digits) % 4 = 1
  )))
FROM numbers;

-- The rows of the step table, as a JSON array: one row per run with steps.
CREATE TEMP VIEW xprof__step_rows_json(run, json) AS
WITH cells AS (
  SELECT
    run,
    step,
    CASE WHEN tpu THEN json_array(
      json_object('v', stepnum),
      json_object('v', tcComputeTimeMs),
      json_object('v', scv0ComputeTimeMs),
      json_object('v', scv0InfeedTimeMs),
      json_object('v', tcInfeedTimeMs),
      json_object('v', tcOutfeedTimeMs),
      json_object('v', tcIdleTimeMs),
      json_object('v', hostTransferTimeMs),
      json_object('v', printf(
        'Step %s: %.3f ms, of which input %.3f ms', stepnum, stepTimeMs, tcInfeedTimeMs
      )),
      json_object('v', infeedPercentAverage),
      json_object('v', infeedPercentMin),
      json_object('v', infeedPercentMax)
    ) ELSE json_array(
      json_object('v', stepnum),
      json_object('v', deviceComputeTimeMs),
      json_object('v', deviceToDeviceTimeMs),
      json_object('v', deviceCollectivesTimeMs),
      json_object('v', hostComputeTimeMs),
      json_object('v', kernelLaunchTimeMs),
      json_object('v', infeedTimeMs),
      json_object('v', outfeedTimeMs),
      json_object('v', compileTimeMs),
      json_object('v', otherTimeMs),
      json_object('v', printf(
        'Step %s: %.2f ms, of which device compute %.2f, device to device %.2f, collectives %.2f, '
          || 'host compute %.2f, input %.2f, output %.2f, other %.2f',
        stepnum, stepTimeMs, deviceComputeTimeMs, deviceToDeviceTimeMs, deviceCollectivesTimeMs,
        hostComputeTimeMs, infeedTimeMs, outfeedTimeMs, otherTimeMs
      )),
      json_object('v', stepTimeMs)
    ) END AS json,
    sparse_cores
  FROM xprof_input_pipeline_analyzer
  JOIN xprof__step_layouts USING (run)
  ORDER BY run, step
)
SELECT
  run,
  json_group_array(
    json_object('c', json(iif(sparse_cores, json_remove(json, '$[3]', '$[2]'), json)))
  )
FROM cells
GROUP BY run;

-- The step table, which both overview_page and input_pipeline_analyzer show: one row per run.
-- The other columns are what overview_page repeats elsewhere.
CREATE TEMP VIEW xprof__step_table_json AS
WITH tpu_columns(json) AS (
  VALUES ('[
    {"id": "stepnum", "label": "stepnum", "type": "string"},
    {"id": "tcComputeTimeMs", "label": "TensorCore compute (in ms)", "type": "number"},
    {"id": "scv0ComputeTimeMs", "label": "SparseCoreV0 compute (in ms)", "type": "number"},
    {"id": "scv0InfeedTimeMs", "label": "SparseCoreV0 input (in ms)", "type": "number"},
    {"id": "tcInfeedTimeMs", "label": "TensorCore input (in ms)", "type": "number"},
    {"id": "tcOutfeedTimeMs", "label": "TensorCore output (in ms)", "type": "number"},
    {"id": "tcIdleTimeMs", "label": "TensorCore idle (in ms)", "type": "number"},
    {"id": "hostTransferTimeMs", "label": "Host transfer (in ms)", "type": "number"},
    {"id": "tooltip", "label": "tooltip", "p": {"role": "tooltip"}, "type": "string"},
    {"id": "infeedPercentAverage", "label": "% step time waiting for input data", "type": "number"},
    {"id": "infeedPercentMin", "label": "Infeed percent min", "p": {"role": "interval"},
     "type": "number"},
    {"id": "infeedPercentMax", "label": "Infeed percent max", "p": {"role": "interval"},
     "type": "number"}
  ]')
),
generic_columns(json) AS (
  VALUES ('[
    {"id": "stepnum", "label": "Step number", "type": "string"},
    {"id": "deviceComputeTimeMs", "label": "Device compute", "type": "number"},
    {"id": "deviceToDeviceTimeMs", "label": "Device to device", "type": "number"},
    {"id": "deviceCollectivesTimeMs", "label": "Device collective communication", "type": "number"},
    {"id": "hostComputeTimeMs", "label": "Host compute", "type": "number"},
    {"id": "kernelLaunchTimeMs", "label": "Kernel launch", "type": "number"},
    {"id": "infeedTimeMs", "label": "Input", "type": "number"},
    {"id": "outfeedTimeMs", "label": "Output", "type": "number"},
    {"id": "compileTimeMs", "label": "Compilation", "type": "number"},
    {"id": "otherTimeMs", "label": "All others", "type": "number"},
    {"id": "tooltip", "label": "tooltip", "p": {"role": "tooltip"}, "type": "string"},
    {"id": "stepTimeMs", "label": "Step time", "type": "number"}
  ]')
),
numbers AS (
  SELECT
    run,
    json_group_object(name, text) FILTER (WHERE layout <> 'overview') AS json,
    json_group_object(name, text) FILTER (WHERE layout = 'overview') AS means
  FROM xprof__step_numbers
  GROUP BY run
)
SELECT
  verdicts.*,
  numbers.means,
  json_object(
    'cols', json(CASE
      WHEN NOT tpu THEN generic_columns.json
      WHEN sparse_cores THEN json_remove(tpu_columns.json, '$[3]', '$[2]')
      ELSE tpu_columns.json
    END),
    'p', json_patch(numbers.json, json_patch(
      json_object(
        'hardware_type', iif(platform = 'CPU', 'CPU_ONLY', platform),
        'input_conclusion', input_conclusion,
        'summary_nextstep', iif(
          bottleneck IN ('host', 'both'),
          'The view idle_gaps names the host events behind each wait. If the table of input ops '
            || 'is empty, instrument the input pipeline.',
          'The rest of this page is about input, so it can be skipped.'
        )
      ),
      CASE WHEN tpu THEN json_object(
        'output_conclusion', output_conclusion,
        'step_time_graph_column_ids', 'stepnum,tcComputeTimeMs,'
          || iif(sparse_cores, '', 'scv0ComputeTimeMs,scv0InfeedTimeMs,')
          || 'tcInfeedTimeMs,tcOutfeedTimeMs,tcIdleTimeMs,hostTransferTimeMs,tooltip'
      ) ELSE json_object(
        'device_collectives_bottleneck', device_collectives_bottleneck,
        'device_collectives_statement', device_collectives_statement,
        'kernel_launch_bottleneck', 'no',
        'kernel_launch_statement', '',
        'all_other_bottleneck', all_other_bottleneck,
        'all_other_statement', all_other_statement,
        'step_time_graph_column_ids', 'stepnum,deviceComputeTimeMs,deviceToDeviceTimeMs,'
          || 'deviceCollectivesTimeMs,hostComputeTimeMs,kernelLaunchTimeMs,infeedTimeMs,'
          || 'outfeedTimeMs,compileTimeMs,otherTimeMs, tooltip'
      ) END
    )),
    'rows', json(coalesce(step_rows.json, '[]'))
  ) AS json
FROM xprof__step_layouts
JOIN numbers USING (run)
JOIN xprof_input_pipeline_analyzer_verdicts AS verdicts USING (run)
LEFT JOIN xprof__step_rows_json AS step_rows USING (run)
CROSS JOIN tpu_columns
CROSS JOIN generic_columns;

-- The table of the cores that wait longest, which has a column for each step: one row per TPU run.
CREATE TEMP VIEW xprof__input_cores_json(run, json) AS
WITH steps AS (
  SELECT run, step, max(core_name) AS core_name
  FROM (
    SELECT run, step, core_name FROM xprof_input_pipeline_analyzer_cores
    UNION ALL
    SELECT run, step, NULL FROM xprof_aligned_steps
    UNION ALL
    -- The column of headings, which sorts first.
    SELECT run, NULL, 'Core name' FROM xprof__hardware
  )
  GROUP BY run, step
),
columns AS (
  SELECT *, row_number() OVER (PARTITION BY run ORDER BY step) - 2 AS place FROM steps
)
SELECT
  run,
  json_object(
    'cols', json_group_array(json_object(
      'id', iif(step IS NULL, 'index', CAST(place AS TEXT)),
      'label', iif(step IS NULL, 'Index', CAST(place AS TEXT)),
      'type', 'string'
    )),
    'rows', json_array(
      json_object('c', json_group_array(
        json_object('v', coalesce(CAST(step AS TEXT), 'Step number'))
      )),
      json_object('c', json_group_array(json_object('v', coalesce(core_name, 'unknown'))))
    )
  )
FROM columns
GROUP BY run;

-- XProf's input_pipeline_analyzer as JSON: one row per run.
--
-- Example:
--   SELECT json_extract(json, '$[1].p.steptime_ms_average')
--   FROM xprof_input_pipeline_analyzer_json;
CREATE TEMP VIEW xprof_input_pipeline_analyzer_json(
  -- The run.
  run,
  -- Five tables: the cores that wait longest, the steps, the input ops, advice and warnings.
  json
) AS
WITH ops AS (
  SELECT
    run,
    json_group_array(json_object('c', json_array(
      json_object('v', opName),
      json_object('v', count),
      json_object('v', timeInMs),
      json_object('v', timeInPercent),
      json_object('v', selfTimeInMs),
      json_object('v', selfTimeInPercent),
      json_object('v', category)
    ))) AS json
  FROM xprof_input_pipeline_analyzer_ops
  GROUP BY run
),
tips(tip) AS (
  VALUES
    ('If enqueueing dominates, send fewer and larger batches.'),
    ('If preprocessing dominates, run it in parallel, or do it once before training.'),
    ('If reading ahead dominates, read more files at once, with larger buffers.'),
    ('If reading on demand dominates, prefetch, so that reading overlaps with the step.'),
    ('Input code that is not instrumented shows here only as time that nothing explains.')
)
SELECT
  run,
  json_array(
    json(iif(platform = 'TPU', cores.json, '{"cols": [], "rows": []}')),
    json(steps.json),
    json_object(
      'cols', json('[
        {"id": "opName", "label": "Input Op", "type": "string"},
        {"id": "count", "label": "Count", "type": "number"},
        {"id": "timeInMs", "label": "Total Time (in ms)", "type": "number"},
        {"id": "timeInPercent", "label": "Total Time (as % of total input-processing time)",
         "type": "number"},
        {"id": "selfTimeInMs", "label": "Total Self Time (in ms)", "type": "number"},
        {"id": "selfTimeInPercent",
         "label": "Total Self Time (as % of total input-processing time)", "type": "number"},
        {"id": "category", "label": "Category", "type": "string"}
      ]'),
      'p', json_object(
        'advanced_file_read_us', printf('%.3f', advanced_file_read_us),
        'demanded_file_read_us', printf('%.3f', demanded_file_read_us),
        'enqueue_us', printf('%.3f', enqueue_us),
        'preprocessing_us', printf('%.3f', preprocessing_us),
        'unclassified_nonequeue_us', printf('%.3f', unclassified_nonequeue_us)
      ),
      'rows', json(coalesce(ops.json, '[]'))
    ),
    json_object(
      'cols', json('[{"id": "link", "label": "link", "type": "string"}]'),
      'rows', json((
        SELECT json_group_array(json_object('c', json_array(json_object('v', tip)))) FROM tips
      ))
    ),
    json_object(
      'cols', json('[
        {"id": "severity", "label": "Severity", "type": "string"},
        {"id": "message", "label": "Message", "type": "string"}
      ]'),
      'rows', iif(message IS NULL, json_array(), json_array(
        json_object('c', json_array(json_object('v', 'WARNING'), json_object('v', message)))
      ))
    )
  )
FROM xprof__hardware
JOIN xprof__input_cores_json AS cores USING (run)
JOIN xprof__step_table_json AS steps USING (run)
JOIN xprof_input_pipeline_analyzer_host_time USING (run)
LEFT JOIN (SELECT run, message FROM xprof__step_warnings WHERE trimmed = 1) USING (run)
LEFT JOIN ops USING (run);
