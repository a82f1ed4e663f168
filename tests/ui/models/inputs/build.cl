kernel void blend(global float* p, global const float* q, float a, int n) {
  for (int i = __builtin_amdgcn_workitem_id_x(); i < n; i += 64) {
    float product = a * q[i];
    p[i] = (product + p[i]) / a;
  }
}
