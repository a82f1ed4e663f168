// Each function is compiled otherwise under some flag of build_test.cpp.
double sin(double);
void* memcpy(void*, const void*, __SIZE_TYPE__);
extern int shared;
int zeros[4];
_Thread_local int own;

void scale(int* p, int n) {
  for (int i = 0; i < n; ++i)
    p[i] *= 3;
}
void four(float* restrict p, const float* restrict q) {
  p[0] += q[0];
  p[1] += q[1];
  p[2] += q[2];
  p[3] += q[3];
}
float dot(const float* p, const float* q) {
  float sum = 0;
  for (int i = 0; i < 8; ++i) {
    float product = p[i] * q[i];
    sum += product;
  }
  return sum;
}
void waves(double* p) {
  for (int i = 0; i < 64; ++i)
    p[i] = sin(p[i]);
}
int large(int x) {
#define ROUND x = x * x + (x >> 3) / (shared | 1), zeros[x & 3] += x;
  ROUND ROUND ROUND ROUND ROUND ROUND ROUND ROUND ROUND ROUND
  return x;
}
int caller(int x, void* p) {
  memcpy(p, &x, sizeof x);
  return large(x) + own;
}
