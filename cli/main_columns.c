// Which columns of a wide view matter most, for a terminal that cannot show them all.
#include "relation.h"

#define FRAMEWORK_OP_COLUMNS "operation,total_self_time,host_or_device,type,occurrences,rank"
#define MEGASCALE_COLUMNS                                                                        \
  "rendezvous_name,total_stall,slack_time,occurrences,net_tx_bytes,required_bandwidth,transfer_" \
  "type"

// Each list is in order of importance; a table prints its columns in the view's order.
static const struct {
  const char *name;
  const char *columns;
} main_columns[] = {
    {"xprof_collective_stats", "op,avg_us,exposed_us,bytes,bus_gbps,executions,kind"},
    {"xprof_device_breakdown",
     "device,compute_us,exposed_comm_us,exposed_memcpy_us,idle_us,total_us"},
    {"xprof_event_stats", "name,self_us,occurrences,total_us,line,plane"},
    {"xprof_events", "name,duration_ps,start_ps,line,plane"},

    {"xprof_framework_op_stats", FRAMEWORK_OP_COLUMNS},
    {"xprof_framework_op_stats_no_idle", FRAMEWORK_OP_COLUMNS},
    {"xprof_gemm_stats", "op,tflops,peak_percent,m,n,k,dtype,avg_us,executions,batch"},
    {"xprof_hlo_buffers", "op,bytes,shape,category,module,unpadded_bytes"},
    {"xprof_hlo_instructions", "op,opcode,shape,module,program_id,computation,flops"},
    {"xprof_hlo_stats",
     "hlo_op_name,total_self_time,total_self_time_percent,category,occurrences,rank,bound_by,"
     "source_info"},
    {"xprof_inference_profile_batches",
     "batch_id,percentile,latency,batching_efficiency,device_compute"},
    {"xprof_inference_profile_requests",
     "request_id,percentile,latency_ms,device_compute,host_runtime"},
    {"xprof_inference_profile_batches",
     "batch_id,latency,batch_size_after_padding,batching_efficiency,batching_delay_us,device_"
     "compute,percentile,model_name"},
    {"xprof_inference_profile_requests",
     "request_id,latency_ms,percentile,device_compute,host_batch_formation,host_preprocessing,host_"
     "postprocess,model_name"},
    {"xprof_input_pipeline_analyzer",
     "stepnum,stepTimeMs,infeedTimeMs,tcInfeedTimeMs,deviceComputeTimeMs,tcComputeTimeMs,"
     "tcIdleTimeMs,otherTimeMs"},
    {"xprof_kernel_stats",
     "kernel_name,total_duration_us,occurrences,avg_duration_us,rank,op_name"},
    {"xprof_lines", "name,plane,events,duration_ps"},
    {"xprof_megascale_stats",
     "rendezvous_name,total_stall,slack_time,occurrences,required_bandwidth"},
    {"xprof_megascale_stats", MEGASCALE_COLUMNS},
    {"xprof_megascale_stats_hosts", "host," MEGASCALE_COLUMNS},
    {"xprof_memory_holders", "holder,bytes,peak_percent,buffers,shape"},
    {"xprof_memory_peaks", "allocator,peak_bytes,capacity_bytes,peak_percent,start_ps"},
    {"xprof_memory_profile",
     "memory_id,peak_bytes_in_use,memory_capacity,fragmentation,num_allocations"},
    {"xprof_memory_profile_active_allocations",
     "tf_op_name,allocation_bytes,num_occurrences,tensor_shape"},
    {"xprof_memory_profile_snapshots",
     "time_offset_ps,memory_activity,allocation_bytes,heap_allocated_bytes,tf_op_name"},
    {"xprof_memory_viewer",
     "module,peak_mib,memory_space,program_id,peak_op,padding_mib,total_mib"},
    {"xprof_memory_viewer_buffers", "op,size_mib,shape,category,padding_mib,module,memory_space"},
    {"xprof_op_diff", "op,delta_us,status,base_run,scope,base_us,run_us"},
    {"xprof_op_profile", "name,time_percent,time_us,depth,flops_percent,hbm_percent"},
    {"xprof_op_stats",
     "op,self_us,self_percent,scope,per_step_us,executions,category,phase,tflops"},
    {"xprof_overview_page", "operation,selfTimePercent,category,flopRate"},
    {"xprof_perf_counters", "Counter,Value,Chip,Kernel,Sample"},
    {"xprof_pod_viewer", "step_num,total_duration_us,bottleneck,device_compute_us"},
    {"xprof_roofline_model",
     "operation,step,total_self_time,bound_by,operational_intensity,measured_flop_rate,roofline_"
     "efficiency,include_infeed_outfeed"},
    {"xprof_scope_diff", "scope,delta_us,status,base_run,base_us,run_us"},
    {"xprof_scope_stats", "scope,total_us,total_percent,per_step_us,self_us,tflops"},
    {"xprof_source_diff", "file,line,delta_us,status,base_run,base_us,run_us"},
    {"xprof_source_stats", "file,line,self_us,self_percent,per_step_us,scope"},
    {"xprof_timeline", "name,duration_ps,start_ps,line,step,op"},
    {"xprof_trace_events", "json,seq,pid,tid"},
    {"xprof_trace_slices", "name,duration_ps,start_ps,line,plane"},
};

const char *relation_main_columns(const Relation *relation) {
  for (size_t i = 0; i < COUNT_OF(main_columns); i++)
    if (text_is(relation->name, main_columns[i].name)) return main_columns[i].columns;
  return NULL;
}
