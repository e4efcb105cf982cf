#include "base/number.h"
#include "command.h"
#include "formats/escape.h"
#include "graphviz.h"
#include "sql.h"

// In the order of `type_names`. Those up to TYPE_JSON are xprof_hlo_text's.
typedef enum Type {
  TYPE_LONG_TXT,
  TYPE_SHORT_TXT,
  TYPE_PB,
  TYPE_PBTXT,
  TYPE_JSON,
  TYPE_ADJ_NODES,
  TYPE_DOT,
  TYPE_SVG,
  TYPE_HTML,
  TYPE_EDGES,
  TYPE_NOT_GIVEN,
} Type;

static const char *const type_names[] = {"long_txt",  "short_txt", "pb",  "pbtxt", "json",
                                         "adj_nodes", "dot",       "svg", "html",  "edges"};

typedef struct Request {
  Invocation *call;
  Type type;
  const char *module;
  const char *node;
  int64_t width;
} Request;

static Type type_named(Text name) {
  Type type = 0;
  while (type < TYPE_NOT_GIVEN && !text_is(name, type_names[type])) type++;
  return type;
}

// XProf's names for an option work too.
static const char *first_given(const Arguments *arguments, const char *const *names) {
  for (; *names; names++) {
    if (option_given(arguments, *names)) return option_value(arguments, *names);
  }
  return NULL;
}

// From --type, else --format, else the output's suffix. XProf's type "graph" leaves it to those.
static bool choose_type(Request *request, Error *err) {
  const Arguments *arguments = &request->call->arguments;
  const Text type = text_from(option_value(arguments, "type"));
  const Text format = text_from(option_value(arguments, "format"));
  const bool is_graph = text_is(type, "graph");
  const bool is_xprof = text_is(format, "xprof");
  const bool has_type = type.data && !is_graph;
  if (has_type || (format.data && !is_xprof)) {
    request->type = type_named(has_type ? type : format);
    if (request->type == TYPE_NOT_GIVEN && !has_type) request->type = TYPE_EDGES;
    if (request->type != TYPE_NOT_GIVEN) return true;
    error_set(err, ERROR_USAGE, "there is no --type %.*s", TEXT_ARGS(type));
    error_advise(err, "`xprof-sql graph_viewer --help` lists the types.");
    return false;
  }
  Text path = text_from(request->call->out.path);
  if (text_ends_with(path, ".gz")) path.size -= strlen(".gz");
  request->type = type_named(text_after_last(path, "."));
  if (request->type != TYPE_NOT_GIVEN) return true;
  if (is_xprof && !is_graph && request->node) {
    request->type = TYPE_ADJ_NODES;
  } else {
    request->type = is_graph || request->node ? TYPE_DOT : TYPE_LONG_TXT;
  }
  return true;
}

// Programs that fit the options, best first: that which holds the node, then the largest.
static const char candidates_sql[] =
    "SELECT program_id, module || '(' || program_id || ')', count(*) OVER ()"
    " FROM xprof_hlo_modules AS m WHERE run = %Q"
    " AND coalesce(%Q IN (module, program_id, module || '(' || program_id || ')'), 1)"
    " AND (%Q IS NULL OR EXISTS (SELECT 1 FROM xprof_hlo_instructions AS i"
    "   WHERE (i.run, i.program_id, i.op) = (m.run, m.program_id, ltrim(%Q, '%%'))))"
    " ORDER BY proto_bytes DESC LIMIT 1";

// Leaves `module` as the user gave it if none fits, for the query's error to explain.
static bool choose_module(const Request *request, Buffer *module, Error *err) {
  Database *database = &request->call->database;
  sqlite3_stmt *best = database_prepare(database, err, candidates_sql, database->runs.items[0],
                                        request->module, request->node, request->node);
  if (best && sql_step(best, err)) {
    buffer_add(module, sql_text(best, 0));
    const int count = sqlite3_column_int(best, 2);
    if (count > 1) {
      print_note("showing %s, the largest of %d modules; --module picks another",
                 sql_string(best, 1), count);
    }
  } else if (request->module) {
    buffer_add_string(module, request->module);
  }
  return sql_finish(best, err) && (!module->failed || fail_no_memory(err));
}

static sqlite3_stmt *prepare_document(const Request *request, const char *module, Error *err) {
  Database *database = &request->call->database;
  const Arguments *arguments = &request->call->arguments;
  const char *run = database->runs.items[0];
  if (request->type <= TYPE_JSON) {
    return database_prepare(database, err, "SELECT xprof_hlo_text(%Q, %Q, %Q, %d)", run, module,
                            type_names[request->type], option_given(arguments, "show-metadata"));
  }
  if (request->type == TYPE_ADJ_NODES) {
    return database_prepare(database, err,
                            "SELECT json FROM xprof_graph_viewer_json"
                            " WHERE run = %Q AND program_id = %Q AND op = ltrim(%Q, '%%')",
                            run, module, request->node);
  }
  return database_prepare(database, err, "SELECT xprof_hlo_dot(%Q, %Q, %Q, %lld, %d)", run, module,
                          request->node, (long long)request->width,
                          option_given(arguments, "merge-fusion"));
}

