#include "tables/adapter/table.h"
#include "xspace/fact.h"

typedef struct Environment {
  Text hostname;
  double mxu_percent;
  double hbm_percent;
} Environment;

static double percent_of(const Plane *plane, const char *name) {
  const Stat stat = plane_stat(plane, name);
  return stat.kind && isfinite(stat_real(&stat)) ? stat_real(&stat) : NO_REAL;
}

static bool build(Profile *profile, void *fact, Error *err) {
  Plane *host = profile_plane(profile, "/host:CPU");
  if (host && !plane_load(host, err)) return false;
  *(Environment *)fact = (Environment){
      .hostname = profile->hostnames.count ? profile->hostnames.items[0] : TEXT_OF("localhost"),
      .mxu_percent = host ? percent_of(host, "matrix_unit_utilization_percent") : NO_REAL,
      .hbm_percent = host ? percent_of(host, "hbm_utilization_percent") : NO_REAL,
  };
  return true;
}

static const Column columns[] = {
    RUN_COLUMN,
    HOST_COLUMN,
    COLUMN(Environment, hostname, "The first name inside the file, or 'localhost'."),
    COLUMN(Environment, mxu_percent, "Use of the TPUs' matrix units. NULL if not measured."),
    COLUMN(Environment, hbm_percent, "Use of the TPUs' memory bandwidth. NULL if not measured."),
};

static bool rows(Profile *profile, Rows *out, Error *err) {
  static const FactKind kind = {sizeof(Environment), build, NULL};
  const Environment *environment = fact_get(profile, &kind, err);
  *out = (Rows){environment, 1, sizeof *environment};
  return environment;
}

const Table environment_table = {
    .name = "xprof_fact_environment",
    .doc = "One row per host, with what its file says about the machine.",
    COLUMNS(columns),
    .rows = rows,
};
