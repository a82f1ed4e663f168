// Edit this file in the Input tab, and press F5. The Source pane links each instruction to its line.

static int clamp(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

void brighten(unsigned char *restrict pixels, int count, int amount) {
  for (int i = 0; i < count; ++i)
    pixels[i] = clamp(pixels[i] + amount, 0, 255);
}
