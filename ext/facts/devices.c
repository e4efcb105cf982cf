#include "facts/devices.h"

#include <inttypes.h>

#include "base/number.h"
#include "xspace/fact.h"

static double real_stat(const Plane *plane, const char *name) {
  const Stat stat = plane_stat(plane, name);
  return stat_real(&stat);
}

static int64_t integer_stat(const Plane *plane, const char *name) {
  const Stat stat = plane_stat(plane, name);
  return stat_integer(&stat);
}

static Text text_stat(const Plane *plane, const char *name) {
  const Stat stat = plane_stat(plane, name);
  return stat_text(&stat);
}

static const char *const bandwidth_stats[BANDWIDTH_COUNT] = {
    "peak_hbm_bw_gigabytes_per_second",     "peak_sram_rd_bw_gigabytes_per_second",
    "peak_sram_wr_bw_gigabytes_per_second", "peak_cmem_rd_bw_gigabytes_per_second",
    "peak_cmem_wr_bw_gigabytes_per_second", "peak_vmem_rd_bw_gigabytes_per_second",
    "peak_vmem_wr_bw_gigabytes_per_second",
};

static void describe_tpu(Hardware *hardware, const Plane *plane) {
  hardware->platform = "TPU";
  buffer_add_utf8(&hardware->type_text, text_stat(plane, "device_type_string"));
  hardware->peak_gflops = 1000 * real_stat(plane, "peak_teraflops_per_second");
  for (size_t i = 0; i < BANDWIDTH_COUNT; i++) {
    hardware->peak_gbps[i] = real_stat(plane, bandwidth_stats[i]);
  }
  hardware->has_megacore = integer_stat(plane, "has_megacore") != 0;
  hardware->has_merged_vmem = integer_stat(plane, "has_merged_vmem") != 0;
}

// What one multiprocessor does in one cycle.
typedef struct Throughput {
  double flops;  // Dense 16-bit.
  double shared_memory_bytes;
} Throughput;

static const char *nvidia_family(int64_t major, int64_t minor) {
  static const char *const by_major[] = {
      [2] = "Fermi",  [3] = "Kepler", [5] = "Maxwell",    [6] = "Pascal",     [7] = "Volta",
      [8] = "Ampere", [9] = "Hopper", [10] = "Blackwell", [11] = "Blackwell", [12] = "Blackwell",
  };
  if (major == 7 && minor >= 5) return "Turing";
  if (major == 8 && minor >= 9) return "Ada Lovelace";
  if (major == 10 && minor >= 7) return "Rubin";
  return (uint64_t)major < COUNT_OF(by_major) ? by_major[major] : NULL;
}

static Throughput describe_nvidia(Hardware *hardware) {
  static const struct {
    int major, minor;
    double flops;
  } from[] = {{2, 0, 64},   {3, 0, 384},  {5, 0, 256},  {7, 0, 1024},
              {8, 0, 2048}, {8, 6, 1024}, {9, 0, 4096}, {10, 0, 8192}};
  static const struct {
    int major, minor;
    double of_8_bit, of_4_bit;
  } speedups[] = {{2, 0, 1, 1},   {3, 0, 1, 1}, {5, 0, 1, 1}, {6, 0, 2, 1},  {6, 1, 4, 1},
                  {7, 0, 0.5, 1}, {8, 0, 2, 1}, {9, 0, 2, 1}, {10, 3, 2, 6}, {10, 7, 4, 8}};
  const int64_t major = hardware->compute_major;
  const int64_t minor = hardware->compute_minor;

  const char *family = nvidia_family(major, minor);
  buffer_add_string(&hardware->type_text, "Nvidia GPU");
  if (family) buffer_printf(&hardware->type_text, " (%s)", family);
  for (size_t i = 0; i < COUNT_OF(speedups); i++) {
    if (speedups[i].major != major || speedups[i].minor != minor) continue;
    hardware->speedup_8_bit = speedups[i].of_8_bit;
    hardware->speedup_4_bit = speedups[i].of_4_bit;
  }
  Throughput throughput = {from[0].flops, major <= 2 ? 64 : 256};
  for (size_t i = 0; i < COUNT_OF(from); i++) {
    if (major > from[i].major || (major == from[i].major && minor >= from[i].minor)) {
      throughput.flops = from[i].flops;
    }
  }
  return throughput;
}

static Text amd_architecture(const Hardware *hardware) {
  const Text model = hardware->model;
  bool is_named = model.size >= 6 && text_starts_with(model, "gfx");
  for (size_t i = 3; is_named && i < model.size; i++) {
    is_named = text_find_char(TEXT_OF("0123456789abcdefABCDEF"), model.data[i]) != NOT_FOUND;
  }
  if (is_named) return model;
  if (hardware->compute_major != 9) return NO_TEXT;
  if (hardware->compute_minor == 4) return TEXT_OF("gfx942");
  return hardware->compute_minor == 5 ? TEXT_OF("gfx950") : NO_TEXT;
}

