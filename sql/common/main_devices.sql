-- A SparseCore works beside its TensorCore, and is idle most of the time by design. So figures for
-- a run as a whole read these three views, which leave it out. This one has the devices' times.
CREATE TEMP VIEW xprof__main_time AS
SELECT * FROM xprof_fact_device_time WHERE NOT instr(device, 'SparseCore');

-- The idle time of all devices but SparseCores.
CREATE TEMP VIEW xprof__main_idle AS
SELECT * FROM xprof_fact_idle_totals WHERE NOT instr(device, 'SparseCore');

-- The steps of all devices but SparseCores.
CREATE TEMP VIEW xprof__main_steps AS
SELECT * FROM xprof_fact_device_steps WHERE NOT instr(ifnull(device, ''), 'SparseCore');
