// Four pointers and four ints, packed four ways beside a hand-filled struct. pack.py runs it.
#include <chrono>
#include <cstdio>
#include <cstring>
#include <gpuabi/nvptx_cuda.hpp>
#include <gpuabi/runtime/pack.hpp>

#include "bound.h"

namespace t = gpuabi::types;

constexpr auto p = t::pointer(1);
constexpr auto layout = gpuabi::nvptx_cuda::layout({p, p, p, p, t::i32, t::i32, t::i32, t::i32});

struct ByHand {
  std::uint64_t a, b, c, d;
  std::int32_t e, f, g, h;
};

// Each is a function of its own at the same alignment, so that only its body differs.
#define WAY(name)                                                                            \
  __attribute__((noinline, aligned(64))) bool name(                                          \
      void *out, std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t d, int e, \
      int f, int g, int h)

WAY(by_hand) { return *static_cast<ByHand *>(out) = {a, b, c, d, e, f, g, h}, true; }
WAY(bound) { return *static_cast<k_args *>(out) = {a, b, c, d, e, f, g, h}, true; }
WAY(constant) { return bool(gpuabi::pack<layout>({out, 48}, a, b, c, d, e, f, g, h)); }
WAY(at_run_time) { return bool(gpuabi::pack(layout, {out, 48}, a, b, c, d, e, f, g, h)); }
WAY(from_table) {
  void *const values[] = {&a, &b, &c, &d, &e, &f, &g, &h};
  return !abidsl_pack(all_kernels, out, 48, values, 8, nullptr).refusal;
}

constexpr int calls = 5000;

// Each way has a call of its own: the processor predicts one of a shared call's targets faster.
template <auto way>
__attribute__((noinline, aligned(64))) bool repeat(void *out) {
  decltype(way) const volatile hidden = way;
  const auto function = hidden;
  for (int n = 0; n < calls; ++n)
    if (!function(out, 0x7f0000001000, 0x2000, 0x3000, 0x4000, n, -2, 3, 4)) return false;
  return true;
}

int main() {
  bool (*const ways[])(void *) = {repeat<by_hand>, repeat<bound>, repeat<constant>,
                                  repeat<at_run_time>, repeat<from_table>};
  alignas(64) static unsigned char buffers[5][64];
  double best[5] = {1e9, 1e9, 1e9, 1e9, 1e9};
  for (int round = 0; round < 20000; ++round)
    for (int way = 0; way < (round % 100 ? 3 : 5); ++way) {  // The last two are far slower.
      const auto start = std::chrono::steady_clock::now();
      if (!ways[way](buffers[way])) return 1;
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      if (taken.count() < best[way]) best[way] = taken.count();
    }
  for (int way = 0; way < 5; ++way) {
    if (std::memcmp(buffers[0], buffers[way], 48)) return 1;
    std::printf("%g\n", best[way] / calls);
  }
}
