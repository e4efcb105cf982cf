// Which columns of a wide view matter most, for a terminal that cannot show them all.
#include "relation.h"

// Each list is in order of importance; a table prints its columns in the view's order.
static const struct {
  const char *name;
  const char *columns;
} main_columns[] = {
    {"xprof_collective_stats", "op,avg_us,exposed_us,bytes,bus_gbps,executions,kind"},
    {"xprof_device_breakdown",
     "device,compute_us,exposed_comm_us,exposed_memcpy_us,idle_us,total_us"},
    {"xprof_events", "name,duration_ps,start_ps,line,plane"},
    {"xprof_gemm_stats", "op,avg_us,tflops,m,n,k,peak_percent,dtype,executions,batch"},
    {"xprof_hlo_stats",
     "hlo_op_name,total_self_time,total_self_time_percent,category,occurrences,rank,bound_by,"
     "source_info"},
    {"xprof_kernel_stats",
     "kernel_name,total_duration_us,occurrences,avg_duration_us,rank,op_name,occupancy_pct"},
    {"xprof_lines", "plane,name,events,duration_ps"},
    {"xprof_memory_holders", "holder,bytes,peak_percent,buffers,shape"},
    {"xprof_memory_peaks", "allocator,peak_bytes,capacity_bytes,peak_percent,start_ps"},
    {"xprof_memory_profile",
     "memory_id,peak_bytes_in_use,memory_capacity,fragmentation,num_allocations"},
    {"xprof_op_diff", "op,delta_us,base_us,run_us,status,scope"},
    {"xprof_op_stats", "op,self_us,self_percent,executions,category,scope,per_step_us,tflops"},
    {"xprof_pod_viewer", "step_num,total_duration_us,bottleneck,device_compute_us"},
    {"xprof_scope_stats", "scope,total_us,self_us,total_percent,per_step_us,tflops"},
    {"xprof_source_stats", "file,line,self_us,self_percent,per_step_us,tflops"},
};

const char *relation_main_columns(const Relation *relation) {
  for (size_t i = 0; i < COUNT_OF(main_columns); i++)
    if (text_is(relation->name, main_columns[i].name)) return main_columns[i].columns;
  return NULL;
}
