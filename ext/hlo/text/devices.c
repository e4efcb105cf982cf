// Replica groups and shardings.
#include "hlo/collective.h"
#include "hlo/text/parts.h"

// A mesh's axis names are repeated for each reference to them.
enum { MAX_AXIS_NAME = 256 };

static void print_bracketed(Buffer *out, HloInts numbers) {
  buffer_add_char(out, '[');
  hlo_print_ints(out, numbers, ",");
  buffer_add_char(out, ']');
}

// "<=[4,2]T(1,0)": the numbers from 0, reshaped and transposed.
static void print_iota(Buffer *out, HloInts reshape, const int32_t *order, size_t order_count) {
  buffer_add_string(out, "<=");
  print_bracketed(out, reshape);
  if (reshape.count < 2) return;
  buffer_add_string(out, "T(");
  for (size_t i = 0; i < order_count; i++) {
    if (i) buffer_add_char(out, ',');
    buffer_add_int(out, order[i]);
  }
  buffer_add_char(out, ')');
}

static void print_axis_name(Buffer *out, const Hlo__Mesh__Axis *axis) {
  buffer_printf(out, "'%.*s'", MAX_AXIS_NAME, axis->name);
}

static void print_mesh(Buffer *out, const Hlo__Mesh *mesh) {
  buffer_add_string(out, "mesh[");
  for (size_t i = 0; i < mesh->n_axes; i++) {
    if (i) buffer_add_char(out, ',');
    print_axis_name(out, mesh->axes[i]);
    buffer_add_char(out, '=');
    buffer_add_int(out, mesh->axes[i]->size);
  }
  buffer_add_char(out, ']');
  const Hlo__Mesh__Iota *iota = mesh->iota_transform;
  if (iota && iota->n_reshape_dims > 1) {
    buffer_add_string(out, ", device_ids=(");
    print_bracketed(out, HLO_INTS(iota, reshape_dims));
    buffer_add_string(out, "T(");
    hlo_print_ints(out, HLO_INTS(iota, transpose_perm), ",");
    buffer_add_string(out, "))");
  } else if (mesh->n_device_ids) {
    buffer_add_string(out, ", device_ids=(");
    hlo_print_ints(out, HLO_INTS(mesh, device_ids), ",");
    buffer_add_char(out, ')');
  }
}

// "{'x','y':(1)2", without the closing brace.
static void print_axes(Buffer *out, const Hlo__Mesh *mesh, Hlo__AxisRef *const *axes, size_t count,
                       const char *separator) {
  buffer_add_char(out, '{');
  for (size_t i = 0; i < count; i++) {
    if (i) buffer_add_string(out, separator);
    const uint64_t index = (uint64_t)axes[i]->mesh_axis_index;
    if (index < mesh->n_axes) print_axis_name(out, mesh->axes[index]);
    const Hlo__AxisRef__Part *part = axes[i]->sub_axis_info;
    if (part) buffer_printf(out, ":(%lld)%lld", (long long)part->pre_size, (long long)part->size);
  }
}

void hlo_print_groups(Buffer *out, HloGroups groups) {
  if (groups.iota) {
    const int64_t shape[] = {groups.iota->num_replica_groups, groups.iota->num_devices_per_group};
    print_bracketed(out, (HloInts){shape, 2});
    print_iota(out, HLO_INTS(groups.iota, iota_reshape_dims), groups.iota->iota_transpose_perm,
               groups.iota->n_iota_transpose_perm);
    return;
  }
  if (groups.mesh && groups.mesh->mesh) {
    print_mesh(out, groups.mesh->mesh);
    buffer_add_char(out, ' ');
    print_axes(out, groups.mesh->mesh, groups.mesh->axes, groups.mesh->n_axes, ",");
  } else {
    buffer_add_char(out, '{');
    for (size_t i = 0; i < groups.count; i++) {
      if (i) buffer_add_char(out, ',');
      hlo_print_list(out, HLO_INTS(groups.list[i], replica_ids));
    }
  }
  buffer_add_char(out, '}');
}

static const char *kind_name(Hlo__Sharding__Kind kind) {
  switch (kind) {
    case HLO__SHARDING__KIND__REPLICATED:
      return "replicated";
    case HLO__SHARDING__KIND__MAXIMAL:
      return "maximal";
    case HLO__SHARDING__KIND__MANUAL:
      return "manual";
    case HLO__SHARDING__KIND__UNREDUCED:
      return "unreduced";
    default:
      return "unknown";
  }
}

