// Driven by test_pack_cpp.py, which writes cases.hpp.
#include <array>
#include <cstdio>
#include <gpuabi/amdhsa_v4.hpp>
#include <gpuabi/amdhsa_v5.hpp>
#include <gpuabi/amdhsa_v6.hpp>
#include <gpuabi/clover_r600.hpp>
#include <gpuabi/clover_r600_2016.hpp>
#include <gpuabi/intel_neo_v0.hpp>
#include <gpuabi/nvptx_cuda.hpp>
#include <gpuabi/runtime/pack.hpp>

using namespace gpuabi;

#define CHECK(...) ((__VA_ARGS__) ? void() : void(std::printf("line %d\n", __LINE__)))

unsigned char buffer[2048];

void print(const Packed &packed, std::uint64_t size) {
  if (!packed) return void(std::puts("refused"));
  for (std::uint64_t at = 0; at < size; ++at) std::printf("%02x", buffer[at]);
  if (packed.local_memory) std::printf(" %d", static_cast<int>(*packed.local_memory));
  std::puts("");
  std::memset(buffer, 0xEE, sizeof buffer);
}

Launch launch(Span<const Supplied> supplied) { return {{1000, 30}, {64, 7}, {5, 6}, supplied}; }

template <class Layout>
Layout big_endian(Layout layout) {
  static DataLayout swapped;
  swapped = *layout.data_layout;
  swapped.big_endian = true;
  layout.data_layout = &swapped;
  return layout;
}

#include "cases.hpp"

auto one(Type type) {
  return amdhsa_v5::layout({type}, Function("gfx900", "amdgpu-no-implicitarg-ptr"));
}

template <class T>
bool gives(Type type, const T &value, std::string_view bytes) {
  return pack(one(type), buffer, value) && !std::memcmp(buffer, bytes.data(), bytes.size());
}

// A refusal gives its reason, and leaves the buffer alone.
template <class... T>
bool refuses(std::string_view reason, const T &...operands) {
  std::memset(buffer, 0xEE, sizeof buffer);
  const Packed packed = [](const auto &layout, const auto &...rest) {
    return pack(layout, buffer, rest...);
  }(operands...);
  return !packed && packed.reason.find(reason) != reason.npos && buffer[0] == 0xEE;
}

