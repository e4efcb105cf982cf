// The attributes that belong to each opcode, in XLA's order. XProf's XLA has some that older
// parsers reject; unless the text is for XProf, those appear only if the module sets them.
#include "hlo/text/geometry.h"
#include "hlo/text/parts.h"
#include "hlo/xprof_limits.h"

typedef Hlo__Instruction Proto;

static void number(Buffer *out, const char *name, int64_t value) {
  hlo_print_key(out, name);
  buffer_add_int(out, value);
}

static void word(Buffer *out, const char *name, const char *value) {
  hlo_print_key(out, name);
  buffer_add_string(out, value);
}

static void truth(Buffer *out, const char *name, bool value) {
  word(out, name, value ? "true" : "false");
}

static void flag(Buffer *out, const char *name, bool is_set) {
  if (is_set) truth(out, name, true);
}

static void list(Buffer *out, const char *name, HloInts values) {
  hlo_print_key(out, name);
  hlo_print_list(out, values);
}

static void optional_list(Buffer *out, const char *name, HloInts values) {
  if (values.count) list(out, name, values);
}

// The name of an enum's value in lower case, less its first `prefix` letters.
static void lower_case(Buffer *out, const ProtobufCEnumDescriptor *type, int value, size_t prefix) {
  const Text name = text_skip(text_from(hlo_enum_name(type, value)), prefix);
  for (size_t i = 0; i < name.size; i++) {
    const char c = name.data[i];
    buffer_add_char(out, (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c));
  }
}

static void precision(Buffer *out, const Hlo__Precision *config) {
  if (!config) return;
  bool is_default = true;
  for (size_t i = 0; i < config->n_operand_precision; i++)
    is_default &= !config->operand_precision[i];
  for (size_t i = 0; !is_default && i < config->n_operand_precision; i++) {
    buffer_add_string(out, i ? "," : ", operand_precision={");
    lower_case(out, &hlo__precision__level__descriptor, (int)config->operand_precision[i], 0);
  }
  if (!is_default) buffer_add_char(out, '}');
  if (!config->algorithm) return;
  hlo_print_key(out, "algorithm");
  lower_case(out, &hlo__precision__algorithm__descriptor, (int)config->algorithm, strlen("ALG_"));
}

static void aliasing(Buffer *out, const Proto *proto) {
  for (size_t i = 0; i < proto->n_output_operand_aliasing; i++) {
    const Hlo__OperandAlias *alias = proto->output_operand_aliasing[i];
    buffer_add_string(out, i ? ", " : ", output_to_operand_aliasing={");
    hlo_print_list(out, HLO_INTS(alias, output_shape_index));
    buffer_printf(out, ": (%lld, ", (long long)alias->operand_index);
    hlo_print_list(out, HLO_INTS(alias, operand_shape_index));
    buffer_add_char(out, ')');
  }
  if (proto->n_output_operand_aliasing) buffer_add_char(out, '}');
}

static void convolution(Buffer *out, const Proto *proto) {
  hlo_print_window(out, proto->window);
  hlo_print_dimension_labels(out, proto->convolution_dimension_numbers);
  if (proto->feature_group_count > 1)
    number(out, "feature_group_count", proto->feature_group_count);
  if (proto->batch_group_count > 1) number(out, "batch_group_count", proto->batch_group_count);
  if (proto->conv_kind) {
    hlo_print_key(out, "convolution_kind");
    lower_case(out, &hlo__convolution_kind__descriptor, (int)proto->conv_kind,
               strlen("CONVOLUTION_KIND_"));
  }
  precision(out, proto->precision_config);
}

static void layout_constraints(Buffer *out, const Proto *proto) {
  buffer_add_string(out, ", operand_layout_constraints={");
  for (size_t i = 0; i < proto->n_operand_shapes_with_layout; i++) {
    if (i) buffer_add_string(out, ", ");
    hlo_print_shape(out, proto->operand_shapes_with_layout[i], true);
  }
  buffer_add_char(out, '}');
}

