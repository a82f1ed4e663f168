// The core of HIP's kernel language, for a machine without ROCm.
#ifndef IRSTEP_HIP_RUNTIME_H
#define IRSTEP_HIP_RUNTIME_H
#pragma clang system_header

#include <stddef.h>
#include <stdint.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))

#define IRSTEP_BUILTIN static inline __attribute__((device, always_inline, nodebug))

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

// A property calls its getter where a member is read. The names are declared and never defined.
#define IRSTEP_AXIS(value, axis)                                                                   \
  __declspec(property(get = get_##axis)) unsigned axis;                                            \
  IRSTEP_BUILTIN unsigned get_##axis() {                                                           \
    return value(axis);                                                                            \
  }
#define IRSTEP_COORDINATES(name, value)                                                            \
  struct __irstep_##name {                                                                         \
    IRSTEP_AXIS(value, x) IRSTEP_AXIS(value, y) IRSTEP_AXIS(value, z)                              \
  };                                                                                               \
  extern const __device__ __attribute__((weak)) __irstep_##name name;
#define IRSTEP_THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define IRSTEP_BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define IRSTEP_SIZE(axis) __builtin_amdgcn_workgroup_size_##axis()
#define IRSTEP_GRID(axis) __builtin_amdgcn_grid_size_##axis() / IRSTEP_SIZE(axis)
IRSTEP_COORDINATES(threadIdx, IRSTEP_THREAD)
IRSTEP_COORDINATES(blockIdx, IRSTEP_BLOCK)
IRSTEP_COORDINATES(blockDim, IRSTEP_SIZE)
IRSTEP_COORDINATES(gridDim, IRSTEP_GRID)
#define warpSize ((int)__builtin_amdgcn_wavefrontsize())

#define IRSTEP_VECTORS(name, type)                                                                 \
  struct alignas(2 * sizeof(type)) name##2 {                                                       \
    type x, y;                                                                                     \
  };                                                                                               \
  struct name##3 {                                                                                 \
    type x, y, z;                                                                                  \
  };                                                                                               \
  struct alignas(4 * sizeof(type)) name##4 {                                                       \
    type x, y, z, w;                                                                               \
  };                                                                                               \
  IRSTEP_BUILTIN name##2 make_##name##2(type x, type y) {                                          \
    return {x, y};                                                                                 \
  }                                                                                                \
  IRSTEP_BUILTIN name##3 make_##name##3(type x, type y, type z) {                                  \
    return {x, y, z};                                                                              \
  }                                                                                                \
  IRSTEP_BUILTIN name##4 make_##name##4(type x, type y, type z, type w) {                          \
    return {x, y, z, w};                                                                           \
  }
IRSTEP_VECTORS(int, int)
IRSTEP_VECTORS(uint, unsigned)
IRSTEP_VECTORS(float, float)
IRSTEP_VECTORS(double, double)

IRSTEP_BUILTIN void __threadfence() {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
}
IRSTEP_BUILTIN void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define IRSTEP_ATOMIC(name, operation)                                                             \
  template <class T, class U>                                                                      \
  IRSTEP_BUILTIN T atomic##name(T* place, U value) {                                               \
    return __hip_atomic_##operation(place, T(value), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);  \
  }
IRSTEP_ATOMIC(Add, fetch_add)
IRSTEP_ATOMIC(Sub, fetch_sub)
IRSTEP_ATOMIC(Min, fetch_min)
IRSTEP_ATOMIC(Max, fetch_max)
IRSTEP_ATOMIC(And, fetch_and)
IRSTEP_ATOMIC(Or, fetch_or)
IRSTEP_ATOMIC(Xor, fetch_xor)
IRSTEP_ATOMIC(Exch, exchange)

#define IRSTEP_UNARY(name)                                                                         \
  IRSTEP_BUILTIN float name(float x) {                                                             \
    return __builtin_##name(x);                                                                    \
  }
IRSTEP_UNARY(sqrtf)
IRSTEP_UNARY(fabsf)
IRSTEP_UNARY(floorf)
IRSTEP_UNARY(ceilf)
IRSTEP_UNARY(expf)
IRSTEP_UNARY(logf)
IRSTEP_BUILTIN float fminf(float x, float y) {
  return __builtin_fminf(x, y);
}
IRSTEP_BUILTIN float fmaxf(float x, float y) {
  return __builtin_fmaxf(x, y);
}
IRSTEP_BUILTIN float fmaf(float x, float y, float z) {
  return __builtin_fmaf(x, y, z);
}
template <class T>
IRSTEP_BUILTIN T min(T x, T y) {
  return y < x ? y : x;
}
template <class T>
IRSTEP_BUILTIN T max(T x, T y) {
  return x < y ? y : x;
}

// clang checks a launch with <<< >>> against this, though it compiles no host code here.
typedef struct ihipStream_t* hipStream_t;
extern "C" int __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = nullptr);
extern "C" int hipConfigureCall(dim3, dim3, size_t = 0, hipStream_t = nullptr);

#endif
