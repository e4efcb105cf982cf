"""HLO modules.

    entry = profile.module("jit_step").entry
    x = entry.parameter("x", "f32[8,8]")
    entry.add("dot.1", "dot", "f32[8,8]", x, x, dot_dimension_numbers={1: [1], 2: [0]})

An instruction takes any field of HloInstructionProto by name; a nested message is a dictionary
keyed by field number (see wire.py). Every object's `fields` can be edited to add or break a field.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from . import shapes
from .wire import Message, encode

# fmt: off
INSTRUCTION_FIELDS = {
    "metadata": 7, "literal": 8, "parameter_number": 9, "fusion_kind": 11, "tuple_index": 13,
    "dimensions": 14, "window": 15, "convolution_dimension_numbers": 16, "slice_dimensions": 17,
    "exponent_bits": 18, "mantissa_bits": 19, "dynamic_slice_sizes": 20, "padding_config": 21,
    "distribution": 23, "epsilon": 24, "feature_index": 25, "channel_id": 26,
    "custom_call_target": 28, "dot_dimension_numbers": 30, "fft_type": 31, "fft_length": 32,
    "gather_dimension_numbers": 33, "gather_slice_sizes": 34, "id": 35, "operand_ids": 36,
    "control_predecessor_ids": 37, "called_computation_ids": 38, "sharding": 40,
    "backend_config": 43, "is_host_transfer": 47, "scatter_dimension_numbers": 48,
    "replica_groups": 49, "feature_group_count": 50, "precision_config": 51,
    "source_target_pairs": 52, "constrain_layout": 56, "operand_shapes_with_layout": 57,
    "batch_group_count": 58, "triangular_solve_options": 59, "is_stable": 60,
    "cholesky_options": 62, "comparison_direction": 63, "custom_call_has_side_effect": 65,
    "delta": 66, "indices_are_sorted": 67, "frontend_attributes": 68, "unique_indices": 69,
    "rng_algorithm": 70, "use_global_device_ids": 71, "comparison_type": 72,
    "output_operand_aliasing": 74, "padding_type": 75, "custom_call_schedule": 76,
    "custom_call_api_version": 77, "async_execution_thread": 79, "k": 81, "largest": 85,
    "collective_device_list": 87, "original_value": 88, "ragged_dot_dimension_numbers": 90,
    "result_accuracy": 91, "iota_collective_device_list": 92, "mesh_axes_replica_group_list": 93,
    "backend_config_payload": 99, "comparison_order": 102,
}
# fmt: on

Frame = tuple[str, str, int]  # File, function and line.


@dataclass
class Instruction:
    name: str
    id: int
    shape: Message
    fields: dict[int, Any]


class Computation:
    """A list of instructions, of which the last is the root."""

    def __init__(self, module: "Module", name: str) -> None:
        self.module = module
        self.name = name
        self.id = next(module.ids)
        self.instructions: list[Instruction] = []
        self.parameters: list[Instruction] = []
        self.fields: dict[int, Any] = {}

    def parameter(self, name: str, shape: str | Message, **fields: Any) -> Instruction:
        number = len(self.parameters)
        self.parameters.append(
            self.add(name, "parameter", shape, parameter_number=number, **fields)
        )
        return self.parameters[-1]

    def add(
        self,
        name: str,
        opcode: str,
        shape: str | Message,
        *operands: Instruction,
        calls: Sequence["Computation"] = (),
        op_name: str | None = None,
        op_type: str | None = None,
        source: tuple[str, int] | None = None,
        stack: Sequence[Frame] = (),
        **named_fields: Any,
    ) -> Instruction:
        """`source` is a file and line; `stack` lists frames, outermost first."""
        file, line = source or (None, None)
        fields: dict[int, Any] = {
            1: name,
            2: opcode,
            3: shapes.shape(shape) if isinstance(shape, str) else shape,
            7: {1: op_type, 2: op_name, 3: file, 4: line, 15: self.module.frame_id(stack) or None},
            35: next(self.module.ids),
            36: [operand.id for operand in operands],
            38: [callee.id for callee in calls],
        }
        fields.update({INSTRUCTION_FIELDS[key]: value for key, value in named_fields.items()})
        self.instructions.append(Instruction(name, fields[35], fields[3], fields))
        return self.instructions[-1]

    def program_shape(self) -> Message:
        return {
            1: [parameter.shape for parameter in self.parameters],
            2: self.instructions[-1].shape if self.instructions else None,
            3: [parameter.name for parameter in self.parameters],
        }

    def message(self) -> Message:
        return {
            1: self.name,
            2: [instruction.fields for instruction in self.instructions],
            4: self.program_shape(),
            5: self.id,
            6: self.instructions[-1].id if self.instructions else None,
            **self.fields,
        }


class Module:
    def __init__(self, name: str = "jit_step", program_id: int = 1) -> None:
        self.name = name
        self.program_id = program_id
        self.ids = itertools.count(1)
        self.entry = Computation(self, "main")
        self.callees: list[Computation] = []
        self.buffer_assignment: Message | None = None
        self.fields: dict[int, Any] = {}
        # The four tables of the stack frame index, each from an entry to its id.
        self._files: dict[str, int] = {}
        self._functions: dict[str, int] = {}
        self._locations: dict[tuple[int, int, int], int] = {}
        self._frames: dict[tuple[int, int], int] = {}

    def computation(self, name: str) -> Computation:
        """Adds a computation for a fusion, loop or reduction to call. Add callees first."""
        self.callees.append(Computation(self, name))
        return self.callees[-1]

    def frame_id(self, stack: Sequence[Frame]) -> int:
        frame = 0
        for file, function, line in stack:
            location = (_intern(self._files, file), _intern(self._functions, function), line)
            frame = _intern(self._frames, (_intern(self._locations, location), frame))
        return frame

    def _stack_frame_index(self) -> Message:
        return {
            1: list(self._files),
            2: list(self._functions),
            3: [dict(enumerate(location, 1)) for location in self._locations],
            4: [dict(enumerate(frame, 1)) for frame in self._frames],
        }

    def encode(self) -> bytes:
        """The serialized HloProto."""
        module = {
            1: self.name,
            2: self.entry.name,
            3: [computation.message() for computation in (*self.callees, self.entry)],
            4: self.entry.program_shape(),
            6: self.entry.id,
            17: self._stack_frame_index() if self._frames else None,
            **self.fields,
        }
        return encode({1: module, 3: self.buffer_assignment})


def _intern(table: dict[Any, int], entry: Any) -> int:
    return table.setdefault(entry, len(table) + 1)
