#include <hip/hip_runtime.h>

__device__ float weigh(float x, float a) {
  float product = a * x;
  return product + 1;
}

__global__ void blend(float* p, float a, int n) {
  float sum = 0;
  for (int i = 0; i < 8; ++i)
    sum += weigh(p[threadIdx.x + i * n], a);
  p[threadIdx.x] = sum;
}
