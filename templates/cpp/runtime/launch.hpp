// What a caller says about one launch. pack.hpp turns it into bytes.
#pragma once

#include <type_traits>

#include "formulas.hpp"

namespace gpuabi {

// A block of local memory, passed for a local buffer.
struct Local {
  std::uint64_t nbytes;
};

// Up to three numbers, one for each dimension: `{1024, 768}`.
struct Extent {
  std::uint64_t lanes[3] = {};
  std::uint32_t count = 0;
  bool negative = false;

  constexpr Extent() = default;
  template <class... T, class = std::enable_if_t<(std::is_integral_v<T> && ...)>>
  constexpr Extent(T... numbers)
      : lanes{static_cast<std::uint64_t>(numbers)...}, count(sizeof...(T)),
        negative(((std::is_signed_v<T> && static_cast<std::int64_t>(numbers) < 0) || ...)) {}
};

// A number or an address that only the caller knows. To waive one, give 0.
struct Supplied {
  std::string_view name;
  std::uint64_t bits;
  bool negative = false;
  Optional<double> real = {};  // For a float, which also takes an integer.

  template <class T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
  constexpr Supplied(std::string_view field, T number) : name(field), bits(0), real(number) {}
  template <class T, class = std::enable_if_t<std::is_integral_v<T>>>
  constexpr Supplied(std::string_view field, T number)
      : name(field), bits(static_cast<std::uint64_t>(number)),
        negative(std::is_signed_v<T> && static_cast<std::int64_t>(number) < 0) {}
  template <class T>
  Supplied(std::string_view field, T *address)
      : name(field), bits(reinterpret_cast<std::uintptr_t>(address)) {}
  constexpr Supplied(std::string_view field, std::nullptr_t) : name(field), bits(0) {}
};

// Sizes count work-items, so a CUDA or HIP grid is multiplied by its block first.
struct Launch {
  Extent global_size;
  Extent local_size;
  Extent global_offset;
  Span<const Supplied> supplied;
  std::uint64_t dynamic_local_size;  // For the kernel's unsized local array (`extern __shared__`).

  constexpr Launch(Extent global, Extent local, Extent offset = {},
                   Span<const Supplied> values = {}, std::uint64_t dynamic_local_bytes = 0)
      : global_size(global), local_size(local), global_offset(offset), supplied(values),
        dynamic_local_size(dynamic_local_bytes) {}

  // Why this is no launch; empty when it is one.
  constexpr std::string_view fault() const {
    const std::uint32_t count = global_size.count;
    if (!count) return "a launch has 1 to 3 dimensions";
    if (local_size.count != count || (global_offset.count && global_offset.count != count))
      return "the launch's sizes and offset differ in dimensions";
    if (global_size.negative || local_size.negative || global_offset.negative)
      return "a launch takes no negative numbers";
    for (std::uint32_t lane = 0; lane < count; ++lane)
      if (!global_size.lanes[lane] || !local_size.lanes[lane]) return "a launch's sizes start at 1";
    return {};
  }

  // For a launch without a fault. Nothing if the sizes do not give this source, or it overflows.
  constexpr Optional<std::uint64_t> value(Source source, std::uint32_t lane) const {
    if (lane >= 3) return {};
    const bool used = lane < global_size.count;
    const std::uint64_t size = used ? global_size.lanes[lane] : 1;
    const std::uint64_t local = used ? local_size.lanes[lane] : 1;
    if (source == Source::Dimensions) return global_size.count;
    const auto derived = detail::formula(source, size, local, global_offset.lanes[lane]);
    const bool wrapped = source == Source::PaddedGlobalSize && *derived < size;
    return wrapped ? Optional<std::uint64_t>() : derived;
  }
};

}  // namespace gpuabi
