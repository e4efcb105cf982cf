// Every text that gets parsed: the input is the name of an event and the value of each such stat,
// on a TPU, a GPU and a host.
#include "base/number.h"
#include "driver.h"

static const char *const text_stats[] = {
    "tf_op",     "kernel_details", "memcpy_details",  "hlo_category",      "equation",
    "source",    "name",           "source_stack",    "hlo_module",        "shape",
    "step_name", "hlo_op",         "gpu_device_name", "shape_with_layout", "allocator_name",
};
static const char *const number_stats[] = {"program_id", "symbol_id", "correlation_id", "_r"};

static void put_entry(Buffer *plane, uint32_t tag, uint64_t id, Buffer *metadata) {
  Buffer entry = {0};
  put_number(&entry, ENTRY_KEY, id);
  move_message(&entry, ENTRY_VALUE, metadata);
  move_message(plane, tag, &entry);
}

// Stats are numbered from 1: the texts, then the numbers.
static void put_stats(Buffer *out, uint32_t tag, Text text, size_t text_count) {
  for (size_t i = 0; i < COUNT_OF(text_stats) + COUNT_OF(number_stats); i++) {
    if (i >= text_count && i < COUNT_OF(text_stats)) continue;
    Buffer stat = {0};
    put_number(&stat, STAT_METADATA_ID, i + 1);
    if (i < text_count)
      put_bytes(&stat, STAT_STR_VALUE, text);
    else
      put_number(&stat, STAT_INT64_VALUE, 1);
    move_message(out, tag, &stat);
  }
}

static void put_plane(Buffer *space, const char *name, const char *line_name, Text text) {
  Buffer line = {0};
  put_bytes(&line, LINE_NAME, text_from(line_name));
  // With and without `hlo_op`, which changes how the others are read.
  for (size_t text_count = 8; text_count <= COUNT_OF(text_stats); text_count += 7) {
    Buffer event = {0};
    put_number(&event, EVENT_METADATA_ID, 1);
    put_number(&event, EVENT_OFFSET_PS, text_count * 1000);
    put_number(&event, EVENT_DURATION_PS, 2000);
    put_stats(&event, EVENT_STAT, text, text_count);
    move_message(&line, LINE_EVENT, &event);
  }
  Buffer plane = {0};
  put_bytes(&plane, PLANE_NAME, text_from(name));
  move_message(&plane, PLANE_LINE, &line);
  put_stats(&plane, PLANE_STAT, text, COUNT_OF(text_stats));

  Buffer type = {0};
  put_bytes(&type, METADATA_NAME, text);
  put_bytes(&type, METADATA_DISPLAY_NAME, text_head(text, 24));
  put_stats(&type, METADATA_STAT, text, COUNT_OF(text_stats));
  put_entry(&plane, PLANE_EVENT_METADATA, 1, &type);
  for (size_t i = 0; i < COUNT_OF(text_stats) + COUNT_OF(number_stats); i++) {
    const bool is_text = i < COUNT_OF(text_stats);
    Buffer metadata = {0};
    put_bytes(&metadata, METADATA_NAME,
              text_from(is_text ? text_stats[i] : number_stats[i - COUNT_OF(text_stats)]));
    put_entry(&plane, PLANE_STAT_METADATA, i + 1, &metadata);
  }
  move_message(space, WIRE_TAG(1, WIRE_BYTES), &plane);
}

void fuzz_one(Text input) {
  static const char *const devices[][2] = {
      {"/device:TPU:0", "XLA Ops"}, {"/device:GPU:0", "Stream #1"}, {NULL, NULL}};
  for (size_t i = 0; i < COUNT_OF(devices); i++) {
    Buffer space = {0};
    if (devices[i][0]) put_plane(&space, devices[i][0], devices[i][1], input);
    put_plane(&space, "/host:CPU", "main", input);
    fuzz_profile(buffer_text(&space),
                 SELECT_ALL_OF("table", "name GLOB 'xprof_fact_*' OR name = 'xprof_timeline'"));
    buffer_free(&space);
  }
}
