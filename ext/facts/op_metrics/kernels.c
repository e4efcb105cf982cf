#include "facts/op_metrics/kernels.h"

#include "base/number.h"
#include "facts/devices.h"
#include "facts/framework_op.h"
#include "facts/op_metrics/gpu_events.h"
#include "hlo/describe.h"
#include "xspace/fact.h"

static bool parse_count(Text text, int64_t *out) {
  uint64_t value = 0;
  if (!text_to_uint(text, &value) || value > UINT32_MAX) return false;
  *out = (int64_t)value;
  return true;
}

static void parse_dimensions(Text text, int64_t out[3]) {
  int64_t sizes[3];
  size_t count = 0;
  for (Text piece; text_split(&text, ',', &piece); count++) {
    if (count == 3 || !parse_count(piece, &sizes[count])) return;
  }
  if (count == 3) memcpy(out, sizes, sizeof sizes);
}

static void parse_setting(Text setting, Launch *launch, double *occupancy_percent) {
  const size_t colon = text_find_char(setting, ':');
  if (colon == NOT_FOUND) return;
  const Text key = text_head(setting, colon);
  const Text value = text_skip(setting, colon + 1);
  if (text_is(key, "regs")) parse_count(value, &launch->registers);
  if (text_is(key, "static_shared")) parse_count(value, &launch->static_shared_bytes);
  if (text_is(key, "dynamic_shared")) parse_count(value, &launch->dynamic_shared_bytes);
  if (text_is(key, "grid")) parse_dimensions(value, launch->grid);
  if (text_is(key, "block")) parse_dimensions(value, launch->block);
  if (text_is(key, "occ_pct")) text_to_real(value, occupancy_percent);
}

Launch launch_parse(Text details, double *occupancy_percent) {
  Launch launch = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
  *occupancy_percent = 0;
  for (Text line; text_split(&details, '\n', &line);) {
    for (Text setting; text_split(&line, ' ', &setting);) {
      parse_setting(setting, &launch, occupancy_percent);
    }
  }
  *occupancy_percent = plausible_real(*occupancy_percent);
  return launch;
}

static bool matches_any(Text text, bool (*matches)(Text, const char *), const char *const *list) {
  while (*list && !matches(text, *list)) list++;
  return *list;
}

// "_MI16x16x4": the matrix instruction in the name of a Tensile kernel.
static bool names_matrix_instruction(Text name) {
  for (size_t at; (at = text_find(name, "_MI")) != NOT_FOUND;) {
    name = text_skip(name, at + 3);
    size_t i = 0;
    for (int numbers = 1;; numbers++, i++) {
      const size_t start = i;
      while (i < name.size && name.data[i] >= '0' && name.data[i] <= '9') i++;
      if (i > start && numbers == 3) return true;
      if (i == start || i == name.size || name.data[i] != 'x') break;
    }
  }
  return false;
}

static bool uses_tensor_cores(Text name, Vendor vendor) {
  // clang-format off
  static const char *const nvidia[] = {
      "16816", "c1688", "conv1x1", "conv2d_c1_k1", "dgrad_1x1_stride_2x2", "direct_group",
      "first_layer_wgrad_kernel", "h1688", "h884", "hmma", "i16832", "i8816", "s884", "s1688",
      "xmma_gemm", "xmma_implicit_gemm", "xmma_sparse_conv", "xmma_sparse_gemm",
      "xmma_warp_specialized_implicit_gemm", NULL};
  static const char *const amd[] = {
      "Custom_Cijk_", "FMHA_FWD", "TileFmhaShape<", "TileFmhaBwdShape<", "_xdl", "aiter", "attn_fwd",
      "bwd_kernel_", "gemm_fusion", "gtcx", "mfma", "miopenSp3AsmConvRage", "moe_gemm",
      "moe_mxgemm", "wmma", NULL};
  // clang-format on
  if (vendor == VENDOR_NVIDIA) return matches_any(name, text_contains, nvidia);
  return vendor == VENDOR_AMD &&
         (names_matrix_instruction(name) || matches_any(name, text_contains, amd));
}

