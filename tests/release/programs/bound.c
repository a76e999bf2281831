/* A launcher that uses the header from `abidsl bind`. It is also C++. */
#include "bound.h"

int main(void) {
  static struct quote_args args;
  const size_t global[] = {128}, local[] = {64}, offset[] = {5};
  args.total = 0x1000;
  args.order.m1 = 75;
  args.tier = 2;
  args.v[2] = 3;
  args.hostcall_buffer = 0;
  quote_args_set_launch(&args, 1, global, local, offset);
  return !(quote_args_set_local(&args, 48, 0) == 48 && args.block_count_x == 2 &&
           args.global_offset_x == 5 && sizeof args == quote_args_size && quote_args_align >= 16);
}