static void custom_call(Buffer *out, const Proto *proto) {
  convolution(out, proto);
  if (proto->padding_type) {
    word(out, "padding_type",
         hlo_enum_name(&hlo__padding_type__descriptor, (int)proto->padding_type));
  }
  hlo_print_key(out, "custom_call_target");
  hlo_print_quoted(out, text_from(proto->custom_call_target));
  if (proto->constrain_layout) layout_constraints(out, proto);
  flag(out, "custom_call_has_side_effect", proto->custom_call_has_side_effect);
  if (proto->literal && proto->literal->shape) {
    hlo_print_key(out, "literal");
    hlo_print_literal(out, proto->literal, true);
  }
  aliasing(out, proto);
  if (proto->custom_call_schedule) {
    word(out, "schedule",
         hlo_enum_name(&hlo__call_schedule__descriptor, (int)proto->custom_call_schedule));
  }
  if (proto->custom_call_api_version != HLO__API_VERSION__API_VERSION_ORIGINAL) {
    word(out, "api_version",
         hlo_enum_name(&hlo__api_version__descriptor, (int)proto->custom_call_api_version));
  }
}

static void dot(Buffer *out, const Hlo__DotDimensions *dimensions) {
  if (!dimensions) return;
  optional_list(out, "lhs_batch_dims", HLO_INTS(dimensions, lhs_batch_dimensions));
  list(out, "lhs_contracting_dims", HLO_INTS(dimensions, lhs_contracting_dimensions));
  optional_list(out, "rhs_batch_dims", HLO_INTS(dimensions, rhs_batch_dimensions));
  list(out, "rhs_contracting_dims", HLO_INTS(dimensions, rhs_contracting_dimensions));
}

static void ragged_dot(Buffer *out, const Hlo__RaggedDotDimensions *dimensions) {
  if (!dimensions) return;
  dot(out, dimensions->dot_dimension_numbers);
  list(out, "lhs_ragged_dims", HLO_INTS(dimensions, lhs_ragged_dimensions));
  optional_list(out, "rhs_group_dims", HLO_INTS(dimensions, rhs_group_dimensions));
}

static void gather(Buffer *out, const Proto *proto) {
  const Hlo__GatherDimensions *dimensions = proto->gather_dimension_numbers;
  if (!dimensions) return;
  list(out, "offset_dims", HLO_INTS(dimensions, offset_dims));
  list(out, "collapsed_slice_dims", HLO_INTS(dimensions, collapsed_slice_dims));
  list(out, "start_index_map", HLO_INTS(dimensions, start_index_map));
  optional_list(out, "operand_batching_dims", HLO_INTS(dimensions, operand_batching_dims));
  optional_list(out, "start_indices_batching_dims",
                HLO_INTS(dimensions, start_indices_batching_dims));
  number(out, "index_vector_dim", dimensions->index_vector_dim);
  list(out, "slice_sizes", HLO_INTS(proto, gather_slice_sizes));
  flag(out, "indices_are_sorted", proto->indices_are_sorted);
}

static void scatter(Buffer *out, const Proto *proto) {
  const Hlo__ScatterDimensions *dimensions = proto->scatter_dimension_numbers;
  if (!dimensions) return;
  list(out, "update_window_dims", HLO_INTS(dimensions, update_window_dims));
  list(out, "inserted_window_dims", HLO_INTS(dimensions, inserted_window_dims));
  list(out, "scatter_dims_to_operand_dims", HLO_INTS(dimensions, scatter_dims_to_operand_dims));
  optional_list(out, "input_batching_dims", HLO_INTS(dimensions, input_batching_dims));
  optional_list(out, "scatter_indices_batching_dims",
                HLO_INTS(dimensions, scatter_indices_batching_dims));
  number(out, "index_vector_dim", dimensions->index_vector_dim);
  flag(out, "indices_are_sorted", proto->indices_are_sorted);
  flag(out, "unique_indices", proto->unique_indices);
}

static void channel(Buffer *out, const Proto *proto) {
  if (proto->channel_id > 0) number(out, "channel_id", proto->channel_id);
}

static void collective(Buffer *out, const HloInstruction *instruction, HloStyle style) {
  const Proto *proto = instruction->proto;
  const HloInts dimensions = HLO_INTS(proto, dimensions);
  channel(out, proto);
  hlo_print_key(out, "replica_groups");
  hlo_print_groups(out,
                   style.is_for_xprof ? hlo_groups_in_xprof(instruction) : hlo_groups(instruction));
  flag(out, "constrain_layout", proto->constrain_layout);
  if (instruction->opcode == HLO_ALL_GATHER) list(out, "dimensions", dimensions);
  flag(out, "use_global_device_ids", proto->use_global_device_ids);
  if (instruction->opcode != HLO_ALL_GATHER) optional_list(out, "dimensions", dimensions);
  if (instruction->opcode == HLO_COLLECTIVE_BROADCAST &&
      (style.is_for_xprof || proto->has_dynamic_root)) {
    truth(out, "has_dynamic_root", proto->has_dynamic_root);
  }
}

