#include "support/xplane_lookup.h"

const Xplane__EventMetadata *xplane_event_type(const Xplane__Plane *plane, int64_t id) {
  static const Xplane__EventMetadata empty = XPLANE__EVENT_METADATA__INIT;
  for (size_t i = plane->n_event_metadata; i-- > 0;) {
    const Xplane__Plane__EventMetadataEntry *entry = plane->event_metadata[i];
    if (entry->key == id) return entry->value ? entry->value : &empty;
  }
  return &empty;
}

const char *xplane_stat_name(const Xplane__Plane *plane, int64_t id) {
  for (size_t i = plane->n_stat_metadata; i-- > 0;) {
    const Xplane__Plane__StatMetadataEntry *entry = plane->stat_metadata[i];
    if (entry->key == id) return entry->value ? entry->value->name : "";
  }
  return "";
}

const char *xplane_stat_string(const Xplane__Plane *plane, const Xplane__Stat *stat) {
  if (stat->value_case == XPLANE__STAT__VALUE_REF_VALUE)
    return xplane_stat_name(plane, (int64_t)stat->ref_value);
  return stat->value_case == XPLANE__STAT__VALUE_STR_VALUE ? stat->str_value : NULL;
}
