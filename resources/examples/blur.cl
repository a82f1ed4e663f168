// Choose another CPU above, and the kernel is compiled again for that GPU.

kernel void blur(global const float *in, global float *out, uint count) {
  uint i = get_global_id(0);
  if (i == 0 || i + 1 >= count)
    return;
  out[i] = 0.25f * in[i - 1] + 0.5f * in[i] + 0.25f * in[i + 1];
}