static void print_tiling(Buffer *out, const Hlo__Sharding *sharding) {
  buffer_add_string(out, "devices=");
  print_bracketed(out, HLO_INTS(sharding, tile_assignment_dimensions));
  if (sharding->n_iota_reshape_dims) {
    print_iota(out, HLO_INTS(sharding, iota_reshape_dims), sharding->iota_transpose_perm,
               sharding->n_iota_transpose_perm);
  } else {
    hlo_print_ints(out, HLO_INTS(sharding, tile_assignment_devices), ",");
  }
  if (sharding->replicate_on_last_tile_dim) buffer_add_string(out, " last_tile_dim_replicate");
  for (size_t i = 0; i < sharding->n_last_tile_dims; i++) {
    buffer_add_string(out, i ? ", " : " last_tile_dims={");
    buffer_add_string(out, kind_name(sharding->last_tile_dims[i]));
  }
  if (sharding->n_last_tile_dims) buffer_add_char(out, '}');
}

static void print_axes_of_kind(Buffer *out, const char *kind, const Hlo__Mesh *mesh,
                               Hlo__AxisRef *const *axes, size_t count) {
  if (count == 0) return;
  hlo_print_key(out, kind);
  print_axes(out, mesh, axes, count, ", ");
  buffer_add_char(out, '}');
}

static void print_named(Buffer *out, const Hlo__NamedSharding *named) {
  static const Hlo__Mesh no_mesh = HLO__MESH__INIT;
  const Hlo__Mesh *mesh = named->mesh ? named->mesh : &no_mesh;
  if (mesh->n_axes == 0 && mesh->n_device_ids == 1) {
    buffer_printf(out, "maximal_mesh[device_id=%lld]", (long long)mesh->device_ids[0]);
    return;
  }
  print_mesh(out, mesh);
  if (named->n_dim_shardings + named->n_unreduced_axes + named->n_manual_axes == 0) {
    buffer_add_string(out, ", replicated");
    return;
  }
  buffer_add_string(out, ", [");
  for (size_t i = 0; i < named->n_dim_shardings; i++) {
    const Hlo__NamedSharding__Dimension *dimension = named->dim_shardings[i];
    if (i) buffer_add_string(out, ", ");
    print_axes(out, mesh, dimension->axes, dimension->n_axes, ", ");
    if (!dimension->is_closed) buffer_add_string(out, dimension->n_axes ? ", ?" : "?");
    buffer_add_char(out, '}');
  }
  buffer_add_char(out, ']');
  print_axes_of_kind(out, "replicated", mesh, named->replicated_axes, named->n_replicated_axes);
  print_axes_of_kind(out, "unreduced", mesh, named->unreduced_axes, named->n_unreduced_axes);
  print_axes_of_kind(out, "manual", mesh, named->manual_axes, named->n_manual_axes);
}

void hlo_print_sharding(Buffer *out, const Hlo__Sharding *sharding) {
  buffer_add_char(out, '{');
  if (sharding->named_sharding) {
    print_named(out, sharding->named_sharding);
  } else if (sharding->type == HLO__SHARDING__KIND__TUPLE) {
    for (size_t i = 0; i < sharding->n_tuple_shardings; i++) {
      if (i) buffer_add_string(out, ", ");
      hlo_print_index_comment(out, i);
      hlo_print_sharding(out, sharding->tuple_shardings[i]);
    }
  } else if (sharding->type == HLO__SHARDING__KIND__OTHER) {
    print_tiling(out, sharding);
  } else if (sharding->n_tile_assignment_devices == 1) {
    buffer_add_string(out, "maximal device=");
    buffer_add_int(out, sharding->tile_assignment_devices[0]);
  } else {
    buffer_add_string(out, kind_name(sharding->type));
  }
  if (sharding->is_shard_group) {
    const bool is_like = sharding->shard_group_type == HLO__SHARDING__GROUP_KIND__LIKE;
    buffer_add_string(out, is_like ? " shard_like " : " shard_as ");
    buffer_add_int(out, sharding->shard_group_id);
  }
  buffer_add_char(out, '}');
}