static void permute(Buffer *out, const Proto *proto) {
  channel(out, proto);
  buffer_add_string(out, ", source_target_pairs={");
  for (size_t i = 0; i < proto->n_source_target_pairs; i++) {
    const int64_t pair[] = {proto->source_target_pairs[i]->source,
                            proto->source_target_pairs[i]->target};
    if (i) buffer_add_char(out, ',');
    hlo_print_list(out, (HloInts){pair, 2});
  }
  buffer_add_char(out, '}');
}

static void triangular_solve(Buffer *out, const Hlo__TriangularSolve *options) {
  if (!options) return;
  flag(out, "left_side", options->left_side);
  flag(out, "lower", options->lower);
  flag(out, "unit_diagonal", options->unit_diagonal);
  word(out, "transpose_a",
       hlo_enum_name(&hlo__triangular_solve__transpose__descriptor, (int)options->transpose_a));
}

static void compare(Buffer *out, const HloInstruction *instruction, HloStyle style) {
  const Proto *proto = instruction->proto;
  word(out, "direction", proto->comparison_direction);
  const char letter = hlo_type_name(hlo_operand(instruction, 0)->shape->element_type)[0];
  const bool is_float = letter == 'f' || letter == 'b';
  const bool is_total = strcmp(proto->comparison_order, "TOTAL") == 0 ||
                        strcmp(proto->comparison_type, "TOTALORDER") == 0;
  if (!is_float || !is_total) return;
  const bool is_recent = style.is_for_xprof || *proto->comparison_order;
  word(out, is_recent ? "order" : "type", is_recent ? "TOTAL" : "TOTALORDER");
}

static void domain(Buffer *out, const Proto *proto) {
  if (!proto->domain_entry_sharding || !proto->domain_exit_sharding) return;
  // XLA's text has them the other way round.
  buffer_add_string(out, ", domain={kind=\"sharding\", entry=");
  hlo_print_sharding(out, proto->domain_exit_sharding);
  buffer_add_string(out, ", exit=");
  hlo_print_sharding(out, proto->domain_entry_sharding);
  buffer_add_char(out, '}');
}

static void scan(Buffer *out, const Proto *proto) {
  list(out, "dimensions", HLO_INTS(proto, dimensions));
  number(out, "num_carries", proto->num_carries);
  flag(out, "is_reverse", proto->is_reverse);
  if (proto->is_associative) {
    truth(out, "is_associative", proto->is_associative == HLO__TRI_STATE__TRI_STATE_TRUE);
  }
}

static void parameter(Buffer *out, const Hlo__Replication *replication) {
  if (!replication || replication->n_replicated_at_leaf_buffers == 0) return;
  for (size_t i = 0; i < replication->n_replicated_at_leaf_buffers; i++) {
    buffer_add_string(out, i ? "," : ", parameter_replication={");
    buffer_add_string(out, replication->replicated_at_leaf_buffers[i] ? "true" : "false");
  }
  buffer_add_char(out, '}');
}

static void async_start(Buffer *out, const HloInstruction *instruction) {
  const Text thread = text_from(instruction->proto->async_execution_thread);
  if (thread.size == 0 || text_is(thread, "main")) return;
  hlo_print_key(out, "async_execution_thread");
  hlo_print_quoted(out, thread);
}

// Ops that rearrange or combine arrays.
static void structural_attributes(Buffer *out, const HloInstruction *instruction, HloStyle style) {
  const Proto *proto = instruction->proto;
  const HloInts dimensions = HLO_INTS(proto, dimensions);
  switch (instruction->opcode) {
    case HLO_BROADCAST:
    case HLO_CONCATENATE:
    case HLO_DIMENSION_SIZE:
    case HLO_MAP:
    case HLO_REDUCE:
    case HLO_REVERSE:
    case HLO_SORT:
    case HLO_TRANSPOSE:
      list(out, "dimensions", dimensions);
      flag(out, "is_stable", proto->is_stable);
      break;
    case HLO_DYNAMIC_SLICE:
      list(out, "dynamic_slice_sizes", HLO_INTS(proto, dynamic_slice_sizes));
      break;
    case HLO_GATHER:
      gather(out, proto);
      break;
    case HLO_GET_TUPLE_ELEMENT:
      number(out, "index", proto->tuple_index);
      break;
    case HLO_IOTA:
      number(out, "iota_dimension", dimensions.count ? dimensions.items[0] : 0);
      break;
    case HLO_PAD:
      hlo_print_padding(out, proto->padding_config);
      break;
    case HLO_REDUCE_WINDOW:
    case HLO_SELECT_AND_SCATTER:
      hlo_print_window(out, proto->window);
      break;
    case HLO_RESHAPE:
      if (dimensions.count && dimensions.items[0] >= 0) {
        number(out, "inferred_dimension", dimensions.items[0]);
      }
      break;
    case HLO_SCAN:
      scan(out, proto);
      break;
    case HLO_SCATTER:
      scatter(out, proto);
      break;
    case HLO_SLICE:
      hlo_print_slice(out, proto);
      break;
    case HLO_TOPK:
      number(out, "k", proto->k);
      truth(out, "largest", proto->largest);
      if (style.is_for_xprof || proto->is_stable) truth(out, "is_stable", proto->is_stable);
      break;
    default:
      break;
  }
}

