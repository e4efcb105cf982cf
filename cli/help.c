#include "help.h"

#include "formats/width.h"
#include "python.h"

enum { PAGE_WIDTH = 80, TERM_INDENT = 2, TEXT_INDENT = 26 };

static size_t column_of(const Buffer *out) { return text_after_last(buffer_text(out), "\n").size; }

// Flows words on from where the line stands, starting further lines at `indent`.
static void add_words(Buffer *out, Text text, size_t indent) {
  for (Text lines = text, line; text_split(&lines, '\n', &line);) {
    for (Text word; text_split(&line, ' ', &word);) {
      if (!word.size) continue;
      if (column_of(out) > indent && column_of(out) + 1 + word.size > PAGE_WIDTH)
        buffer_add_char(out, '\n');
      const size_t column = column_of(out);
      add_spaces(out, column < indent ? indent - column : column > indent);
      buffer_add(out, word);
    }
  }
}

// Ends a line that holds a term with the term's meaning.
static void add_meaning(Buffer *out, Text meaning) {
  if (column_of(out) + TERM_INDENT > TEXT_INDENT) buffer_add_char(out, '\n');
  add_words(out, meaning, TEXT_INDENT);
  buffer_add_char(out, '\n');
}

static void add_options(Buffer *out, const Command *command) {
  if (!command->options) return;
  buffer_add_string(out, "\nOptions:\n");
  for (const Option *option = command->options; option->name; option++) {
    add_spaces(out, TERM_INDENT);
    if (option->letter) buffer_printf(out, "-%c, ", option->letter);
    buffer_printf(out, "--%s", option->name);
    if (option->value) buffer_printf(out, " %s", option->value);
    add_meaning(out, text_from(option->doc));
  }
  if (!command->takes_column_options) return;
  buffer_add_string(out, "  --COLUMN VALUE");
  add_meaning(out, TEXT_OF("keep the rows with that value; may be repeated"));
}

static void add_commands(Buffer *out, const Command *const *commands) {
  for (; *commands; commands++) {
    buffer_printf(out, "  %s", (*commands)->name);
    add_meaning(out, text_from((*commands)->summary));
  }
}

// Those that have a file to their name; the rest are their parts.
static void add_main_views(Buffer *out, const Views *views, const char *folder) {
  for (size_t i = 0; i < views->count; i++) {
    const View *view = &views->items[i];
    const Text path = text_from(view->path);
    const Text file = text_after_last(path, "/");
    const Text stem = text_head(file, text_find_char(file, '.'));
    if (text_starts_with(path, folder) && text_equal(stem, view->alias) &&
        !text_ends_with(stem, "_json"))
      add_words(out, stem, TERM_INDENT);
  }
  buffer_add_char(out, '\n');
}

void add_program_help(Buffer *out) {
  buffer_add_string(out,
                    "Answers questions about XProf profiles (*.xplane.pb), with SQL or without.\n"
                    "\n"
                    "Usage: xprof-sql PATH                  one screen about a run\n"
                    "       xprof-sql VIEW PATH...          the rows of a view\n"
                    "       xprof-sql COMMAND ...\n"
                    "\n"
                    "A PATH is a profile, a run's folder, a folder of runs (its newest run), a\n"
                    "pattern, an export, EXPORT#RUN, or - for standard input.\n"
                    "\n"
                    "Commands:\n");
  add_commands(out, all_commands);
  buffer_add_string(out, "\nWith the Python package:\n");
  add_commands(out, python_commands);

  Views views = {0};
  Error err;
  out->failed |= !views_list(&views, &err);
  buffer_add_string(out, "\nViews that say what XProf says:\n");
  add_main_views(out, &views, "sql/tools/");
  buffer_add_string(out, "\nViews that go further:\n");
  add_main_views(out, &views, "sql/analysis/");
  array_free(&views);

  buffer_add_string(
      out,
      "\n"
      "Examples:\n"
      "  xprof-sql logs/\n"
      "  xprof-sql hlo_stats logs/ --limit 10\n"
      "  xprof-sql op_stats logs/ --phase backward --format csv\n"
      "  xprof-sql query logs/ \"SELECT category, sum(self_us) FROM op_stats GROUP BY 1\"\n"
      "  xprof-sql trace logs/ -o trace.json.gz\n"
      "  xprof-sql diff before/ after/ --fail-above 5\n"
      "\n"
      "`xprof-sql NAME --help` explains a command or a view.\n"
      "Exit status: 0 done, 1 a check failed, 2 bad usage or unreadable input.\n");
}

void add_command_help(Buffer *out, const Command *command) {
  buffer_printf(out, "Usage: xprof-sql %s %s\n\n", command->name, command->usage);
  const Text description =
      text_from(command->description ? command->description : command->summary);
  buffer_add(out, description);
  if (!text_ends_with(description, "\n")) buffer_add_char(out, '\n');
  add_options(out, command);
  if (!command->examples) return;
  buffer_add_string(out, "\nExamples:\n");
  for (Text rest = text_from(command->examples), line; text_split(&rest, '\n', &line);)
    if (line.size) buffer_printf(out, "  %.*s\n", TEXT_ARGS(line));
}

void add_relation_help(Buffer *out, const Relation *relation, const Command *command) {
  const Text name = relation_short_name(relation);
  buffer_printf(out, "Usage: xprof-sql %.*s PATH...\n\n", TEXT_ARGS(name));
  if (relation->table)
    add_words(out, text_from(relation->table->doc), 0);
  else
    comment_to_text(out, relation->view.comment);

  buffer_add_string(out, "\n\nColumns:\n");
  Buffer comment = {0};
  for (ColumnWalk column = {0}; relation_next_column(relation, &column);) {
    buffer_clear(&comment);
    if (!relation->table) comment_to_text(&comment, column.doc);
    buffer_printf(out, "  %.*s", TEXT_ARGS(column.name));
    add_meaning(out, relation->table ? column.doc : buffer_text(&comment));
    out->failed |= comment.failed;
  }
  buffer_free(&comment);
  add_options(out, command);
}
