struct Guard {
  Guard();
  ~Guard();
};
Guard global;
void use(int);

template <typename T>
T total(const T* p, int n) {
  T sum{};
  for (int i = 0; i < n; ++i)
    sum += p[i];
  return sum;
}

int guarded(const int* p, int n) {
  Guard guard;
  try {
    use(total(p, n));
  } catch (int code) {
    return code;
  }
  return 0;
}
