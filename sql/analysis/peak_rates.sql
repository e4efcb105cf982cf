-- What one multiprocessor of a GPU does in a cycle, in dense matrix FLOPs: one row per design.
--
-- From the makers' data sheets. NULL where the design has no such arithmetic. From Ampere on, XLA
-- multiplies f32 as TF32 by default, so that is the rate given.
CREATE TEMP VIEW xprof__gpu_cycle_flops(architecture, f64, f32, f16, bf16, f8, f4, s8, s4) AS
VALUES
  ('sm_60',    64,  128,  256, NULL,  NULL,  NULL,  NULL,  NULL),
  ('sm_61',     8,  256, NULL, NULL,  NULL,  NULL,  1024,  NULL),
  ('sm_70',    64,  128, 1024, NULL,  NULL,  NULL,   512,  NULL),
  ('sm_75',     4,  128, 1024, NULL,  NULL,  NULL,  2048,  4096),
  ('sm_80',   128, 1024, 2048, 2048,  NULL,  NULL,  4096,  8192),
  ('sm_86',     4,  512, 1024, 1024,  NULL,  NULL,  2048,  4096),
  ('sm_89',     4,  512, 1024, 1024,  2048,  NULL,  2048,  4096),
  ('sm_90',   256, 2048, 4096, 4096,  8192,  NULL,  8192,  NULL),
  ('sm_100',  128, 4096, 8192, 8192, 16384, 32768, 16384,  NULL),
  ('sm_103', NULL, 4096, 8192, 8192, 16384, 49152,  NULL,  NULL),
  ('sm_120',    4,  512, 1024, 1024,  2048,  4096,  2048,  NULL),
  ('sm_121',    4,  512, 1024, 1024,  2048,  4096,  2048,  NULL),
  ('gfx908',   64,  256, 1024,  512,  NULL,  NULL,  1024,  1024),
  ('gfx90a',  256,  256, 1024, 1024,  NULL,  NULL,  1024,  1024),
  ('gfx942',  256,  256, 2048, 2048,  4096,  NULL,  4096,  NULL),
  ('gfx950',  128,  256, 4096, 4096,  8192, 16384,  8192,  NULL);

-- How many times its bf16 rate a TPU reaches on narrow types: one row per pattern of its name.
CREATE TEMP VIEW xprof__tpu_speedups(pattern, f8, s8, s4) AS
VALUES
  ('TPU v5*', 1, 2, 4),
  ('TPU v6*', 1, 2, 4),
  ('TPU*7*',  2, NULL, NULL);

-- The types that a matrix product may have, and the column above that gives the rate of each.
CREATE TEMP VIEW xprof__matrix_types(dtype, family) AS
VALUES
  ('f64', 'f64'), ('f32', 'f32'), ('f16', 'f16'), ('bf16', 'bf16'),
  ('f8e4m3', 'f8'), ('f8e4m3fn', 'f8'), ('f8e4m3fnuz', 'f8'), ('f8e4m3b11fnuz', 'f8'),
  ('f8e5m2', 'f8'), ('f8e5m2fnuz', 'f8'), ('f4e2m1fn', 'f4'),
  ('s8', 's8'), ('u8', 's8'), ('s4', 's4'), ('u4', 's4');

-- The most that one device of a run can do: one row per run and operand type.
--
-- A TPU's profile states its rate for bf16, to which it rounds f32 and f16 operands by default.
-- A GPU's rates follow from its design, its multiprocessors and its clock.
--
-- Example:
--   SELECT dtype, tflops FROM peak_rates WHERE tflops IS NOT NULL;
CREATE TEMP VIEW xprof_peak_rates(
  -- The run's name.
  run,
  -- The operands' type, such as 'bf16'.
  dtype,
  -- 1e12 operations per second on dense matrices. NULL if unknown, as on any CPU.
  tflops,
  -- 1e9 bytes per second from and to the device's main memory. NULL if unknown.
  gbps
) AS
SELECT
  run,
  dtype,
  max(nullif(CASE
    WHEN gpu.architecture IS NOT NULL THEN multiprocessors * clock_ghz * CASE family
      WHEN 'f64' THEN gpu.f64
      WHEN 'f32' THEN gpu.f32
      WHEN 'f16' THEN gpu.f16
      WHEN 'bf16' THEN gpu.bf16
      WHEN 'f8' THEN gpu.f8
      WHEN 'f4' THEN gpu.f4
      WHEN 's8' THEN gpu.s8
      WHEN 's4' THEN gpu.s4
    END
    WHEN family IN ('bf16', 'f16') THEN peak_gflops
    WHEN platform = 'TPU' THEN peak_gflops * CASE family
      WHEN 'f32' THEN 1
      WHEN 'f8' THEN tpu.f8
      WHEN 's8' THEN iif(tpu.pattern IS NULL, 1, tpu.s8)
      WHEN 's4' THEN tpu.s4
    END
  END, 0)) / 1e3,
  max(nullif(peak_hbm_gbps, 0))
FROM xprof_fact_hardware AS hardware
LEFT JOIN xprof__gpu_cycle_flops AS gpu ON gpu.architecture = hardware.architecture
LEFT JOIN xprof__tpu_speedups AS tpu ON device_type GLOB tpu.pattern
CROSS JOIN xprof__matrix_types
GROUP BY run, dtype;
