#include "xspace/stat.h"

#include "xspace/fields.h"
#include "xspace/plane.h"

bool stat_decode(const Plane *plane, Wire *message, uint32_t *name, Stat *stat) {
  uint64_t name_id = 0;
  *stat = (Stat){.kind = STAT_EMPTY};
  for (WireField field; wire_next(message, &field);) {
    switch (field.tag) {
      case STAT_METADATA_ID:
        name_id = field.value;
        break;
      case STAT_DOUBLE_VALUE:
        *stat = (Stat){.kind = STAT_REAL};
        memcpy(&stat->real, &field.value, sizeof stat->real);
        break;
      case STAT_UINT64_VALUE:
        *stat = (Stat){.kind = STAT_UINT, .integer = (int64_t)field.value};
        break;
      case STAT_INT64_VALUE:
        *stat = (Stat){.kind = STAT_INT, .integer = (int64_t)field.value};
        break;
      case STAT_STR_VALUE:
        *stat = (Stat){.kind = STAT_TEXT, .text = field.bytes};
        break;
      case STAT_BYTES_VALUE:
        *stat = (Stat){.kind = STAT_BYTES, .text = field.bytes};
        break;
      case STAT_REF_VALUE:
        *stat = plane_reference(plane, field.value);
        break;
      default:
        break;
    }
  }
  *name = id_map_get(&plane->stat_ids, name_id);
  return wire_at_end(message);
}

bool stat_next(const Plane *plane, StatList *list, uint32_t *name, Stat *stat) {
  for (WireField field; wire_next(&list->wire, &field);) {
    if (field.tag != list->tag) continue;
    Wire message = wire_over(field.bytes);
    if (stat_decode(plane, &message, name, stat)) return true;
    list->wire = message;  // Ends the list on the malformed field.
    break;
  }
  return false;
}

Stat stat_find(const Plane *plane, StatList list, const char *name) {
  const uint32_t wanted = plane_stat_name(plane, text_from(name));
  Stat found = {0};
  Stat stat;
  for (uint32_t index; wanted != NO_INDEX && stat_next(plane, &list, &index, &stat);) {
    if (index == wanted) found = stat;
  }
  return found;
}

bool stat_picker_init(StatPicker *picker, const Plane *plane, const char *const *names,
                      size_t count, Error *err) {
  *picker = (StatPicker){.plane = plane, .count = count};
  if (count > MAX_PICKED_STATS) return fail(err, ERROR_USAGE, "too many stats to pick");
  picker->slots = alloc_zeroed(plane->stat_name_count, sizeof *picker->slots);
  if (!picker->slots) return fail_no_memory(err);
  for (size_t i = 0; i < count; i++) {
    const uint32_t name = plane_stat_name(plane, text_from(names[i]));
    if (name == NO_INDEX) continue;
    picker->slots[name] = (uint8_t)(i + 1);
    picker->known |= 1U << i;
  }
  for (size_t id = 0; id < sizeof picker->by_id; id++) {
    picker->by_id[id] = picker->slots[id_map_get(&plane->stat_ids, id)];
  }
  return true;
}

void stat_picker_free(StatPicker *picker) {
  free(picker->slots);
  picker->slots = NULL;
}

// Whether the stat starts with an id that the picker does not want.
static bool is_unwanted(const StatPicker *picker, Text stat) {
  const uint8_t *bytes = (const uint8_t *)stat.data;
  return stat.size >= 2 && bytes[0] == STAT_METADATA_ID && bytes[1] < sizeof picker->by_id &&
         !picker->by_id[bytes[1]];
}

void stat_pick(const StatPicker *picker, StatList list, Stat *out) {
  for (size_t i = 0; i < picker->count; i++) out[i] = (Stat){0};
  for (WireField field; picker->known && wire_next(&list.wire, &field);) {
    if (field.tag != list.tag || is_unwanted(picker, field.bytes)) continue;
    Wire message = wire_over(field.bytes);
    uint32_t name = 0;
    Stat stat;
    if (!stat_decode(picker->plane, &message, &name, &stat)) return;
    if (picker->slots[name]) out[picker->slots[name] - 1] = stat;
  }
}