static void numeric_attributes(Buffer *out, const HloInstruction *instruction, HloStyle style) {
  const Proto *proto = instruction->proto;
  switch (instruction->opcode) {
    case HLO_BATCH_NORM:
      hlo_print_key(out, "epsilon");
      buffer_add_real(out, proto->epsilon, 6);
      number(out, "feature_index", proto->feature_index);
      break;
    case HLO_CHOLESKY:
      flag(out, "lower", proto->cholesky_options && proto->cholesky_options->lower);
      break;
    case HLO_COMPARE:
      compare(out, instruction, style);
      break;
    case HLO_CONVOLUTION:
      convolution(out, proto);
      break;
    case HLO_DOT:
    case HLO_RAGGED_DOT:
      dot(out, proto->dot_dimension_numbers);
      ragged_dot(out, proto->ragged_dot_dimension_numbers);
      precision(out, proto->precision_config);
      break;
    case HLO_FFT:
      word(out, "fft_type", hlo_enum_name(&hlo__fft_type__descriptor, (int)proto->fft_type));
      list(out, "fft_length", HLO_INTS(proto, fft_length));
      break;
    case HLO_REDUCE_PRECISION:
      number(out, "exponent_bits", proto->exponent_bits);
      number(out, "mantissa_bits", proto->mantissa_bits);
      break;
    case HLO_RNG:
      hlo_print_key(out, "distribution");
      lower_case(out, &hlo__distribution__descriptor, (int)proto->distribution, 0);
      break;
    case HLO_RNG_BIT_GENERATOR:
      hlo_print_key(out, "algorithm");
      lower_case(out, &hlo__rng_algorithm__descriptor, (int)proto->rng_algorithm, 0);
      break;
    case HLO_RNG_STATE:
      number(out, "delta", proto->delta);
      break;
    case HLO_TRIANGULAR_SOLVE:
      triangular_solve(out, proto->triangular_solve_options);
      break;
    default:
      break;
  }
}

// Ops that call, or that communicate.
static void runtime_attributes(Buffer *out, const HloInstruction *instruction, HloStyle style) {
  const Proto *proto = instruction->proto;
  switch (instruction->opcode) {
    case HLO_ALL_GATHER:
    case HLO_ALL_REDUCE:
    case HLO_ALL_TO_ALL:
    case HLO_COLLECTIVE_BROADCAST:
    case HLO_REDUCE_SCATTER:
      collective(out, instruction, style);
      break;
    case HLO_ASYNC_START:
      async_start(out, instruction);
      break;
    case HLO_COLLECTIVE_PERMUTE:
      permute(out, proto);
      break;
    case HLO_COPY_START:
      if (proto->prefetch_case) {
        number(out, "cross_program_prefetch_index", proto->cross_program_prefetch_index);
      }
      break;
    case HLO_CUSTOM_CALL:
      custom_call(out, proto);
      break;
    case HLO_DOMAIN:
      domain(out, proto);
      break;
    case HLO_FUSION:
      word(out, "kind", proto->fusion_kind);
      aliasing(out, proto);
      break;

    case HLO_OUTFEED:
      hlo_print_key(out, "outfeed_shape");
      hlo_print_shape(out, proto->outfeed_shape ? proto->outfeed_shape : &hlo_no_shape, true);

      break;
    case HLO_PARAMETER:
      parameter(out, proto->parameter_replication);
      break;
    case HLO_SEND_RECV:
      channel(out, proto);
      flag(out, "is_host_transfer", proto->is_host_transfer);
      break;
    default:
      break;
  }
}

void hlo_print_attributes(Buffer *out, const HloInstruction *instruction, HloStyle style) {
  structural_attributes(out, instruction, style);
  numeric_attributes(out, instruction, style);
  runtime_attributes(out, instruction, style);
}