static bool print_picture(const Request *request, Text dot, Error *err) {
  Buffer svg = {0};
  const bool ok = graphviz_add_svg(&svg, dot, err);
  if (ok) {
    (request->type == TYPE_HTML ? add_svg_page : add_printable_lines)(&request->call->out.text,
                                                                      buffer_text(&svg));
  }
  buffer_free(&svg);
  return ok;
}

static bool print_document(const Request *request, Text document, Error *err) {
  Buffer *out = &request->call->out.text;
  switch (request->type) {
    case TYPE_PB:
      buffer_add(out, document);
      return true;
    case TYPE_JSON:
    case TYPE_ADJ_NODES:
      add_json_document(out, document);
      buffer_add_char(out, '\n');
      return true;
    case TYPE_SVG:
    case TYPE_HTML:
      return print_picture(request, document, err);
    default:
      add_printable_lines(out, document);
      return true;
  }
}

static bool show(const Request *request, Error *err) {
  Buffer module = {0};
  sqlite3_stmt *row =
      choose_module(request, &module, err) ? prepare_document(request, module.data, err) : NULL;
  buffer_free(&module);
  if (row && sql_step(row, err)) {
    print_document(request, sql_text(row, 0), err);
  } else if (!err->code) {
    error_set(err, ERROR_USAGE, "%s has no instruction called %s",
              request->module ? request->module : "the profile", request->node);
    error_advise(err, "`xprof-sql hlo_instructions PATH` lists them.");
  }
  return sql_finish(row, err);
}

static bool check_request(const Request *request, Error *err) {
  if (request->type == TYPE_ADJ_NODES && !request->node) {
    return fail(err, ERROR_USAGE, "--type adj_nodes needs an instruction: --node NAME");
  }
  if (request->type == TYPE_PB && request->call->out.terminal_width) {
    error_set(err, ERROR_USAGE, "a proto is not text for a terminal");
    error_advise(err, "Write it to a file with -o module.hlo_proto.pb.");
    return false;
  }
  return true;
}

static bool check_is_profile(const Database *database, Error *err) {
  if (!database->is_export) return true;
  error_set(err, ERROR_USAGE, "an export does not hold whole modules");
  error_advise(err, "Give the path of the profile.");
  return false;
}

// The rows of the view, narrowed as for any other.
static bool show_edges(const Request *request, Error *err) {
  Invocation *call = request->call;
  RowStyle style;
  Buffer sql = {0};
  sql_add(&sql,
          "SELECT * FROM xprof_graph_viewer WHERE coalesce(%Q IN (op, operand), 1)"
          " AND coalesce(%Q IN (module, program_id, module || '(' || program_id || ')'), 1)",
          request->node, request->module);
  const bool ok = (!sql.failed || fail_no_memory(err)) &&
                  row_style_read(&style, &call->arguments, &call->out, err) &&
                  print_query(&call->database, sql.data, &style, &call->out, err);
  buffer_free(&sql);
  return ok;
}

static bool run(Invocation *call, Error *err) {
  const Arguments *arguments = &call->arguments;
  Request request = {
      .call = call,
      .module = first_given(arguments,
                            (const char *const[]){"module", "module-name", "program-id", NULL}),
      .node = first_given(arguments, (const char *const[]){"node", "node-name", "op", NULL}),
      .width = 3};
  if (!choose_type(&request, err) || !check_request(&request, err) ||
      !option_count(arguments, "graph-width", &request.width, err) ||
      !open_operands(call, NEWEST_RUN, err)) {
    return false;
  }
  if (request.type == TYPE_EDGES) return show_edges(&request, err);
  return check_is_profile(&call->database, err) && show(&request, err);
}

const Command graph_viewer_command = {
    .name = "graph_viewer",
    .usage = "PATH [--module NAME] [--node NAME]",
    .summary = "print an HLO module, or draw a part of it",
    .description =
        "PATH is a profile or a .hlo_proto.pb file. --type is one of:\n"
        "  long_txt, short_txt  the module as HLO text; the default\n"
        "  pb, pbtxt, json      its HloProto\n"
        "  dot, svg, html       the graph around --node, or of the entry computation,\n"
        "                       coloured by measured time; svg and html need Graphviz\n"
        "  adj_nodes            the operands and consumers of --node, as XProf's JSON\n"
        "  edges                the rows of the view graph_viewer, in any --format\n"
        "Without --type, --format or the suffix of --output decides.",
    .examples =
        "xprof-sql graph_viewer logs/ --module jit_train_step -o step.hlo\n"
        "xprof-sql graph_viewer logs/ --node fusion.12 --graph-width 2 -o fusion.svg\n"
        "xprof-sql graph_viewer 'jit_f(7).hlo_proto.pb' --type short_txt",
    .options = OPTIONS({"type", "NAME", "what to print; see above"},
                       {"module", "NAME", "a module's name, its program id, or 'name(id)'"},
                       {"module-name", "NAME", "the same"}, {"program-id", "ID", "the same"},
                       {"node", "NAME", "the instruction or computation to draw"},
                       {"node-name", "NAME", "the same"}, {"op", "NAME", "the same"},
                       {"graph-width", "N", "draw what is up to N steps from it (3)"},
                       {"merge-fusion", NULL, "draw a fusion as one box"},
                       {"show-metadata", NULL, "print names and source lines in HLO text"},
                       ROW_OPTIONS, HOST_OPTION, OPEN_OPTIONS),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
