#include "hlo/graph.h"

#include <math.h>

#include "hlo/describe.h"
#include "hlo/print.h"

enum {
  MAX_FOLLOWED_USERS = 16,
  MAX_NODES_WITH_CALLEES = 1000,  // Graphviz takes minutes over many more.
  MAX_LABEL_LINE = 72,
  MAX_TOOLTIP = 1000,
};

typedef struct Drawing {
  const HloGraph *graph;
  const HloInstruction *centre;  // NULL when a whole computation is drawn.
  const HloComputation *home;
  ARRAY(const HloInstruction *) nodes;  // Those of one computation are adjacent.
  bool *is_drawn;                       // By instruction.
  double slowest_us;
  Buffer scratch;
  Buffer *out;
} Drawing;

// Choosing the nodes

// Names in a module end in a NUL.
static bool is_named(Text name, Text wanted) {
  return name.size == wanted.size && text_starts_with_any_case(wanted, name.data);
}

static bool find_centre(Drawing *drawing, Error *err) {
  const HloModule *module = drawing->graph->module;
  const Text given = drawing->graph->centre;
  const Text name = text_skip(given, text_starts_with(given, "%"));
  for (size_t i = 0; !drawing->home && i < module->computation_count; i++) {
    if (is_named(module->computations[i].name, name)) drawing->home = &module->computations[i];
  }
  if (drawing->home) return true;
  drawing->centre = hlo_find(module, name);
  for (size_t i = 0; !drawing->centre && i < module->instruction_count; i++) {
    if (is_named(module->instructions[i].name, name)) drawing->centre = &module->instructions[i];
  }
  if (drawing->centre) {
    drawing->home = drawing->centre->computation;
    return true;
  }
  error_set(err, ERROR_USAGE, "%.*s has no instruction or computation called %.*s",
            TEXT_ARGS(module->name), TEXT_ARGS(name));
  error_advise(err, "xprof_hlo_instructions lists them.");
  return false;
}

static bool add_node(Drawing *drawing, const HloInstruction *instruction) {
  if (drawing->is_drawn[instruction->index]) return true;
  drawing->is_drawn[instruction->index] = true;
  drawing->slowest_us = fmax(drawing->slowest_us, drawing->graph->self_us[instruction->index]);
  return array_push(&drawing->nodes, instruction);
}

static bool add_computation(Drawing *drawing, const HloComputation *computation) {
  for (size_t i = 0; i < computation->instruction_count; i++) {
    if (!add_node(drawing, &computation->instructions[i])) return false;
  }
  return true;
}

// Tuples and much-used values would pull in most of the computation.
static bool add_neighbours(Drawing *drawing, const HloInstruction *node) {
  const bool follows_operands = node->opcode != HLO_TUPLE || node == drawing->centre;
  const bool follows_users = node->opcode != HLO_CONSTANT && node->user_count <= MAX_FOLLOWED_USERS;
  for (size_t i = 0; follows_operands && i < node->operand_count; i++) {
    if (!add_node(drawing, node->operands[i])) return false;
  }
  for (size_t i = 0; follows_users && i < node->user_count; i++) {
    if (!add_node(drawing, node->users[i].instruction)) return false;
  }
  return true;
}

// Nodes from `*edge` on are as far from the centre as any may be.
static bool add_neighbourhood(Drawing *drawing, size_t *edge) {
  if (!add_node(drawing, drawing->centre)) return false;
  for (int64_t step = 0; step < drawing->graph->width && *edge < drawing->nodes.count; step++) {
    for (const size_t end = drawing->nodes.count; *edge < end; ++*edge) {
      if (!add_neighbours(drawing, drawing->nodes.items[*edge])) return false;
    }
  }
  return true;
}

// The likes of "add" for a reduce, which the label names.
static bool is_trivial(const HloComputation *computation) {
  return computation->parameter_count == 2 && computation->instruction_count == 3 &&
         computation->root->opcode == HLO_ELEMENTWISE;
}

