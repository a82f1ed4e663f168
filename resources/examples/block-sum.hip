// Device code compiles without ROCm.

#include <hip/hip_runtime.h>

extern "C" __global__ void block_sum(const float *in, float *sums) {
  __shared__ float part[256];
  unsigned lane = threadIdx.x;
  part[lane] = in[blockIdx.x * blockDim.x + lane];
  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (lane < stride)
      part[lane] += part[lane + stride];
  }
  if (lane == 0)
    sums[blockIdx.x] = part[0];
}