static Throughput describe_amd(Hardware *hardware) {
  static const struct {
    const char *name;
    Throughput throughput;
    double of_8_bit, of_4_bit;
  } known[] = {{"gfx908", {1024, 128}, 1, 1},
               {"gfx90a", {1024, 128}, 1, 1},
               {"gfx942", {2048, 128}, 2, 1},
               {"gfx950", {4096, 256}, 2, 4}};
  const Text architecture = amd_architecture(hardware);
  const int64_t major = hardware->compute_major;
  buffer_add(&hardware->architecture_text, architecture);
  buffer_add_string(&hardware->type_text, "AMD GPU");
  if (architecture.data) {
    buffer_printf(&hardware->type_text, " - %.*s", TEXT_ARGS(architecture));
  } else if (major >= 9 && major <= 11) {
    buffer_printf(&hardware->type_text, " - gfx-%" PRId64 "XX series", major);
  }
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    if (!text_is(architecture, known[i].name)) continue;
    hardware->speedup_8_bit = known[i].of_8_bit;
    hardware->speedup_4_bit = known[i].of_4_bit;
    return known[i].throughput;
  }
  return (Throughput){0};
}

static void describe_gpu(Hardware *hardware, const Plane *plane) {
  hardware->platform = "GPU";
  hardware->vendor_name = text_stat(plane, "device_vendor");
  hardware->model = text_stat(plane, "gpu_device_name");
  hardware->compute_major = integer_stat(plane, "compute_cap_major");
  hardware->compute_minor = integer_stat(plane, "compute_cap_minor");
  hardware->multiprocessors = integer_stat(plane, "core_count");
  hardware->clock_ghz = (double)integer_stat(plane, "clock_rate") / 1e6;
  hardware->memory_bytes = integer_stat(plane, "memory_size");

  Throughput throughput = {0};
  if (text_is(hardware->vendor_name, "Nvidia")) {
    hardware->vendor = VENDOR_NVIDIA;
    throughput = describe_nvidia(hardware);
  } else if (text_is(hardware->vendor_name, "AMD")) {
    hardware->vendor = VENDOR_AMD;
    throughput = describe_amd(hardware);
  } else {
    buffer_add_string(&hardware->type_text, "GPU");
  }
  // Profiles from before the vendor stat are all NVIDIA's.
  if (hardware->vendor != VENDOR_AMD && hardware->compute_major > 0) {
    buffer_printf(&hardware->architecture_text, "sm_%" PRId64 "%" PRId64, hardware->compute_major,
                  hardware->compute_minor);
  }

  const double cycles = (double)hardware->multiprocessors * hardware->clock_ghz;
  const double stated_tflops = real_stat(plane, "peak_teraflops_per_second");
  hardware->peak_gflops = stated_tflops > 0 ? 1000 * stated_tflops : cycles * throughput.flops;
  hardware->peak_gbps[BANDWIDTH_HBM] = (double)integer_stat(plane, "memory_bandwidth") / 1e9;
  for (size_t i = BANDWIDTH_SRAM_READ; i <= BANDWIDTH_SRAM_WRITE; i++) {
    const double stated = real_stat(plane, bandwidth_stats[i]);
    hardware->peak_gbps[i] = stated > 0 ? stated : cycles * throughput.shared_memory_bytes;
  }
}

static bool build(Profile *profile, void *fact, Error *err) {
  Hardware *hardware = fact;
  *hardware = (Hardware){.kind = PLANE_HOST,
                         .platform = "CPU",
                         .compute_major = NO_INT,
                         .compute_minor = NO_INT,
                         .multiprocessors = NO_INT,
                         .clock_ghz = NO_REAL,
                         .memory_bytes = NO_INT,
                         .speedup_8_bit = 2,
                         .speedup_4_bit = 4};
  if (profile_has_plane(profile, PLANE_GPU)) hardware->kind = PLANE_GPU;
  if (profile_has_plane(profile, PLANE_TPU)) hardware->kind = PLANE_TPU;
  if (hardware->kind == PLANE_HOST) buffer_add_string(&hardware->type_text, "CPU");

  for (size_t i = 0; hardware->kind != PLANE_HOST && i < profile->plane_count; i++) {
    Plane *plane = &profile->planes[i];
    if (plane->kind != hardware->kind || hardware->device_count++ > 0) continue;
    if (!plane_load_names(plane, err)) return false;
    (plane->kind == PLANE_TPU ? describe_tpu : describe_gpu)(hardware, plane);
  }
  hardware->device_type = buffer_text(&hardware->type_text);
  if (hardware->architecture_text.size) {
    hardware->architecture = buffer_text(&hardware->architecture_text);
  }
  return (!hardware->type_text.failed && !hardware->architecture_text.failed) ||
         fail_no_memory(err);
}

static void destroy(void *fact) {
  Hardware *hardware = fact;
  buffer_free(&hardware->type_text);
  buffer_free(&hardware->architecture_text);
}

const Hardware *hardware_of(Profile *profile, Error *err) {
  static const FactKind hardware_fact = {sizeof(Hardware), build, destroy};
  return fact_get(profile, &hardware_fact, err);
}
