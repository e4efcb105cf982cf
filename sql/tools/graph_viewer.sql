-- The graph of each program: one row per operand of an instruction.
--
-- xprof_hlo_dot() draws it, and xprof_hlo_text() prints it. Empty for a run without HLO modules.
--
-- Example:
--   SELECT operand, operand_opcode, operand_shape FROM graph_viewer WHERE op = 'dot.1';
CREATE TEMP VIEW xprof_graph_viewer(
  -- The run's name.
  run,
  -- The program's id.
  program_id,
  -- The program's name.
  module,
  -- The computation that both instructions belong to.
  computation,
  -- The instruction that takes the operand.
  op,
  -- Its opcode.
  opcode,
  -- Which of its operands this is, from 0.
  position,
  -- The instruction that it takes.
  operand,
  -- That one's opcode.
  operand_opcode,
  -- That one's shape, with the layout.
  operand_shape
) AS
SELECT
  edge.run,
  edge.program_id,
  edge.module,
  consumer.computation,
  edge.op,
  consumer.opcode,
  edge.position,
  edge.operand,
  operand.opcode,
  operand.shape_with_layout
FROM xprof_hlo_operands AS edge
CROSS JOIN xprof_hlo_instructions AS consumer USING (run, program_id, op)
CROSS JOIN xprof_hlo_instructions AS operand
  ON (operand.run, operand.program_id, operand.op) = (edge.run, edge.program_id, edge.operand);
