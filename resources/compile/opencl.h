// OpenCL's work-item functions for AMD GPUs, which a device library would otherwise supply.
#pragma clang system_header

#define IRSTEP_BUILTIN static inline __attribute__((overloadable, always_inline, nodebug))
#define IRSTEP_BY_DIMENSION(name, builtin, beyond)                                                 \
  IRSTEP_BUILTIN size_t name(uint dimension) {                                                     \
    return dimension == 0   ? __builtin_amdgcn_##builtin##_x()                                     \
           : dimension == 1 ? __builtin_amdgcn_##builtin##_y()                                     \
           : dimension == 2 ? __builtin_amdgcn_##builtin##_z()                                     \
                            : beyond;                                                              \
  }

IRSTEP_BY_DIMENSION(get_local_id, workitem_id, 0)
IRSTEP_BY_DIMENSION(get_group_id, workgroup_id, 0)
IRSTEP_BY_DIMENSION(get_local_size, workgroup_size, 1)
IRSTEP_BY_DIMENSION(get_global_size, grid_size, 1)

IRSTEP_BUILTIN size_t get_global_id(uint dimension) {
  return get_group_id(dimension) * get_local_size(dimension) + get_local_id(dimension);
}

IRSTEP_BUILTIN size_t get_num_groups(uint dimension) {
  return (get_global_size(dimension) + get_local_size(dimension) - 1) / get_local_size(dimension);
}

IRSTEP_BUILTIN void barrier(cl_mem_fence_flags flags) {
  if (flags)
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  if (flags)
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#undef IRSTEP_BY_DIMENSION
#undef IRSTEP_BUILTIN
