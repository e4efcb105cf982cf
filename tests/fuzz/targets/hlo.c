// An HloProto: its tables, costs, texts and pictures.
#include "driver.h"

void fuzz_one(Text input) {
  Buffer name = {0};
  put_bytes(&name, METADATA_NAME, TEXT_OF("Hlo Proto"));
  Buffer name_entry = {0};
  move_message(&name_entry, ENTRY_VALUE, &name);

  Buffer stat = {0};
  put_bytes(&stat, STAT_BYTES_VALUE, input);
  Buffer program = {0};
  put_bytes(&program, METADATA_NAME, TEXT_OF("module(1)"));
  move_message(&program, METADATA_STAT, &stat);
  Buffer program_entry = {0};
  move_message(&program_entry, ENTRY_VALUE, &program);

  Buffer plane = {0};
  put_bytes(&plane, PLANE_NAME, TEXT_OF("/host:metadata"));
  move_message(&plane, PLANE_EVENT_METADATA, &program_entry);
  move_message(&plane, PLANE_STAT_METADATA, &name_entry);
  Buffer space = {0};
  move_message(&space, WIRE_TAG(1, WIRE_BYTES), &plane);

  fuzz_profile(buffer_text(&space), SELECT_ALL_OF("table", "name GLOB 'xprof_hlo_*'") " UNION ALL VALUES"
               " ('SELECT * FROM xprof_memory_viewer_json'),"
               " ('SELECT xprof_hlo_text(''fuzz'', ''1'', ''long_txt'', 1)'),"
               " ('SELECT xprof_hlo_text(''fuzz'', ''1'', ''short_txt'')'),"
               " ('SELECT xprof_hlo_text(''fuzz'', ''1'', ''pbtxt'')'),"
               " ('SELECT xprof_hlo_text(''fuzz'', ''1'', ''json'')'),"
               " ('SELECT xprof_hlo_dot(''fuzz'', ''1'')')");
  buffer_free(&space);
}
