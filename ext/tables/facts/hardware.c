// SELECT host, device_type, devices, peak_gflops FROM xprof_fact_hardware;
#include "facts/devices.h"
#include "tables/adapter/table.h"

static bool rows(Profile *profile, Rows *out, Error *err) {
  *out = (Rows){hardware_of(profile, err), 1, sizeof(Hardware)};
  return out->items;
}

#define PEAK_COLUMN(name, which, doc) COLUMN_AS(name, Hardware, peak_gbps[which], doc)

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(Hardware, platform, "'TPU', 'GPU' or 'CPU'."),
    COLUMN(Hardware, device_type, "As XProf names it, such as 'Nvidia GPU (Hopper)'."),
    COLUMN_AS("devices", Hardware, device_count, "TensorCores or GPUs, idle ones too; 0 on a CPU."),
    COLUMN(Hardware, peak_gflops, "GFLOP/s of one device, for dense 16-bit arithmetic."),
    PEAK_COLUMN("peak_hbm_gbps", BANDWIDTH_HBM, "GB/s of its main memory."),
    PEAK_COLUMN("peak_sram_read_gbps", BANDWIDTH_SRAM_READ, "GB/s from SRAM, or shared memory."),
    PEAK_COLUMN("peak_sram_write_gbps", BANDWIDTH_SRAM_WRITE, "GB/s to SRAM, or shared memory."),
    PEAK_COLUMN("peak_cmem_read_gbps", BANDWIDTH_CMEM_READ, "GB/s from a TPU's CMEM."),
    PEAK_COLUMN("peak_cmem_write_gbps", BANDWIDTH_CMEM_WRITE, "GB/s to a TPU's CMEM."),
    PEAK_COLUMN("peak_vmem_read_gbps", BANDWIDTH_VMEM_READ, "GB/s from a TPU's VMEM."),
    PEAK_COLUMN("peak_vmem_write_gbps", BANDWIDTH_VMEM_WRITE, "GB/s to a TPU's VMEM."),
    COLUMN(Hardware, has_megacore, "1 if two TensorCores act as one."),
    COLUMN(Hardware, has_merged_vmem, "1 if the TPU has one VMEM for them."),
    COLUMN_AS("vendor", Hardware, vendor_name, "Of a GPU: 'Nvidia' or 'AMD'; NULL in old files."),
    COLUMN(Hardware, model, "The driver's name for the GPU; NULL in old files."),
    COLUMN(Hardware, architecture, "Of a GPU, such as 'sm_90' or 'gfx942'; NULL if not known."),
    COLUMN(Hardware, compute_major, "A GPU's compute capability, before the point."),
    COLUMN(Hardware, compute_minor, "A GPU's compute capability, after the point."),
    COLUMN(Hardware, multiprocessors, "A GPU's SMs or compute units."),
    COLUMN(Hardware, clock_ghz, "A GPU's clock rate."),
    COLUMN(Hardware, memory_bytes, "A GPU's memory."),
};

const Table hardware_table = {
    .name = "xprof_fact_hardware",
    .doc =
        "One row per host: its accelerators, and the peak rates that XProf assumes for each. A "
        "peak is 0 where the profile does not tell.",
    COLUMNS(columns),
    .rows = rows,
    .typical_rows = 2,
};
