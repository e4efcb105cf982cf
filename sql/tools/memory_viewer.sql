-- How much memory each program needs, by the compiler's plan: one row per module and memory space,
-- main memory first, then by peak.
--
-- Nothing here is measured; memory_peaks has what the allocators saw. The peak is what stays
-- allocated throughout (parameters, results, constants) plus the most that temporary buffers ever
-- add up to. It can be below `total_mib`, which includes the gaps between them, or above, where
-- buffers overlap. Empty for a run without HLO modules.
--
-- Example:
--   SELECT module, peak_mib, peak_op, padding_mib FROM memory_viewer WHERE memory_space = 0;
CREATE TEMP VIEW xprof_memory_viewer(
  -- The run's name.
  run,
  -- The program's id.
  program_id,
  -- The program's name.
  module,
  -- 0 is the device's main memory. On TPU, 1 is VMEM and 5 the host's memory.
  memory_space,
  -- The most memory in use at once.
  peak_mib,
  -- How much of that is the padding of temporary buffers. Like XProf, it leaves out other padding.
  padding_mib,
  -- The step of memory_viewer_timeline that first reaches the peak. NULL without temporary buffers.
  peak_step,
  -- The instruction at that step, or NULL.
  peak_op,
  -- The size of all allocations.
  total_mib,
  -- Of those that last throughout: parameters, results and constants.
  indefinite_mib,
  -- Of those that hold parameters.
  parameters_mib,
  -- Of those that may hold results. A donated parameter counts here too.
  outputs_mib,
  -- Of those that hold a tuple or live on a thread's stack.
  non_reusable_mib,
  -- In VMEM, the most that one kernel reserves for itself, beyond the peak. NULL elsewhere.
  scoped_vmem_mib,
  -- That kernel's instruction, or NULL.
  scoped_vmem_op,
  -- The computation at which the program starts.
  entry
) AS
SELECT
  run,
  program_id,
  module,
  memory_space,
  (base_bytes + heap_bytes) / 1048576.0,
  (heap_bytes - unpadded_heap_bytes) / 1048576.0,
  peak_step,
  peak_op,
  total_bytes / 1048576.0,
  indefinite_bytes / 1048576.0,
  parameter_bytes / 1048576.0,
  output_bytes / 1048576.0,
  non_reusable_bytes / 1048576.0,
  scoped_vmem_bytes / 1048576.0,
  scoped_vmem_op,
  entry
FROM xprof__memory_plans
ORDER BY run, memory_space, base_bytes + heap_bytes DESC, module, program_id;

-- What the peak of memory_viewer is made of: one row per buffer that is live at it, largest first.
--
-- An allocation that lasts throughout appears as its largest buffer. A buffer that reuses a larger
-- one's memory is listed with its own size, so the rows need not add up to the peak. Empty for a
-- run without HLO modules.
--
-- Example:
--   SELECT op, shape, category, size_mib, padding_mib FROM memory_viewer_buffers LIMIT 10;
CREATE TEMP VIEW xprof_memory_viewer_buffers(
  -- The run's name.
  run,
  -- The program's id.
  program_id,
  -- The program's name.
  module,
  -- As in memory_viewer.
  memory_space,
  -- Joins to xprof_hlo_buffers.
  buffer,
  -- The instruction that makes it.
  op,
  -- Its place in a tuple result, such as '1' or '0,2'. NULL for the whole result.
  shape_index,
  -- That instruction's opcode.
  opcode,
  -- Its shape, with the layout.
  shape,
  -- 'Parameter', 'Output', 'Constant' or 'Temporary'.
  category,
  -- Its size.
  size_mib,
  -- How much of that is padding, by XProf's count.
  padding_mib,
  -- The step of memory_viewer_timeline at which it is allocated. NULL if it lasts throughout.
  first_step,
  -- The step at which it is freed, or NULL likewise.
  last_step,
  -- The framework's name for the instruction, or NULL.
  name_stack,
  -- The instruction's innermost source file. NULL if unknown.
  file,
  -- The line in that file, or NULL.
  line
) AS
SELECT
  run,
  program_id,
  module,
  memory_space,
  buffer,
  op,
  shape_index,
  opcode,
  shape,
  category,
  bytes / 1048576.0,
  (bytes - xprof_unpadded_bytes) / 1048576.0,
  first_step,
  last_step,
  name_stack,
  file,
  line
FROM xprof_hlo_buffers
WHERE is_live_at_peak OR (is_largest AND category IN ('Parameter', 'Output', 'Constant'))
ORDER BY run, memory_space, bytes DESC, module, program_id, buffer;

