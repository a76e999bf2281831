// The examples' kernels, for the stand-in driver. Their offsets are those that ptxas gives.
#include <cstring>
#define __global__
#include "../../examples/launch/quote.cu"
#include "stand_in.h"

template <class T>
static T at(const void *buffer, size_t offset) {
  T value;
  memcpy(&value, static_cast<const char *>(buffer) + offset, sizeof value);
  return value;
}

static void run_quote(const void *buffer) {
  quote(at<double *>(buffer, 0), at<Order>(buffer, 8), at<float>(buffer, 32));
}

// As tests/layers/triton/build.py has it. It does nothing unless both scratch pointers are null.
static void run_scale(const void *buffer) {
  if (at<void *>(buffer, 32) || at<void *>(buffer, 40)) return;
  for (int n = 0; n < at<int>(buffer, 24); ++n)
    at<float *>(buffer, 16)[n] = at<float *>(buffer, 0)[n] * at<float>(buffer, 8);
}

__attribute__((constructor)) static void register_kernels() {
  const size_t quote_offsets[] = {0, 8, 32}, quote_sizes[] = {8, 24, 4};
  const size_t scale_offsets[] = {0, 8, 16, 24, 32, 40}, scale_sizes[] = {8, 4, 8, 4, 8, 8};
  stand_in_register("quote", run_quote, 3, quote_offsets, quote_sizes);
  stand_in_register("scale", run_scale, 6, scale_offsets, scale_sizes);
}