static bool add_callees(Drawing *drawing, const HloInstruction *caller) {
  if (caller->opcode == HLO_FUSION && drawing->graph->merges_fusions) return true;
  for (size_t i = 0; i < caller->callee_count; i++) {
    const HloComputation *callee = caller->callees[i];
    const bool is_left_out =
        (caller->opcode != HLO_FUSION && is_trivial(callee)) ||
        drawing->is_drawn[callee->root->index] ||
        drawing->nodes.count + callee->instruction_count > MAX_NODES_WITH_CALLEES;
    if (!is_left_out && !add_computation(drawing, callee)) return false;
  }
  return true;
}

static bool choose_nodes(Drawing *drawing) {
  size_t edge = 0;
  if (!(drawing->centre ? add_neighbourhood(drawing, &edge)
                        : add_computation(drawing, drawing->home))) {
    return false;
  }
  const size_t home_count = drawing->nodes.count;
  for (size_t i = 0; i < drawing->nodes.count; i++) {
    const bool is_at_edge = drawing->centre && i >= edge && i < home_count;
    if (!is_at_edge && !add_callees(drawing, drawing->nodes.items[i])) return false;
  }
  return true;
}

// Writing DOT

// For use between double quotes, where Graphviz reads backslashes and HTML entities.
static void add_escaped(Buffer *out, Text text, size_t limit) {
  const Text head = text_head(text, limit);
  for (size_t i = 0; i < head.size; i++) {
    const char c = head.data[i];
    if (c == '"' || c == '\\') buffer_add_char(out, '\\');
    buffer_add_char(out, (char)((uint8_t)c < ' ' ? ' ' : c));
    if (c == '&') buffer_add_string(out, "amp;");
  }
  if (head.size < text.size) buffer_add_string(out, "...");
}

static void add_label_line(Buffer *out, Text text) {
  if (text.size == 0) return;
  buffer_add_string(out, "\\n");
  add_escaped(out, text, MAX_LABEL_LINE);
}

// Returns the scratch text, which stays valid until more is added, and starts it afresh.
static Text take_scratch(Drawing *drawing) {
  const Text text = buffer_text(&drawing->scratch);
  drawing->scratch.size = 0;
  return text;
}

static void add_label(Drawing *drawing, const HloInstruction *node) {
  Buffer *out = drawing->out;
  Buffer *scratch = &drawing->scratch;
  add_escaped(out, node->name, MAX_LABEL_LINE);
  buffer_add(scratch, node->opcode_name);
  if (node->callee_count == 1 && node->opcode != HLO_FUSION && is_trivial(node->callees[0])) {
    buffer_printf(scratch, " (%.*s)", TEXT_ARGS(node->callees[0]->root->opcode_name));
  }
  hlo_print_attributes(scratch, node, (HloStyle){0});
  add_label_line(out, take_scratch(drawing));
  hlo_print_shape(scratch, node->shape, true);
  add_label_line(out, take_scratch(drawing));
  add_label_line(out, text_from(node->metadata->op_name));
  const double self_us = drawing->graph->self_us[node->index];
  if (self_us <= 0) return;
  buffer_add_string(out, "\\n");
  buffer_add_real(out, self_us >= 1e3 ? round(self_us) : self_us, self_us >= 1e3 ? 15 : 4);
  buffer_add_string(out, " us");
}

// Grey if it has no time of its own; else from pale yellow to red for the slowest in the picture.
static void add_colour(const Drawing *drawing, const HloInstruction *node) {
  const double self_us = drawing->graph->self_us[node->index];
  if (self_us <= 0) {
    buffer_add_string(drawing->out, "#f2f2f2");
    return;
  }
  const double heat = self_us / drawing->slowest_us;
  buffer_printf(drawing->out, "#ff%02x%02x", (unsigned)lround(246 - 140 * heat),
                (unsigned)lround(213 - 130 * heat));
}

