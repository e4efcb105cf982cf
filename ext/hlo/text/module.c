// A whole module as HLO text.
#include "hlo/collective.h"
#include "hlo/text/parts.h"

enum { MAX_TEXT_BYTES = 1000000000 };

static void print_aliases(Buffer *out, const Hlo__Aliases *aliases) {
  if (!aliases || aliases->n_entries == 0) return;
  for (size_t i = 0; i < aliases->n_entries; i++) {
    const Hlo__Aliases__Entry *alias = aliases->entries[i];
    buffer_add_string(out, i ? ", " : ", input_output_alias={ ");
    hlo_print_list(out, HLO_INTS(alias, output_shape_index));
    buffer_printf(out, ": (%lld, ", (long long)alias->parameter_number);
    hlo_print_list(out, HLO_INTS(alias, parameter_shape_index));
    buffer_add_string(
        out, alias->kind == HLO__ALIASES__KIND__MUST_ALIAS ? ", must-alias)" : ", may-alias)");
  }
  buffer_add_string(out, " }");
}

static void print_donors(Buffer *out, const Hlo__Donors *donors) {
  if (!donors || donors->n_entries == 0) return;
  for (size_t i = 0; i < donors->n_entries; i++) {
    buffer_add_string(out, i ? ", " : ", buffer_donor={ ");
    buffer_printf(out, "(%lld, ", (long long)donors->entries[i]->parameter_number);
    hlo_print_list(out, HLO_INTS(donors->entries[i], parameter_shape_index));
    buffer_add_char(out, ')');
  }
  buffer_add_string(out, " }");
}

static void print_entry_layout(Buffer *out, const Hlo__Signature *signature) {
  if (!signature || !signature->result) return;
  buffer_add_string(out, ", entry_computation_layout={(");
  for (size_t i = 0; i < signature->n_parameters; i++) {
    if (i) buffer_add_string(out, ", ");
    hlo_print_index_comment(out, i);
    hlo_print_shape(out, signature->parameters[i], true);
  }
  buffer_add_string(out, ")->");
  hlo_print_shape(out, signature->result, true);
  buffer_add_char(out, '}');
}

static void print_header(Buffer *out, const Hlo__Module *proto) {
  buffer_add_string(out, "HloModule ");
  buffer_add_string(out, proto->name);
  if (proto->schedule) buffer_add_string(out, ", is_scheduled=true");
  print_aliases(out, proto->input_output_alias);
  print_donors(out, proto->buffer_donor);
  print_entry_layout(out, proto->host_program_shape);
  hlo_print_frontend_attributes(out, proto->frontend_attributes);
  buffer_add_string(out, "\n\n");
}

static void print_names(Buffer *out, const char *title, char *const *names, size_t count) {
  buffer_printf(out, "%s\n", title);
  for (size_t i = 0; i < count; i++) {
    buffer_printf(out, "%zu ", i + 1);
    hlo_print_quoted(out, text_from(names[i]));
    buffer_add_char(out, '\n');
  }
}

static void print_frame_index(Buffer *out, const Hlo__FrameIndex *index) {
  if (!index || index->n_stack_frames == 0) return;
  print_names(out, "FileNames", index->file_names, index->n_file_names);
  print_names(out, "\nFunctionNames", index->function_names, index->n_function_names);
  buffer_add_string(out, "\nFileLocations\n");
  for (size_t i = 0; i < index->n_file_locations; i++) {
    const Hlo__FrameIndex__Location *at = index->file_locations[i];
    buffer_printf(out,
                  "%zu {file_name_id=%d function_name_id=%d line=%d end_line=%d column=%d "
                  "end_column=%d}\n",
                  i + 1, at->file_name_id, at->function_name_id, at->line, at->end_line, at->column,
                  at->end_column);
  }
  buffer_add_string(out, "\nStackFrames\n");
  for (size_t i = 0; i < index->n_stack_frames; i++) {
    // In XLA's text, 1 means no parent.
    buffer_printf(out, "%zu {file_location_id=%d parent_frame_id=%d}\n", i + 1,
                  index->stack_frames[i]->file_location_id,
                  index->stack_frames[i]->parent_frame_id + 1);
  }
  buffer_add_string(out, "\n\n");
}

static void print_signature(Buffer *out, const HloComputation *computation) {
  buffer_add_string(out, " (");
  for (size_t i = 0; i < computation->parameter_count; i++) {
    if (i) buffer_add_string(out, ", ");
    buffer_add(out, computation->parameters[i]->name);
    buffer_add_string(out, ": ");
    hlo_print_shape(out, computation->parameters[i]->shape, false);
  }
  buffer_add_string(out, ") -> ");
  hlo_print_shape(out, computation->root->shape, false);
}

static bool print_computation(Buffer *out, const HloComputation *computation, HloStyle style,
                              Error *err) {
  if (computation == computation->module->entry) buffer_add_string(out, "ENTRY ");
  hlo_print_name(out, computation->name, style);
  if (!style.is_short) print_signature(out, computation);
  buffer_add_string(out, " {\n");
  const bool is_scheduled = computation->schedule_count == computation->instruction_count;
  for (size_t i = 0; i < computation->instruction_count; i++) {
    const HloInstruction *next =
        is_scheduled ? computation->schedule[i] : &computation->instructions[i];
    buffer_add_string(out, next == computation->root ? "  ROOT " : "  ");
    hlo_print_instruction(out, next, style);
    buffer_add_char(out, '\n');
    if (out->failed) return fail_no_memory(err);
    if (out->size > MAX_TEXT_BYTES) return fail(err, ERROR_TOO_LARGE, "its text exceeds 1 GB");
    if (!hlo_keep_going(next, err)) return false;
  }
  buffer_add_char(out, '}');
  const Text thread = text_from(computation->proto->execution_thread);
  if (thread.size && !text_is(thread, "main")) {
    hlo_print_key(out, "execution_thread");
    hlo_print_quoted(out, thread);
  }
  buffer_add_string(out, "\n\n");
  return true;
}

bool hlo_print_module(Buffer *out, const HloModule *module, HloStyle style, Error *err) {
  print_header(out, module->proto->hlo_module);
  if (style.metadata) print_frame_index(out, module->proto->hlo_module->stack_frame_index);
  for (size_t i = 0; i < module->computation_count; i++) {
    const HloComputation *computation = &module->computations[i];
    const bool is_implied = computation->caller && hlo_sugared_payload(computation->caller, style);
    if (!is_implied && !print_computation(out, computation, style, err)) return false;
  }
  return !out->failed || fail_no_memory(err);
}
