// What packing a kernel's arguments and packing a record share.
#pragma once

#include "encoding.hpp"
#include "launch.hpp"

namespace gpuabi {

// Writable memory: an array or a container of bytes, or `{pointer, size}`.
struct Destination {
  unsigned char *data;
  std::size_t size;

  Destination(void *start, std::size_t bytes)
      : data(static_cast<unsigned char *>(start)), size(bytes) {}
  template <class T, std::size_t N, class = std::enable_if_t<sizeof(T) == 1>>
  Destination(T (&bytes)[N]) : Destination(bytes, N) {}
  template <class Range, class = std::enable_if_t<sizeof(*std::declval<Range &>().data()) == 1>>
  Destination(Range &bytes) : Destination(bytes.data(), bytes.size()) {}
};

// True when the bytes were written. Otherwise the destination is untouched.
struct [[nodiscard]] Packed {
  std::string_view reason = {};
  std::string_view name = {};             // Of the argument or field at fault, if it has one.
  Optional<std::size_t> index = {};  // Of the value at fault, if the caller passed it.
  // Static and dynamic together. Nothing when only a compiler knows the static part.
  Optional<std::uint64_t> local_memory = {};
  // What the launch adds to the kernel's own, as CUDA's and HIP's launch calls take it.
  Optional<std::uint64_t> dynamic_local_memory = {};

  constexpr explicit operator bool() const { return reason.empty(); }
};

namespace detail {

inline constexpr Unfit needs_launch = "it comes from the launch, and none is given";
inline constexpr Unfit too_small = "the destination is too small";

// The entry named `name`, or `<owner>_<name>` when there is an owner.
inline const Supplied *find_supplied(Span<const Supplied> values, std::string_view owner,
                                     std::string_view name) {
  const std::size_t start = owner.empty() ? 0 : owner.size() + 1;
  for (const Supplied &value : values) {
    const std::string_view key = value.name;
    if (key.size() != start + name.size() || key.substr(start) != name) continue;
    if (!start || (key.substr(0, owner.size()) == owner && key[owner.size()] == '_')) return &value;
  }
  return nullptr;
}

GPUABI_INLINE Unfit supplied_bits(const Scalar &scalar, const Supplied &given, Wide &bits) {
  if (given.real) return scalar_bits(scalar, *given.real, bits);
  const Wide whole = to_wide(given.bits, given.negative);
  if (scalar.kind == TypeKind::Float)
    return float_bits(whole, scalar.format, bits) ? nullptr : out_of_range;
  bits = whole;
  return nullptr;
}

}  // namespace detail
}  // namespace gpuabi
