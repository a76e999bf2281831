// A host's numbers as the bits of a kernel's integers and floats.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

// With a constant layout, every test on a slot folds away, but only after inlining.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define GPUABI_INLINE inline __attribute__((always_inline))
#else
#define GPUABI_INLINE inline
#endif

namespace gpuabi::detail {

template <class T>
inline constexpr bool is_int128 = false;
#if defined(__SIZEOF_INT128__)
__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 Uint128;
template <>
inline constexpr bool is_int128<Int128> = true;
template <>
inline constexpr bool is_int128<Uint128> = true;
#endif

template <class T>
inline constexpr bool is_integer = std::is_integral_v<T> || std::is_enum_v<T> || is_int128<T>;

// Two's complement. Past bit 127, every bit equals `negative`.
struct Wide {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  bool negative = false;

  GPUABI_INLINE bool bit(std::uint64_t index) const {
    return index < 128 ? (index < 64 ? low : high) >> index % 64 & 1 : negative;
  }

  // Whether all the bits from `first` up equal the sign.
  GPUABI_INLINE bool ends_before(std::uint64_t first) const {
    const std::uint64_t sign = negative ? ~std::uint64_t{0} : 0;
    if (first < 64) return high == sign && !((low ^ sign) >> first);
    return first >= 128 || !((high ^ sign) >> (first - 64));
  }

  // IR integers have no sign, so both the signed and the unsigned range are taken.
  GPUABI_INLINE bool fits(std::uint64_t bits) const {
    return negative ? bits > 1 && ends_before(bits - 1) : ends_before(bits);
  }
};

GPUABI_INLINE Wide to_wide(std::uint64_t bits, bool negative) {
  return {bits, negative ? ~std::uint64_t{0} : 0, negative};
}

template <class T>
GPUABI_INLINE Wide to_wide(T value) {
  if constexpr (std::is_enum_v<T>) {
    return to_wide(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (is_int128<T>) {
    const auto high = static_cast<std::uint64_t>(value >> 64);
    return {static_cast<std::uint64_t>(value), high, T(-1) < T(1) && high >> 63};
  } else if constexpr (std::is_signed_v<T>) {
    return to_wide(static_cast<std::uint64_t>(value), value < 0);
  } else {
    return {static_cast<std::uint64_t>(value), 0, false};
  }
}

// `size` bytes of memory that hold one integer.
struct Word {
  unsigned char *bytes;
  std::uint64_t size;
  bool big_endian;

  // Its bits from `first` on must be zero beforehand.
  GPUABI_INLINE void put(std::uint64_t first, std::uint64_t count, Wide value) const {
    const std::uint16_t one = 1;
    const bool both_little = *reinterpret_cast<const unsigned char *>(&one) && !big_endian;
    if (both_little && first % 8 == 0 && count % 8 == 0 && count <= 128) {
      const std::uint64_t words[] = {value.low, value.high};
      std::memcpy(bytes + first / 8, words, count / 8);
      return;
    }
    for (std::uint64_t index = 0; index < count; ++index)
      if (value.bit(index)) set(first + index);
  }

  GPUABI_INLINE void set(std::uint64_t index) const {
    byte(index) = static_cast<unsigned char>(byte(index) | 1 << index % 8);
  }

  GPUABI_INLINE unsigned char &byte(std::uint64_t bit) const {
    return bytes[big_endian ? size - 1 - bit / 8 : bit / 8];
  }
};

// An IEEE 754 binary format.
struct FloatFormat {
  int exponent_bits = 0;  // 0 for a format that is not one.
  int fraction_bits = 0;
};

// Rounds `magnitude` times 2 to the `scale`, to nearest even. False if that is infinity.
inline bool round_float(Wide magnitude, int scale, FloatFormat format, Wide &bits) {
  int top = 127;
  while (top >= 0 && !magnitude.bit(static_cast<unsigned>(top))) --top;
  bits = {};
  if (top < 0) return true;
  const int least = 2 - (1 << (format.exponent_bits - 1));
  const int exponent = top + scale > least ? top + scale : least;
  const int dropped = exponent - format.fraction_bits - scale;
  const auto source = [&](int at) { return at >= 0 && magnitude.bit(static_cast<unsigned>(at)); };
  const auto add = [&](std::uint64_t amount, int shift) {
    const std::uint64_t low = shift < 64 ? amount << shift : 0;
    bits.low += low;
    bits.high += (shift < 64 ? 0 : amount << (shift - 64)) + (bits.low < low);
  };

  for (int index = 0; index <= format.fraction_bits; ++index) add(source(dropped + index), index);
  bool past_half = false;
  for (int index = 0; index < dropped - 1 && index <= top; ++index) past_half |= source(index);
  add(source(dropped - 1) && (past_half || bits.bit(0)), 0);
  // The leading one of a normal number, and any carry out of it, land in the exponent.
  add(static_cast<std::uint64_t>(exponent - least), format.fraction_bits);
  const int shift = format.fraction_bits;
  const std::uint64_t biased = shift < 64 ? bits.low >> shift : bits.high >> (shift - 64);
  return biased < (1u << format.exponent_bits) - 1;
}

inline void set_bits(Wide &bits, int first, int count) {
  for (int index = first; index < first + count; ++index)
    (index < 64 ? bits.low : bits.high) |= std::uint64_t{1} << index % 64;
}

inline bool float_bits(Wide integer, FloatFormat format, Wide &bits) {
  const Wide negated{0 - integer.low, ~integer.high + !integer.low, false};
  if (!round_float(integer.negative ? negated : integer, 0, format, bits)) return false;
  set_bits(bits, format.exponent_bits + format.fraction_bits, integer.negative);
  return true;
}

inline bool convert_double(std::uint64_t source, FloatFormat format, Wide &bits) {
  const std::uint64_t leading = std::uint64_t{1} << 52, fraction = source % leading;
  const int biased = static_cast<int>(source >> 52 & 0x7ff);
  if (biased == 0x7ff) {
    const int quiet = fraction != 0;
    bits = {};
    set_bits(bits, format.fraction_bits - quiet, format.exponent_bits + quiet);
  } else {
    const Wide magnitude{biased ? leading + fraction : fraction, 0, false};
    if (!round_float(magnitude, (biased ? biased : 1) - 1075, format, bits)) return false;
  }
  set_bits(bits, format.exponent_bits + format.fraction_bits, static_cast<int>(source >> 63));
  return true;
}

template <class T>
GPUABI_INLINE bool float_bits(T value, FloatFormat format, Wide &bits) {
  static_assert(sizeof(T) <= 8, "convert a long double first, or pass its raw bytes");
  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> own;
  std::memcpy(&own, &value, sizeof own);
  if (format.fraction_bits == (sizeof(T) == 4 ? 23 : 52)) {
    bits = {own, 0, false};
    return true;
  }
  const double widened = value;
  if constexpr (sizeof(T) == 8) {
    const bool is_finite_float = widened >= -0x1.fffffep127 && widened <= 0x1.fffffep127;
    if (format.fraction_bits == 23 && is_finite_float)
      return float_bits(static_cast<float>(widened), format, bits);
  }
  std::uint64_t source;
  std::memcpy(&source, &widened, sizeof source);
  return convert_double(source, format, bits);
}

}  // namespace gpuabi::detail
