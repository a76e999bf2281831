// Slots at fixed offsets: implicit arguments, and the members of records.
#pragma once

#include "types.hpp"

namespace gpuabi {

// Where a launcher gets a field's value. Unused dimensions count as size 1 and offset 0.
enum class Source : std::uint8_t {
  None = 0,  // An argument that the caller passes.
  GlobalSize = 1,
  GlobalOffset = 2,
  LocalSize = 3,
  Groups = 4,            // Global size over local size, rounded up.
  FullGroups = 5,        // The same, rounded down.
  Remainder = 6,         // Global size modulo local size.
  PaddedGlobalSize = 7,  // `Groups` times local size.
  Dimensions = 8,
  DynamicLocalSize = 9,  // Bytes of local memory that the launch adds to the kernel's own.
  Supplied = 10,         // Only the caller knows it.
  Constant = 11,
};

struct BitField {
  std::string_view name;
  std::uint32_t shift;
  std::uint32_t width;

  constexpr std::uint64_t mask() const { return ~std::uint64_t{0} >> (64 - width) << shift; }
  constexpr std::uint64_t get(std::uint64_t word) const { return (word & mask()) >> shift; }
  constexpr std::uint64_t put(std::uint64_t value) const { return value << shift & mask(); }
};

// One lane of a spec's field.
struct Field {
  std::string_view name;
  std::uint32_t offset = 0;  // From the start of its block or record.
  std::uint32_t size = 0;    // Of one element. It is also the alignment.
  Source source = Source::Supplied;
  std::uint32_t lane = 0;      // The dimension that a per-dimension source is read in.
  std::uint64_t constant = 0;  // Its bits.
  bool is_signed = false;
  std::uint32_t length = 0;  // The number of elements of an array; 0 for a scalar.
  Span<const BitField> bits = {};
  bool is_float = false;
  Optional<std::uint32_t> points_to = {};  // The address space, when it holds an address.
  std::uint32_t index = 0;  // Its member of a record's LLVM type.

  constexpr std::uint32_t end() const { return offset + size * (length ? length : 1); }
  constexpr Type element() const {
    if (points_to) return types::pointer(*points_to);
    return !is_float ? types::integer(8 * size) : size == 4 ? types::f32 : types::f64;
  }

  // Copies with one thing changed, for use in a table.
  template <class T>
  constexpr Field with(T Field::*member, T value) const {
    Field copy = *this;
    copy.*member = value;
    return copy;
  }
  constexpr Field with_constant(std::uint64_t value) const { return with(&Field::constant, value); }
  constexpr Field with_signed(bool value) const { return with(&Field::is_signed, value); }
  constexpr Field with_length(std::uint32_t value) const { return with(&Field::length, value); }
  constexpr Field with_bits(Span<const BitField> value) const { return with(&Field::bits, value); }
  constexpr Field with_float(bool value) const { return with(&Field::is_float, value); }
  constexpr Field with_points_to(std::uint32_t space) const {
    return with(&Field::points_to, Optional<std::uint32_t>(space));
  }
  constexpr Field with_index(std::uint32_t value) const { return with(&Field::index, value); }
};

}  // namespace gpuabi
