// The opcodes that need treatment of their own. The rest are HLO_ELEMENTWISE or HLO_PLAIN.
#pragma once

typedef enum HloOpcode {
  HLO_UNKNOWN,      // From a newer XLA.
  HLO_PLAIN,        // Known; no arithmetic and no attributes.
  HLO_ELEMENTWISE,  // Arithmetic on each element: add, tanh, select...
  HLO_ALL_GATHER,   // Like the next three, also its -start.
  HLO_ALL_REDUCE,
  HLO_COLLECTIVE_PERMUTE,
  HLO_ALL_TO_ALL,  // Also ragged.
  HLO_ASYNC_DONE,
  HLO_ASYNC_START,
  HLO_ASYNC_UPDATE,
  HLO_BATCH_NORM,
  HLO_BITCAST,
  HLO_BITCAST_CONVERT,
  HLO_BROADCAST,
  HLO_CALL,
  HLO_CHOLESKY,
  HLO_COLLECTIVE_BROADCAST,
  HLO_COMPARE,
  HLO_CONCATENATE,
  HLO_CONDITIONAL,
  HLO_CONSTANT,
  HLO_CONVOLUTION,
  HLO_COPY,
  HLO_COPY_START,
  HLO_CUSTOM_CALL,
  HLO_DIMENSION_SIZE,  // get- and set-dimension-size
  HLO_DOMAIN,
  HLO_DONE,  // copy-done and the -done of a collective.
  HLO_DOT,   // Also scaled-dot.
  HLO_DYNAMIC_SLICE,
  HLO_DYNAMIC_UPDATE_SLICE,
  HLO_FFT,
  HLO_FUSION,
  HLO_GATHER,
  HLO_GET_TUPLE_ELEMENT,
  HLO_INFEED,
  HLO_IOTA,
  HLO_MAP,
  HLO_ORDERING,  // after-all and add-dependency
  HLO_OUTFEED,
  HLO_PAD,
  HLO_PARAMETER,
  HLO_RAGGED_DOT,
  HLO_REDUCE,
  HLO_REDUCE_PRECISION,
  HLO_REDUCE_SCATTER,
  HLO_REDUCE_WINDOW,
  HLO_RESHAPE,  // Also dynamic-reshape.
  HLO_REVERSE,
  HLO_RNG,
  HLO_RNG_BIT_GENERATOR,
  HLO_RNG_STATE,
  HLO_SCAN,
  HLO_SCATTER,
  HLO_SELECT_AND_SCATTER,
  HLO_SEND_RECV,  // send, recv and their -done.
  HLO_SLICE,
  HLO_SORT,
  HLO_TOPK,
  HLO_TRANSPOSE,
  HLO_TRIANGULAR_SOLVE,
  HLO_TUPLE,
  HLO_WHILE,
} HloOpcode;

HloOpcode hlo_opcode(const char *name);
