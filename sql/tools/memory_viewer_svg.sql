-- memory_viewer_blocks as a picture: one row per module and memory space with temporary buffers.
--
-- Steps run to the right and addresses upwards; pointing at a box names its buffer. Boxes of under
-- a tenth of a pixel are left out. Empty for a run whose programs have no temporary buffers.
--
-- Example:
--   SELECT module, length(svg) FROM memory_viewer_svg WHERE memory_space = 0;
CREATE TEMP VIEW xprof_memory_viewer_svg(
  -- The run's name.
  run,
  -- The program's id.
  program_id,
  -- The program's name.
  module,
  -- As in memory_viewer.
  memory_space,
  -- An SVG document.
  svg
) AS
SELECT
  run,
  program_id,
  module,
  memory_space,
  printf(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1200 830" font-family="sans-serif">'
      || '<rect width="1200" height="830" fill="white"/>'
      || '<text y="820" font-size="14">%d steps across, %.3f MiB upwards</text>'
      || '<rect width="1200" height="800" fill="none" stroke="grey"/>%s</svg>',
    trace_steps,
    space.bytes / 1048576.0,
    group_concat(printf(
      '%s<rect x="%.2f" y="%.2f" width="%.2f" height="%.2f" fill="hsl(%d,55%%,65%%)">'
        || '<title>%s, %.3f MiB</title></rect>',
      char(10),
      1200.0 * first_step / trace_steps,
      800 - 800.0 * (offset_bytes + buffers.bytes) / space.bytes,
      1200.0 * (last_step - first_step + 1) / trace_steps,
      800.0 * buffers.bytes / space.bytes,
      buffer * 137 % 360,
      replace(replace(
        op || ' ' || shape || coalesce(' ' || name_stack, ''), '&', '&amp;'), '<', '&lt;'),
      buffers.bytes / 1048576.0
    ), '') FILTER (WHERE 8000.0 * buffers.bytes >= space.bytes)
  )
FROM xprof_hlo_allocations AS space
CROSS JOIN xprof_hlo_buffers AS buffers USING (run, program_id, module, memory_space, allocation)
WHERE space.category = 'Temporary' AND first_step IS NOT NULL
GROUP BY run, program_id, module, memory_space
ORDER BY run, memory_space, space.bytes DESC, module, program_id;
