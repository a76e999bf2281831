// A driver that uses the generated headers, and snippets from another package.
#include <gpuabi/amdhsa_v5.hpp>
#include <gpuabi/intel_neo_v1.hpp>
#include <gpuabi/nvptx_cuda.hpp>
#include <gpuabi/runtime/pack.hpp>
#include <gpuabi/traced.hpp>
#include <parts/sections/amdhsa_v5_address_spaces.hpp>
#include <parts/sections/amdhsa_v5_annotations.hpp>
#include <parts/sections/amdhsa_v5_images.hpp>
#include <parts/sections/amdhsa_v5_implicit_arguments.hpp>
#include <parts/sections/amdhsa_v5_pipes.hpp>
#include <parts/sections/amdhsa_v5_records.hpp>

#include <cassert>
#include <optional>
#include <vector>

namespace hsa = gpuabi::amdhsa_v5;
namespace cuda = gpuabi::nvptx_cuda;
namespace part = parts::sections::amdhsa_v5;
namespace t = gpuabi::types;
using gpuabi::Function, gpuabi::Parameter;

#define TABLES(ns, package)                                                                     \
  static_assert(static_cast<unsigned>(ns::AddressSpace::Local) == 3);                           \
  static_assert(ns::address_space("local")->null == 0xffffffff && !ns::address_space(99));      \
  static_assert(ns::address_spaces.size() == 10 && ns::address_spaces[3].pointer_size == 4);    \
  static_assert(ns::classify_image("image2d_t", package::Access::ReadOnly)->dimensions == 2);   \
  static_assert(ns::implicit_argument(ns::ImplicitArgument::GridDims).offset == 64);            \
  static_assert(ns::implicit_argument("grid_dims")->source == package::Source::Dimensions);     \
  static_assert(ns::header.size() == 0 && ns::implicit_arguments[1].lane == 1);                 \
  static_assert(ns::images.size() && ns::pipes.size() && ns::records.size());                   \
  static_assert(ns::pipe_symbol("__read_pipe_2", 4, 4) == "__read_pipe_2_4");                   \
  static_assert(ns::pipe_call("__read_pipe_2", 4, 4)->operands[1] == "packet");                 \
  static_assert(sizeof(ns::DispatchPacket) == ns::DispatchPacket::RECORD.size)
TABLES(hsa, gpuabi);
TABLES(part, parts);
static_assert(gpuabi::traced::implicit_argument("trace_buffer")->offset == 208);

constexpr auto kernel = hsa::layout({t::i8, t::vector(t::f32, 3), t::pointer(hsa::AddressSpace::Local)},
                                    Function("gfx942", "amdgpu-no-implicitarg-ptr"));
static_assert(kernel.count == 3 && kernel.size == 36u && !kernel.assumed_cpu && !kernel.assumed_limit);
static_assert(kernel.arguments[2].kind == gpuabi::Kind::LocalBuffer);

constexpr gpuabi::Type members[] = {t::i64, t::i16};
constexpr Parameter entry = Parameter(t::pointer(), "entry").with_byval(t::structure(members));
constexpr auto pair = cuda::layout({t::i8, entry}, Function("sm_90"));
static_assert(pair.arguments[1].offset == 8u && pair.arguments[1].name == "entry");
constexpr auto refused = cuda::layout({t::integer(24)});
static_assert(!refused && refused.refusal.position == 0u && !refused.refusal.reason.empty());

using gpuabi::intel_neo_v1::ImplicitArgs;
static_assert(sizeof(ImplicitArgs) == 160 && ImplicitArgs().struct_size == 140);
static_assert(static_cast<unsigned>(ImplicitArgs::Field::PrintfBufferPtr) == 10);
static_assert(ImplicitArgs::RECORD.version == 1u);

int main() {
  const gpuabi::Supplied supplied[] = {{"kernel_object", 0x1000}};
  const gpuabi::Launch launch({1000}, {64}, {}, supplied);
  unsigned char out[64] = {};
  const float lanes[] = {1, 2, 3};
  gpuabi::Packed packed = gpuabi::pack<kernel>(out, launch, 7, lanes, gpuabi::Local{48});
  assert(packed && packed.local_memory == 48u && out[0] == 7);
  assert(gpuabi::pack(pair, out, 1, gpuabi::members(2, 3)) && out[8] == 2 && out[16] == 3);
  assert(gpuabi::pack(pair, {out, sizeof out}, 1, gpuabi::Raw{"0123456789abcdef", 16}) && out[8] == '0');
  packed = gpuabi::pack(pair, out, 1, 2.5);
  assert(!packed && !packed.reason.empty() && packed.name == "entry" && packed.index == 1u);

  const std::vector<Parameter> parameters = {t::i8, t::i32};
  std::vector<gpuabi::Argument> arguments(cuda::target.capacity(parameters.size()));
  const auto late = cuda::layout(parameters, arguments, Function("sm_90"));
  const std::optional<std::uint64_t> size = late.size;
  assert(size == 8u && gpuabi::pack(late, arguments.data(), out, launch, 1, 9) && out[4] == 9);

  hsa::DispatchPacket packet;
  assert(gpuabi::pack(packet, launch) && packet.grid_size_x == 1000 && packet.kernel_object == 0x1000);
  assert(gpuabi::pack(hsa::DispatchPacket::RECORD, out, launch, supplied) && out[4] == 64);
}
