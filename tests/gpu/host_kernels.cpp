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

// As tests/layers/triton/record.py has it. It does nothing unless it gets the block, the shared
// memory and the null scratch pointers that Triton's own launcher gave.
static void run_row_sums(const void *buffer) {
  if (stand_in_block.threads != 256 || stand_in_block.shared != 32) return;
  if (at<void *>(buffer, 32) || at<void *>(buffer, 40)) return;
  const int row = stand_in_block.x, rows = at<int>(buffer, 16), columns = at<int>(buffer, 20);
  float total = 0;
  for (int n = 0; n < columns; ++n) total += at<_Float16 *>(buffer, 8)[row * columns + n];
  if (row < rows) at<float *>(buffer, 0)[row] = total * at<float>(buffer, 24);
}

__attribute__((constructor)) static void register_kernels() {
  const size_t quote_offsets[] = {0, 8, 32}, quote_sizes[] = {8, 24, 4};
  const size_t sum_offsets[] = {0, 8, 16, 20, 24, 32, 40}, sum_sizes[] = {8, 8, 4, 4, 4, 8, 8};
  stand_in_register("quote", run_quote, 3, quote_offsets, quote_sizes);
  stand_in_register("row_sums", run_row_sums, 7, sum_offsets, sum_sizes);
}