static void add_box(Drawing *drawing, const HloInstruction *node) {
  Buffer *out = drawing->out;
  buffer_printf(out, "  n%u [label=\"", node->index);
  add_label(drawing, node);
  buffer_add_string(out, "\", fillcolor=\"");
  add_colour(drawing, node);
  buffer_add_string(out, "\", tooltip=\"");
  add_escaped(out, text_from(node->metadata->op_name), MAX_TOOLTIP);
  const HloSource source = hlo_user_source(node);
  if (source.file.data) {
    add_label_line(out, text_after_last(text_head(source.file, MAX_TOOLTIP), "/"));
    buffer_printf(out, ":%d", source.line);
  }
  buffer_add_string(out, node == drawing->centre ? " \", penwidth=3];\n" : " \"];\n");
}

static void add_boxes(Drawing *drawing) {
  const HloComputation *open = drawing->home;
  for (size_t i = 0; i < drawing->nodes.count; i++) {
    const HloInstruction *node = drawing->nodes.items[i];
    if (node->computation != open) {
      if (open != drawing->home) buffer_add_string(drawing->out, "  }\n");
      open = node->computation;
      buffer_printf(drawing->out, "  subgraph cluster_%u {\n  style=\"rounded,dashed\"; label=\"",
                    open->index);
      add_escaped(drawing->out, open->name, MAX_LABEL_LINE);
      buffer_add_string(drawing->out, "\";\n");
    }
    add_box(drawing, node);
  }
  if (open != drawing->home) buffer_add_string(drawing->out, "  }\n");
}

static void add_edge(const Drawing *drawing, const HloInstruction *from, const HloInstruction *to,
                     const char *attributes) {
  if (!drawing->is_drawn[from->index]) return;
  buffer_printf(drawing->out, "  n%u -> n%u%s;\n", from->index, to->index, attributes);
}

// The operands of a fusion whose inside is drawn lead to its parameters.
static void add_edges(const Drawing *drawing, const HloInstruction *node) {
  const bool is_open = node->opcode == HLO_FUSION && node->callee_count &&
                       drawing->is_drawn[node->callees[0]->root->index];
  const size_t parameters = is_open ? node->callees[0]->parameter_count : 0;
  for (size_t i = 0; i < node->operand_count; i++) {
    add_edge(drawing, node->operands[i], i < parameters ? node->callees[0]->parameters[i] : node,
             "");
  }
  for (size_t i = 0; i < node->callee_count; i++) {
    add_edge(drawing, node->callees[i]->root, node, " [style=dashed]");
  }
  for (size_t i = 0; i < node->predecessor_count; i++) {
    add_edge(drawing, node->predecessors[i], node, " [style=dotted]");
  }
}

static bool draw(Drawing *drawing) {
  Buffer *out = drawing->out;
  buffer_add_string(out, "digraph hlo {\n  label=\"");
  add_escaped(out, drawing->graph->module->name, MAX_LABEL_LINE);
  if (drawing->home != drawing->graph->module->entry) add_label_line(out, drawing->home->name);
  buffer_add_string(
      out,
      "\"; labelloc=t; fontname=Helvetica;\n"
      "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=10];\n");
  add_boxes(drawing);
  for (size_t i = 0; i < drawing->nodes.count; i++) add_edges(drawing, drawing->nodes.items[i]);
  buffer_add_string(out, "}\n");
  return !out->failed && !drawing->scratch.failed;
}

bool hlo_print_dot(Buffer *out, const HloGraph *graph, Error *err) {
  Drawing drawing = {.graph = graph, .out = out};
  if (!find_centre(&drawing, err)) return false;
  drawing.is_drawn = alloc_zeroed(graph->module->instruction_count, sizeof *drawing.is_drawn);
  const bool ok = drawing.is_drawn && choose_nodes(&drawing) && draw(&drawing);
  free(drawing.is_drawn);
  array_free(&drawing.nodes);
  buffer_free(&drawing.scratch);
  return ok || fail_no_memory(err);
}
