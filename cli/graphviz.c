#include "graphviz.h"

#include <errno.h>

#include "formats/escape.h"
#include "os.h"

static bool fail_temporary(Error *err) {
  return fail(err, ERROR_UNREADABLE, "cannot use a temporary file: %s", strerror(errno));
}

static bool lay_out(FILE *input, FILE *output, Error *err) {
  const int status = os_filter((const char *const[]){"dot", "-Tsvg", NULL}, input, output);
  if (status == 0) return true;
  if (status > 0) return fail(err, ERROR_USAGE, "Graphviz's dot failed with status %d", status);
  error_set(err, ERROR_NOT_FOUND, "cannot run Graphviz's dot: %s", strerror(errno));
  error_advise(err, "Install graphviz, or use --format dot.");
  return false;
}

static bool write_all(FILE *file, Text text, Error *err) {
  const bool ok = fwrite(text.data, 1, text.size, file) == text.size && fflush(file) == 0 &&
                  fseek(file, 0, SEEK_SET) == 0;
  return ok || fail_temporary(err);
}

static bool read_all(FILE *file, Buffer *out, Error *err) {
  if (fseek(file, 0, SEEK_SET) != 0) return fail_temporary(err);
  char block[16384];
  while (!feof(file)) {
    buffer_add(out, (Text){block, fread(block, 1, sizeof block, file)});
    if (ferror(file)) return fail_temporary(err);
  }
  return !out->failed || fail_no_memory(err);
}

bool graphviz_add_svg(Buffer *svg, Text dot, Error *err) {
  FILE *input = tmpfile();
  FILE *output = tmpfile();
  const bool ok = ((input && output) || fail_temporary(err)) && write_all(input, dot, err) &&
                  lay_out(input, output, err) && read_all(output, svg, err);
  if (input) (void)fclose(input);
  if (output) (void)fclose(output);
  return ok;
}

void add_svg_page(Buffer *out, Text svg) {
  buffer_add_string(out,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'\">\n"
                    "<title>xprof-sql</title>\n");
  add_printable_lines(out, text_skip(svg, text_find(svg, "<svg")));
  buffer_add_string(out, "\n</html>\n");
}