-- Memory in use as a program runs: one row per event in the compiler's plan, in order.
--
-- Empty for a run whose programs have no temporary buffers.
--
-- Example:
--   SELECT step, event, op, heap_mib FROM memory_viewer_timeline WHERE module = 'jit_train_step';
CREATE TEMP VIEW xprof_memory_viewer_timeline(
  -- The run's name.
  run,
  -- The program's id.
  program_id,
  -- The program's name.
  module,
  -- As in memory_viewer.
  memory_space,
  -- The event's place in the plan, from 0.
  step,
  -- 'allocate', 'free' or 'share'.
  event,
  -- The buffer that it concerns; joins to xprof_hlo_buffers.
  buffer,
  -- The instruction that the plan names for it.
  op,
  -- The memory in use after it, with the allocations that last throughout.
  heap_mib,
  -- The same without the padding of temporary buffers.
  unpadded_heap_mib
) AS
SELECT
  run,
  program_id,
  module,
  memory_space,
  step,
  event,
  buffer,
  op,
  (base_bytes + heap.bytes) / 1048576.0,
  (base_bytes + heap.unpadded_bytes) / 1048576.0
FROM xprof__memory_plans
CROSS JOIN xprof_hlo_heap AS heap USING (run, program_id, module, memory_space)
ORDER BY run, memory_space, module, program_id, step;

-- Where and when each temporary buffer lives: one row per buffer, a box of steps by bytes.
--
-- Empty for a run whose programs have no temporary buffers.
--
-- Example:
--   SELECT op, size_bytes, last_step - first_step AS steps FROM memory_viewer_blocks
--   ORDER BY size_bytes * steps DESC LIMIT 10;
CREATE TEMP VIEW xprof_memory_viewer_blocks(
  -- The run's name.
  run,
  -- The program's id.
  program_id,
  -- The program's name.
  module,
  -- As in memory_viewer.
  memory_space,
  -- Joins to xprof_hlo_buffers.
  buffer,
  -- The instruction that makes it.
  op,
  -- Its place in a tuple result, or NULL.
  shape_index,
  -- Its shape, with the layout.
  shape,
  -- Where it starts in its allocation.
  offset_bytes,
  -- Its size.
  size_bytes,
  -- The step of memory_viewer_timeline at which it is allocated.
  first_step,
  -- The step at which it is freed.
  last_step,
  -- The framework's name for the instruction, or NULL.
  name_stack
) AS
SELECT
  run,
  program_id,
  module,
  memory_space,
  buffer,
  op,
  shape_index,
  shape,
  offset_bytes,
  bytes,
  first_step,
  last_step,
  name_stack
FROM xprof_hlo_buffers
WHERE category = 'Temporary' AND first_step IS NOT NULL
ORDER BY run, memory_space, module, program_id, first_step;

-- The sums of each module and memory space, in bytes. A module that has no buffer assignment gets
-- a row of zeros.
CREATE TEMP VIEW xprof__memory_plans AS
SELECT
  sums.*,
  coalesce(peak.bytes, 0) AS heap_bytes,
  coalesce(peak.unpadded_bytes, 0) AS unpadded_heap_bytes,
  peak.step AS peak_step,
  peak.op AS peak_op
FROM (
  SELECT
    run,
    program_id,
    module,
    coalesce(memory_space, 0) AS memory_space,
    entry,
    iif(memory_space = 1, scoped_vmem_bytes, NULL) AS scoped_vmem_bytes,
    iif(memory_space = 1, scoped_vmem_op, NULL) AS scoped_vmem_op,
    -- XProf counts memory on a thread's stack as not reusable, and nowhere else.
    total(bytes) FILTER (WHERE NOT is_thread_local) AS total_bytes,
    total(bytes) FILTER (WHERE category <> 'Temporary' AND NOT is_thread_local) AS indefinite_bytes,
    total(bytes) FILTER (WHERE category <> 'Temporary' AND NOT is_thread_local AND is_used)
      AS base_bytes,
    total(bytes) FILTER (WHERE category = 'Parameter') AS parameter_bytes,
    total(bytes) FILTER (WHERE is_output) AS output_bytes,
    total(bytes) FILTER (WHERE is_thread_local OR is_tuple) AS non_reusable_bytes
  FROM xprof_hlo_modules
  LEFT JOIN xprof_hlo_allocations USING (run, program_id, module)
  WHERE problem IS NULL
  GROUP BY run, program_id, module, memory_space
) AS sums
LEFT JOIN xprof_hlo_heap AS peak
  ON (peak.run, peak.program_id, peak.memory_space) = (sums.run, sums.program_id, sums.memory_space)
  AND peak.is_peak;