static bool is_eligible_op(Text name) {
  // clang-format off
  static const char *const endings[] = {
      "Conv2D", "Conv2DBackpropFilter", "Conv2DBackpropInput", "Conv3D", "DepthwiseConv2dNative",
      "DepthwiseConv2dNativeBackpropFilter", "DepthwiseConv2dNativeBackpropInput", "/MatMul",
      "FusedMatMul", "/CudnnRNN", "XlaDot", "XlaDotV2", NULL};
  static const char *const parts[] = {
      "BatchMatMul", "CudnnRNNV", "CudnnRNNForward", "CudnnRNNBackprop", "dot_general",
      "conv_general_dilated", NULL};
  // clang-format on
  return matches_any(name, text_ends_with, endings) || matches_any(name, text_contains, parts);
}

// An einsum of two operands.
static bool is_eligible_equation(Text equation) {
  const size_t arrow = text_find(equation, "->");
  if (arrow == NOT_FOUND || text_contains(text_skip(equation, arrow + 2), "->")) return false;
  const Text operands = text_head(equation, arrow);
  const size_t comma = text_find_char(operands, ',');
  return comma != NOT_FOUND && comma == text_find_last_char(operands, ',');
}

static Kernel describe(const GpuEvents *events, Vendor vendor, Buffer *provenance) {
  Kernel kernel = {.name = events->name,
                   .op_name = TEXT_OF(""),
                   .uses_tensor_cores = uses_tensor_cores(events->name, vendor),
                   .min_ns = INT64_MAX};
  kernel.launch = launch_parse(events->kernel_details, &kernel.occupancy_percent);
  if (events->tf_op.size) {
    kernel.op_name = framework_op_split(events->tf_op).name;
    kernel.op_is_eligible = is_eligible_op(kernel.op_name) ||
                            is_eligible_equation(events->equation) || kernel.uses_tensor_cores;
  }
  if (events->instruction) {
    buffer_clear(provenance);
    hlo_print_provenance(provenance, events->instruction);
    kernel.op_name = framework_op_split(buffer_text(provenance)).name;
    kernel.op_is_eligible |= is_eligible_op(kernel.op_name);
  }
  return kernel;
}

static bool add(Kernels *kernels, Kernel kernel, const GpuEvents *events) {
  const struct {
    Launch launch;
    uint32_t name, op_name;
    int64_t op_is_eligible;
  } key = {kernel.launch, interner_borrow(&kernels->texts, kernel.name),
           interner_add(&kernels->texts, kernel.op_name), kernel.op_is_eligible};
  if (key.name == NO_INDEX || key.op_name == NO_INDEX) return false;
  kernel.op_name = kernels->texts.keys.items[key.op_name];
  const uint32_t index = interner_add(&kernels->keys, KEY_OF(key));
  if (index == NO_INDEX || (index == kernels->list.count && !array_push(&kernels->list, kernel))) {
    return false;
  }
  Kernel *total = &kernels->list.items[index];
  total->occurrences += events->timed_count;
  total->total_ns += events->total_ns;
  total->min_ns = min_int(total->min_ns, events->min_ns);
  total->max_ns = max_int(total->max_ns, events->max_ns);
  return true;
}

static bool build(Profile *profile, void *fact, Error *err) {
  if (!profile_has_plane(profile, PLANE_GPU) || profile_has_plane(profile, PLANE_TPU)) return true;
  const GpuPlanes *planes = gpu_planes_of(profile, err);
  const Hardware *hardware = planes ? hardware_of(profile, err) : NULL;
  if (!hardware) return false;
  Buffer provenance = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < planes->count; i++) {
    for (size_t j = 0; ok && j < planes->items[i].list.count; j++) {
      const GpuEvents *events = &planes->items[i].list.items[j];
      if (events->kernel_details.size == 0 || events->timed_count == 0) continue;
      const Kernel kernel = describe(events, hardware->vendor, &provenance);
      ok = !provenance.failed && add(fact, kernel, events);
    }
  }
  buffer_free(&provenance);
  return ok || fail_no_memory(err);
}

static void destroy(void *fact) {
  Kernels *kernels = fact;
  array_free(&kernels->list);
  interner_free(&kernels->texts);
  interner_free(&kernels->keys);
}

const Kernels *kernels_of(Profile *profile, Error *err) {
  static const FactKind kernels_fact = {sizeof(Kernels), build, destroy};
  return fact_get(profile, &kernels_fact, err);
}
