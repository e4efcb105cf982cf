#include "facts/name_stack.h"

// These wrap the name of a function, which is no scope: "jit(_where)".
static const char *const function_wrappers[] = {"jit", "pjit", "pmap", "xmap", "xla_call", NULL};

// These wrap the next scope: "vmap(block_1)".
static const char *const transforms[] = {
    "jvp", "transpose", "vmap", "remat", "checkpoint", "custom_jvp", "custom_vjp", "shmap", NULL,
};

// What the frameworks add on their own account.
static const char *const plumbing[] = {
    "checkpoint",
    "closed_call",
    "cond",
    "core_call",
    "custom_jvp_call",
    "custom_vjp_call",
    "custom_vjp_call_jaxpr",
    "eval_jaxpr",
    "gradient_tape",
    "gradients",
    "PartitionedCall",
    "pjit",
    "remat",
    "remat2",
    "rematted_computation",
    "scan",
    "shard_map",
    "shmap_body",
    "StatefulPartitionedCall",
    "while",
    NULL,
};

static bool is_among(Text text, const char *const *names) {
  while (*names && !text_is(text, *names)) names++;
  return *names;
}

// Takes off what precedes the next slash outside brackets. A semicolon ends the whole stack: XLA
// joins the names of merged ops with it.
static Text take_piece(Text *rest) {
  size_t depth = 0;
  size_t end = 0;
  for (; end < rest->size; end++) {
    const char c = rest->data[end];
    if (c == '(' || c == '[') depth++;
    if ((c == ')' || c == ']') && depth) depth--;
    if (!depth && (c == '/' || c == ';')) break;
  }
  const Text piece = text_head(*rest, end);
  *rest = end < rest->size && rest->data[end] == '/' ? text_skip(*rest, end + 1) : NO_TEXT;
  return piece;
}

typedef struct Piece {
  Text name;
  bool wrapped;
  bool differentiated;
  bool transposed;
} Piece;

static Piece unwrap(Text text) {
  Piece piece = {text};
  while (text_ends_with(piece.name, ")")) {
    const size_t open = text_find_char(piece.name, '(');
    const Text wrapper = text_head(piece.name, open);
    if (is_among(wrapper, transforms)) {
      piece.name = text_skip(text_head(piece.name, piece.name.size - 1), open + 1);
    } else if (is_among(wrapper, function_wrappers)) {
      piece.name = NO_TEXT;
    } else {
      break;
    }
    piece.wrapped = true;
    piece.differentiated |= text_is(wrapper, "jvp");
    piece.transposed |= text_is(wrapper, "transpose");
  }
  return piece;
}

static bool is_plumbing(Text name, Text before) {
  if (text_is(before, "while") && (text_is(name, "body") || text_is(name, "body_pred")))
    return true;
  if (text_starts_with(name, "branch_") && text_ends_with(name, "_fun")) return true;
  return is_among(name, plumbing);
}

typedef struct Parser {
  Buffer *scope;
  Text before;
  bool forward;
  bool backward;
  bool recompute;
  Text transposed_name;
  size_t transposed_at;  // The size of the scope before that name.
} Parser;

static void add_piece(Parser *parser, Piece piece) {
  Buffer *scope = parser->scope;
  if (piece.transposed) {
    parser->transposed_name = piece.name;
    parser->transposed_at = scope->size;
  } else if (piece.differentiated && parser->backward &&
             text_equal(piece.name, parser->transposed_name)) {
    // A checkpoint repeats the forward stack: "transpose(jvp(a))/b/jvp(a)/b/checkpoint".
    scope->size = parser->transposed_at;
  }
  parser->forward |= piece.differentiated;
  parser->backward |=
      piece.transposed || text_is(piece.name, "gradient_tape") || text_is(piece.name, "gradients");
  parser->recompute |= text_is(piece.name, "rematted_computation");

  if (piece.name.size && !is_plumbing(piece.name, parser->before)) {
    if (scope->size) buffer_add_char(scope, '/');
    buffer_add(scope, piece.name);
  }
  parser->before = piece.name;
}

static const char *phase_of(const Parser *parser) {
  if (parser->recompute) return "recompute";
  if (parser->backward) return "backward";
  return parser->forward ? "forward" : "other";
}

NameStack name_stack_parse(Text stack, Buffer *scope) {
  buffer_clear(scope);
  Parser parser = {scope};
  Text primitive = NO_TEXT;
  for (Text rest = stack; rest.size;) {
    const Piece piece = unwrap(take_piece(&rest));
    if (rest.size || piece.wrapped) {
      add_piece(&parser, piece);
    } else {
      primitive = text_head(piece.name, text_find_char(piece.name, '['));
    }
  }
  return (NameStack){primitive, phase_of(&parser)};
}
