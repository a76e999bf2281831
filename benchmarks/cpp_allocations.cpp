// Prints how often `layout` of eight arguments allocates, then how often a vector does, which
// shows that the counting works.
#include <cstdio>
#include <cstdlib>
#include <gpuabi/amdhsa_v5.hpp>
#include <vector>

static unsigned long allocations = 0;

void *operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, std::size_t) noexcept { std::free(memory); }

int main(int count, char **) {
  namespace t = gpuabi::types;
  // It depends on `count`, so that the compiler cannot work out the layout itself.
  const gpuabi::Type members[] = {t::integer(8 * static_cast<unsigned>(count)), t::f64};
  const gpuabi::Parameter parameters[] = {
      t::pointer(1), t::pointer(3),        t::i8,  t::structure(members),
      t::f16,        t::vector(t::f32, 3), t::i64, t::array(t::i32, 5),
  };

  const unsigned long start = allocations;
  const auto layout = gpuabi::amdhsa_v5::layout(parameters);
  const unsigned long middle = allocations;
  const std::vector<gpuabi::Argument> copy(layout.begin(), layout.end());
  std::printf("%lu %lu\n", middle - start, allocations - middle);
  return copy.size() > 8 ? 0 : 1;
}
