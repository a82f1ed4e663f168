// Each edit runs at once.
#include <hip/hip_runtime.h>

__global__ void scale(float* data, float by,
                      int count) {
  int i = blockIdx.x * blockDim.x;
  i += threadIdx.x;
  if (i < count)
    data[i] *= by;
}