void checks() {
  using namespace std::string_view_literals;
  using namespace types;
  struct Entry {
    std::int16_t key;
    char tag[2];
  };
  enum class Mode : short { Last = -1 };
  static constexpr Type fields[] = {i16, i8};
  const Type entry = structure(fields);
  const int lanes[] = {1, 2, 3};

  CHECK(gives(entry, Entry{1, {2, 3}}, "\1\0\2\3"sv));
  CHECK(gives(entry, Raw{"abcd", 4}, "abcd"));
  CHECK(gives(vector(i8, 3), lanes, "\1\2\3\0"sv));
  CHECK(gives(vector(i8, 3), std::array<long, 3>{1, 2, 3}, "\1\2\3\0"sv));
  CHECK(gives(i32, Mode::Last, "\xff\xff\xff\xff"));
  CHECK(gives(i1, true, "\1\0\0\0"sv));
  CHECK(gives(f16, 1.0f, "\0\x3c"sv));
  CHECK(gives(pointer(1), nullptr, "\0\0\0\0\0\0\0\0"sv));
  CHECK(gives(pointer(1), reinterpret_cast<float *>(0x4142), "BA\0\0\0\0\0\0"sv));

  CHECK(refuses("not a float", one(i32), 1.0));
  CHECK(refuses("not a pointer", one(i64), &buffer[0]));
  CHECK(refuses("range", one(i32), 1LL << 32));
  CHECK(refuses("range", one(i8), -129));
  CHECK(refuses("range", one(i1), 2));
  CHECK(refuses("range", one(i1), -1));
  CHECK(refuses("range", one(f32), 1e39));
  CHECK(refuses("size", one(entry), Raw{"abc", 3}));
  CHECK(refuses("number of members", one(entry), members(1)));
  CHECK(refuses("not a float", one(entry), members(1, 2.0)));
  CHECK(refuses("sequence", one(entry), 1));
  CHECK(refuses("single", one(pointer(1)), lanes));
  CHECK(refuses("number of values", one(i32), 1, 2));
  CHECK(refuses("Local is for", one(pointer(1)), Local{4}));
  CHECK(refuses("takes Local", one(pointer(3)), 4));
  CHECK(refuses("range", one(pointer(3)), Local{(1ULL << 32) + 1}));
  CHECK(refuses("whoever compiles", intel_neo_v0::layout({i32}), 1));
  CHECK(refuses("at 1", one(i32), Launch(8, 0), 1));
  CHECK(refuses("negative", one(i32), Launch(-8, 1), 1));
  CHECK(refuses("dimensions", one(i32), Launch({8, 8}, 1), 1));
  CHECK(!pack(one(i32), {buffer, 3}, 1));

  static constexpr auto pair =
      amdhsa_v5::layout({i16, pointer(3)}, Function("gfx900", "amdgpu-no-implicitarg-ptr"));
  std::int16_t key = 0x4241;
  std::size_t block = 64;
  void *pointers[] = {&key, &block}, *no_key[] = {nullptr, &block}, *no_block[] = {&key, nullptr};
  const Raw sized[] = {{&key, 2}, {nullptr, 64}}, wide[] = {{&block, 8}, {nullptr, 64}};
  CHECK(pack<pair>(buffer, value_list(pointers)).local_memory == 64u && buffer[1] == 'B');
  CHECK(pack(pair, buffer, value_list(sized, 2)).local_memory == 64u && buffer[0] == 'A');
  CHECK(refuses("number of values", pair, value_list(pointers, 1)));
  CHECK(refuses("number of values", pair, value_list(static_cast<void **>(nullptr))));
  CHECK(refuses("null", pair, value_list(no_key)));
  CHECK(refuses("null", pair, value_list(no_block)));
  CHECK(refuses("size", pair, value_list(wide, 2)));

  const auto implicit = amdhsa_v5::layout({Parameter(i8, "n")}, Function("gfx900"));
  CHECK(refuses("comes from the launch", implicit, 1));
  CHECK(pack(implicit, buffer, Launch(8, 1), 1).name == "hostcall_buffer");
  CHECK(pack(implicit, buffer, Launch(1ULL << 40, 1), 1).name == "block_count_x");
  const Packed too_large = pack(implicit, buffer, Launch(8, 1), 256);
  CHECK(too_large.name == "n" && too_large.index == 0u);

  const auto shortened = Function("gfx900", "amdgpu-implicitarg-num-bytes=4");
  std::memset(buffer, 0xEE, sizeof buffer);
  CHECK(pack(amdhsa_v5::layout({i8}, shortened), buffer, Launch(8, 2), 1));
  CHECK(buffer[8] == 4 && buffer[12] == 0xEE);

  const auto widened = clover_r600_2016::layout({Parameter(i8).with_attributes("signext")});
  CHECK(pack(widened, widened.arguments, buffer, Launch(1, 1), Raw{"\x80", 1}));
  CHECK(!std::memcmp(buffer + 36, "\x80\xff\xff\xff", 4));

  const Record &packet = amdhsa_v5::DispatchPacket::RECORD;
  const Supplied unknown[] = {{"kernal_object", 1}}, negative[] = {{"header", -1}};
  CHECK(pack(packet, buffer, Launch(1, 1), unknown).name == "kernal_object");
  CHECK(pack(packet, buffer, Launch(1, 1), negative).name == "header");
  CHECK(pack(packet, buffer).name == "setup");
  std::puts("done");
}

void floats() {
  const Type formats[] = {types::f16, types::bf16, types::f32, types::f64, types::f128};
  int format, is_integer;
  for (long long word; std::scanf("%d %d %lld", &format, &is_integer, &word) == 3;) {
    double number;
    std::memcpy(&number, &word, sizeof number);
    const auto layout = one(formats[format]);
    print(is_integer ? pack(layout, buffer, word) : pack(layout, buffer, number), *layout.size);
  }
}

void records() {
  const Supplied supplied[] = {{"printf_buffer_ptr", 0xAB}};
  const Supplied intel[] = {{"simd_width", 16}, {"global_offset_y", 9}};
  const Supplied header[] = {{"header_type", 2}, {"header_release_scope", 2}};
  const Supplied entry[] = {{"kernel_code_entry_byte_offset", -256}};
  intel_neo_v0::ImplicitArgs implicit;
  const Packed packed = pack(implicit, launch(supplied), intel);
  std::memcpy(buffer, &implicit, sizeof implicit);
  print(packed, sizeof implicit);
  print(pack(amdhsa_v5::DispatchPacket::RECORD, buffer, launch(supplied), header), 64);
  print(pack(amdhsa_v5::KernelDescriptor::RECORD, buffer, entry), 64);
}

int main(int, char **words) {
  const std::string_view part = words[1];
  if (part == "kernels") packing_cases();
  if (part == "checks") checks();
  if (part == "floats") floats();
  if (part == "records") records();
}
