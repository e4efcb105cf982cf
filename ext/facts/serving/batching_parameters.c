#include "facts/serving/batching_parameters.h"

#include "base/number.h"
#include "xspace/event_index.h"
#include "xspace/fact.h"

static const char prefix[] = "/tensorflow/serving/batching/";

// The model in "max_batch_size{model_name=resnet, op_name=b}", or NO_TEXT.
static Text model_of(Text metric) {
  const size_t open = text_find_char(metric, '{');
  const size_t close = text_find_last_char(metric, '}');
  if (close == NOT_FOUND || close <= open) return NO_TEXT;
  for (Text rest = text_skip(text_head(metric, close), open + 1), label;
       text_split(&rest, ',', &label);) {
    if (text_starts_with(label, " ")) label = text_skip(label, 1);
    if (text_starts_with(label, "model_name=")) return text_skip(label, strlen("model_name="));
  }
  return NO_TEXT;
}

static int64_t *number_named(BatchingParameters *parameters, Text metric) {
  if (text_starts_with(metric, "num_batch_threads")) return &parameters->threads;
  if (text_starts_with(metric, "batch_timeout_micros")) return &parameters->timeout_us;
  if (text_starts_with(metric, "max_batch_size")) return &parameters->max_batch_size;
  if (text_starts_with(metric, "max_enqueued_batches")) return &parameters->max_enqueued_batches;
  return NULL;
}

static bool take_metric(Batching *batching, Interner *models, Text metric, const Stat *value) {
  BatchingParameters fresh = {model_of(metric), NO_INT, NO_INT, NO_INT, NO_INT, NO_TEXT};
  const bool is_list = text_starts_with(metric, "allowed_batch_sizes");
  if (!fresh.model.data || (!is_list && !number_named(&fresh, metric))) return true;
  const uint32_t index = interner_borrow(models, fresh.model);
  if (index == NO_INDEX) return false;
  if (index == batching->models.count && !array_push(&batching->models, fresh)) return false;

  BatchingParameters *parameters = &batching->models.items[index];
  int64_t *number = number_named(parameters, metric);
  if (number) {
    *number = stat_signed(value);
    return true;
  }
  parameters->allowed_batch_sizes = stat_text(value);
  return arena_keep(&batching->arena, &parameters->allowed_batch_sizes);
}

static bool read_snapshot(Batching *batching, Scan *scan, Error *err) {
  const Plane *plane = scan->line->plane;
  Interner models = {0};
  StatList stats = scan->event.stats;
  bool ok = true;
  uint32_t name = 0;
  for (Stat value; ok && stat_next(plane, &stats, &name, &value);) {
    const Text metric = plane->stat_names[name];
    ok = !text_starts_with(metric, prefix) ||
         take_metric(batching, &models, text_skip(metric, strlen(prefix)), &value) ||
         fail_no_memory(err);
  }
  interner_free(&models);
  return ok && scan_stats_ended(scan, stats);
}

// There is a snapshot at each end of the capture. The first may be older than the parameters.
static bool build(Profile *profile, void *fact, Error *err) {
  Plane *plane = profile_plane(profile, "/host:tfstreamz");
  if (plane && !plane_load(plane, err)) return false;
  if (!plane || plane->line_count == 0 || plane->lines[0].event_count != 2) return true;
  Scan scan = {0};
  scan_line(&scan, &plane->lines[0], NULL, err);
  const bool ok = scan_event_at(&scan, 1) && read_snapshot(fact, &scan, err);
  return scan_finish(&scan) && ok;
}

static void destroy(void *fact) {
  Batching *batching = fact;
  array_free(&batching->models);
  arena_free(&batching->arena);
}

const Batching *batching_of(Profile *profile, Error *err) {
  static const FactKind kind = {sizeof(Batching), build, destroy};
  return fact_get(profile, &kind, err);
}
