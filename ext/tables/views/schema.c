// The reference manual as a table, from the doc strings in C and the comments in sql/.
#include "tables/adapter/table.h"
#include "tables/views/catalog.h"

typedef struct Entry {
  Text name;
  const char *kind;
  Text alias;
  Text signature;
  const char *source;
  Text description;
  Text column;
  int64_t position;
  const char *type;
  Text column_description;
} Entry;

typedef struct Schema {
  Entry entry;
  ARRAY(Entry) entries;
  size_t next;
  Arena texts;
  Buffer scratch;
} Schema;

// Moves the scratch buffer's text into the arena. An empty one gives NO_TEXT.
static bool keep_scratch(Schema *schema, Text *text) {
  *text = schema->scratch.size ? buffer_text(&schema->scratch) : NO_TEXT;
  const bool ok = !schema->scratch.failed && arena_keep(&schema->texts, text);
  buffer_clear(&schema->scratch);
  return ok;
}

static bool keep_comment(Schema *schema, Text comment, Text *text) {
  comment_to_text(&schema->scratch, comment);
  return keep_scratch(schema, text);
}

static bool keep_signature(Schema *schema, const Table *table, Text *signature) {
  Buffer *out = &schema->scratch;
  for (size_t i = 0; i < table->column_count; i++) {
    if (table->columns[i].storage != STORED_ARGUMENT) continue;
    if (out->size)
      buffer_printf(out, ", %s", table->columns[i].name);
    else
      buffer_printf(out, "%s(%s", table->name, table->columns[i].name);
  }
  if (out->size) buffer_add_char(out, ')');
  return keep_scratch(schema, signature);
}

static bool add_function(Schema *schema, const Function *function) {
  return array_push(&schema->entries, (Entry){.name = text_from(function->name),
                                              .kind = "function",
                                              .signature = text_from(function->signature),
                                              .description = text_from(function->doc),
                                              .position = NO_INT});
}

static bool add_table(Schema *schema, const Table *table) {
  Entry entry = {
      .name = text_from(table->name), .kind = "table", .description = text_from(table->doc)};
  if (!keep_signature(schema, table, &entry.signature)) return false;
  for (size_t i = 0; i < table->column_count; i++) {
    const Column *column = &table->columns[i];
    if (column->storage == STORED_ARGUMENT) continue;
    const char *type = column_type_name(column);
    entry.column = text_from(column->name);
    entry.position++;
    entry.type = *type ? type : NULL;
    entry.column_description = text_from(column->doc);
    if (!array_push(&schema->entries, entry)) return false;
  }
  return true;
}

static bool add_view(Schema *schema, const View *view) {
  Entry entry = {.name = view->name, .kind = "view", .alias = view->alias, .source = view->path};
  if (!keep_comment(schema, view->comment, &entry.description)) return false;
  ViewColumn column;
  for (Text rest = view->rest; view_next_column(&rest, &column);) {
    entry.column = column.name;
    entry.position++;
    if (!keep_comment(schema, column.comment, &entry.column_description) ||
        !array_push(&schema->entries, entry))
      return false;
  }
  return true;
}

static bool add_everything(Schema *schema, Error *err) {
  Views views = {0};
  bool ok = views_list(&views, err);
  for (size_t i = 0; ok && all_functions[i]; i++) ok = add_function(schema, all_functions[i]);
  for (size_t i = 0; ok && all_tables[i]; i++) ok = add_table(schema, all_tables[i]);
  for (size_t i = 0; ok && i < views.count; i++)
    ok = !views.items[i].alias.data || add_view(schema, &views.items[i]);
  array_free(&views);
  if (!ok) schema->entries.count = 0;
  return ok || fail_no_memory(err);
}

static bool start(void *state, Host *host, const Filter *filter, Error *err) {
  (void)host;
  (void)filter;
  Schema *schema = state;
  schema->next = 0;
  return schema->entries.count || add_everything(schema, err);
}

static bool next(void *state, Error *err) {
  (void)err;
  Schema *schema = state;
  if (schema->next == schema->entries.count) return false;
  schema->entry = schema->entries.items[schema->next++];
  return true;
}

static void finish(void *state) {
  Schema *schema = state;
  array_free(&schema->entries);
  arena_free(&schema->texts);
  buffer_free(&schema->scratch);
}

#define ENTRY_COLUMN(member, doc) COLUMN_AS(#member, Schema, entry.member, doc)

static const Column columns[] = {
    ENTRY_COLUMN(name, "The full name of the table, view or function."),
    ENTRY_COLUMN(kind, "'table', 'view' or 'function'."),
    ENTRY_COLUMN(alias, "A view's short name; else NULL."),
    ENTRY_COLUMN(signature, "How to call a function, or a table that takes arguments; else NULL."),
    ENTRY_COLUMN(source, "The file that defines a view; else NULL."),
    ENTRY_COLUMN(description, "What it holds or does."),
    ENTRY_COLUMN(column, "The column's name. NULL for a function."),
    ENTRY_COLUMN(position, "The column's place, from 1. NULL for a function."),
    ENTRY_COLUMN(type, "The column's type. NULL in a view, and where it varies."),
    ENTRY_COLUMN(column_description, "What the column holds."),
};

const Table schema_table = {
    .name = "xprof_schema",
    .doc =
        "One row per column of every table and public view, and one per function: the reference "
        "manual. It needs no open run.",
    COLUMNS(columns),
    .stream = {.state_size = sizeof(Schema), .start = start, .next = next, .finish = finish},
    .scope = ONCE,
};
