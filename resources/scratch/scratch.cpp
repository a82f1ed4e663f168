// Each edit runs at once.
template <class T>
static T clamp(T x, T low, T high) {
  return x < low ? low : high < x ? high : x;
}

int to_byte(int x) {
  return clamp(x, 0, 255);
}
