// A caller's value as the bytes of its type.
#pragma once

#include "data_layout.hpp"
#include "numbers.hpp"

namespace gpuabi {

// Bytes that are already laid out, and are copied untouched. A trivially copyable struct or union
// is taken the same way without this.
struct Raw {
  const void *data;
  std::size_t size;
};

template <class... T>
struct Members {};

template <class First, class... Rest>
struct Members<First, Rest...> {
  const First &first;
  Members<Rest...> rest;
};

// A struct, an array or a vector, member by member. It refers to its operands, so use it in the
// call to `pack` itself. Arrays and containers are taken the same way without this.
constexpr Members<> members() { return {}; }

template <class First, class... Rest>
constexpr Members<First, Rest...> members(const First &first, const Rest &...rest) {
  return {first, members(rest...)};
}

namespace detail {

// Why a value does not suit its type, or null. The functions below write nothing to a null `out`,
// which lets a caller check every value before it touches the buffer.
using Unfit = const char *;

inline constexpr Unfit out_of_range = "the value is outside the range of its type";
inline constexpr Unfit wrong_size = "the value's size is not that of its type";

template <class T>
inline constexpr bool is_members = false;
template <class... T>
inline constexpr bool is_members<Members<T...>> = true;

template <class T, class = void>
inline constexpr bool is_container = std::is_array_v<T>;
template <class T>
inline constexpr bool is_container<
    T, std::void_t<decltype(std::declval<const T &>()[std::declval<const T &>().size()])>> = true;

template <class T>
inline constexpr bool is_sequence = is_members<T> || is_container<T>;
template <class T>
inline constexpr bool is_address = std::is_pointer_v<T> || std::is_null_pointer_v<T>;
template <class T>
inline constexpr bool is_number = is_integer<T> || std::is_floating_point_v<T> || is_address<T>;

template <class T>
GPUABI_INLINE Raw to_raw(const T &value) {
  static_assert((std::is_class_v<T> || std::is_union_v<T>) && std::is_trivially_copyable_v<T>,
                "pass a number, a pointer, a sequence, or a trivially copyable struct");
  return {&value, sizeof value};
}
GPUABI_INLINE Raw to_raw(const Raw &value) { return value; }

// An integer, a float or a pointer, or one lane of a vector.
struct Scalar {
  TypeKind kind = TypeKind::Opaque;
  std::uint64_t bits = 0;
  FloatFormat format = {};
};

constexpr Scalar scalar_of(const DataLayout &layout, const Type &type) {
  if (type.kind != TypeKind::Float) return {type.kind, layout.lane_bits(type)};
  const FloatFormat format = type.name == "half"     ? FloatFormat{5, 10}
                             : type.name == "bfloat" ? FloatFormat{8, 7}
                             : type.name == "float"  ? FloatFormat{8, 23}
                             : type.name == "double" ? FloatFormat{11, 52}
                             : type.name == "fp128"  ? FloatFormat{15, 112}
                                                     : FloatFormat{};
  return {type.kind, type.bits, format};
}

template <class T>
GPUABI_INLINE Unfit scalar_bits(const Scalar &scalar, const T &value, Wide &bits) {
  if (scalar.kind > TypeKind::Pointer) return "it takes a sequence or raw bytes";
  if constexpr (is_address<T>) {
    if (scalar.kind != TypeKind::Pointer) return "it takes a number, not a pointer";
    if constexpr (std::is_pointer_v<T>) bits = to_wide(reinterpret_cast<std::uintptr_t>(value));
  } else if constexpr (is_number<T>) {
    if (std::is_same_v<T, bool> && scalar.kind != TypeKind::Integer) return "it takes no bool";
    if (scalar.kind == TypeKind::Float) {
      if (!scalar.format.exponent_bits) return "its type takes raw bytes only";
      if constexpr (is_integer<T>)
        return float_bits(to_wide(value), scalar.format, bits) ? nullptr : out_of_range;
      else
        return float_bits(value, scalar.format, bits) ? nullptr : out_of_range;
    }
    if constexpr (is_integer<T>)
      bits = to_wide(value);
    else
      return "it takes an integer, not a float";
  } else {
    return "it takes a single number";
  }
  return bits.fits(scalar.bits) ? nullptr : out_of_range;
}

// Calls `visit(index, member)` until one is unfit.
template <class Visit, class... T>
Unfit each_member(const Members<T...> &value, Visit &visit, std::uint64_t index = 0) {
  if constexpr (sizeof...(T) == 0) {
    return (void)value, (void)visit, (void)index, nullptr;
  } else {
    const Unfit unfit = visit(index, value.first);
    return unfit ? unfit : each_member(value.rest, visit, index + 1);
  }
}

template <class... T>
constexpr std::uint64_t length(const Members<T...> &) {
  return sizeof...(T);
}

template <class T>
constexpr std::uint64_t length(const T &value) {
  if constexpr (std::is_array_v<T>)
    return (void)value, std::extent_v<T>;
  else
    return static_cast<std::uint64_t>(value.size());
}

template <class Visit, class T>
Unfit each_member(const T &value, Visit &visit) {
  for (std::size_t index = 0; index < length(value); ++index)
    if (const Unfit unfit = visit(index, value[index])) return unfit;
  return nullptr;
}

// `out` holds zeros, at least as many as the type's store size.
template <class T>
Unfit encode(const DataLayout &layout, const Type &type, const T &value, unsigned char *out) {
  const Shape shape = layout.shape(type);
  const Word word{out, shape.store_size, layout.big_endian};
  if constexpr (is_number<T>) {
    const Scalar scalar = scalar_of(layout, type);
    Wide bits;
    if (const Unfit unfit = scalar_bits(scalar, value, bits)) return unfit;
    if (out) word.put(0, scalar.bits, bits);
    return nullptr;
  } else if constexpr (is_sequence<T>) {
    if (type.kind <= TypeKind::Pointer) return "it takes a single number";
    if (length(value) != type.count) return "the value has the wrong number of members";
    std::uint64_t end = 0;
    auto visit = [&](std::uint64_t index, const auto &member) -> Unfit {
      const Type inner = type.member(index);
      if (type.kind == TypeKind::Vector) {
        // A vector is stored as one integer, with no gaps between lanes of any width.
        const Scalar lane = scalar_of(layout, inner);
        Wide bits;
        if (const Unfit unfit = scalar_bits(lane, member, bits)) return unfit;
        const std::uint64_t position = layout.big_endian ? type.count - 1 - index : index;
        if (out) word.put(position * lane.bits, lane.bits, bits);
        return nullptr;
      }
      const Shape placed = layout.shape(inner);
      const std::uint64_t start = type.packed ? end : round_up(end, placed.align);
      end = start + placed.size;
      return encode(layout, inner, member, out ? out + start : nullptr);
    };
    return each_member(value, visit);
  } else {
    const Raw raw = to_raw(value);
    if (raw.size != shape.size) return wrong_size;
    if (out && raw.size) std::memcpy(out, raw.data, raw.size);
    return nullptr;
  }
}

}  // namespace detail
}  // namespace gpuabi
