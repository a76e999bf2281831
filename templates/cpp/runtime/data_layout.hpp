// Sizes, alignments and member offsets under an LLVM data layout.
#pragma once

#include "types.hpp"

namespace gpuabi {

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

constexpr std::uint64_t power_of_two_ceiling(std::uint64_t value) {
  std::uint64_t power = value ? 1 : 0;
  while (power < value) power *= 2;
  return power;
}

struct PointerShape {
  std::uint32_t address_space;
  std::uint32_t bits;
  std::uint32_t align;
  std::uint32_t index_bits;  // The width at which address arithmetic wraps.
};

struct WidthAlignment {
  std::uint32_t bits;
  std::uint32_t align;
};

// In bytes.
struct Shape {
  std::uint64_t size = 0;        // The distance between array elements: 16 for <3 x i32>.
  std::uint64_t store_size = 0;  // What a store writes: 12 for <3 x i32>.
  std::uint64_t align = 1;
  std::string_view fault;  // Why the type has no shape; empty when it has one.
};

// Each table is sorted by its first column.
struct DataLayout {
  std::string_view text;
  bool big_endian;
  Span<const PointerShape> pointers;
  Span<const WidthAlignment> integers;
  Span<const WidthAlignment> floats;
  Span<const WidthAlignment> vectors;
  std::uint32_t aggregate_align;
  Span<const std::uint32_t> legal_integers;

  constexpr PointerShape pointer(std::uint32_t address_space) const {
    for (const PointerShape &entry : pointers)
      if (entry.address_space == address_space) return entry;
    return pointers[0];
  }

  // Of an integer, a float or a pointer, or of one lane of a vector.
  constexpr std::uint32_t lane_bits(const Type &type) const {
    return type.lane_kind == TypeKind::Pointer ? pointer(type.address_space).bits : type.bits;
  }

  constexpr Shape shape(const Type &type) const {
    if (type.kind == TypeKind::Struct) return struct_shape(type);
    if (type.kind == TypeKind::Array) {
      const Shape element = shape(type.member());
      if (!element.fault.empty()) return element;
      if (element.size && type.count > max_bytes / element.size) return too_large();
      return finish(element.size * type.count, element.align);
    }
    if (type.lane_kind > TypeKind::Pointer || !lane_bits(type)) return no_size();
    const std::uint64_t lanes = type.kind == TypeKind::Vector ? type.count : 1;
    if (!lanes) return no_size();
    if (lanes > 8 * max_bytes / lane_bits(type)) return too_large();
    const std::uint64_t bits = lanes * lane_bits(type);
    return finish((bits + 7) / 8, scalar_align(type, bits));
  }

  constexpr std::uint64_t size(const Type &type) const { return shape(type).size; }
  constexpr std::uint64_t store_size(const Type &type) const { return shape(type).store_size; }
  constexpr std::uint64_t align(const Type &type) const { return shape(type).align; }

  // Of a struct's member.
  constexpr std::uint64_t offset(const Type &type, std::uint64_t index) const {
    std::uint64_t end = 0;
    for (std::uint64_t before = 0;; ++before) {
      const Shape member = shape(type.member(before));
      if (!type.packed) end = round_up(end, member.align);
      if (before == index) return end;
      end += member.size;
    }
  }

  // The bytes that `getelementptr type, ptr p, indices...` adds to `p`. Nothing when an index
  // is outside a struct, or steps into a type without addressable members.
  constexpr Optional<std::int64_t> gep_offset(Type type,
                                                   Span<const std::int64_t> indices) const {
    if (!shape(type).fault.empty()) return {};
    std::uint64_t total = 0;  // Unsigned, so that it wraps as addresses do.
    for (std::size_t step = 0; step < indices.size(); ++step) {
      const auto index = static_cast<std::uint64_t>(indices[step]);
      if (step == 0) {
        total += index * size(type);
        continue;
      }
      if (type.kind == TypeKind::Struct && index < type.count) {
        total += offset(type, index);
      } else if (type.kind == TypeKind::Array) {
        total += index * size(type.member());
      } else if (type.kind == TypeKind::Vector && lane_bits(type) % 8 == 0) {
        total += index * (lane_bits(type) / 8);
      } else {
        return {};
      }
      type = type.member(index);
    }
    return static_cast<std::int64_t>(total);
  }

private:
  static constexpr std::uint64_t max_bytes = std::uint64_t{1} << 32;
  static constexpr Shape no_size() { return {0, 0, 1, "its type has no size"}; }
  static constexpr Shape too_large() {
    return {0, 0, 1, "its type is larger than the limit of 4 GiB"};
  }

  static constexpr Shape finish(std::uint64_t stored, std::uint64_t align) {
    return stored > max_bytes ? too_large() : Shape{round_up(stored, align), stored, align, {}};
  }

  constexpr Shape struct_shape(const Type &type) const {
    std::uint64_t end = 0, align = 1;
    for (std::uint64_t index = 0; index < type.count; ++index) {
      const Shape member = shape(type.member(index));
      if (!member.fault.empty()) return member;
      if (!type.packed) {
        end = round_up(end, member.align);
        if (member.align > align) align = member.align;
      }
      end += member.size;
    }
    const bool raised = !type.packed && aggregate_align > align;
    return finish(round_up(end, align), raised ? aggregate_align : align);
  }

  constexpr std::uint64_t scalar_align(const Type &type, std::uint64_t bits) const {
    if (type.kind == TypeKind::Pointer) return pointer(type.address_space).align;
    if (type.kind == TypeKind::Integer) {
      for (const WidthAlignment &entry : integers)
        if (entry.bits >= bits) return entry.align;
      return integers[integers.size() - 1].align;
    }
    for (const WidthAlignment &entry : type.kind == TypeKind::Float ? floats : vectors)
      if (entry.bits == bits) return entry.align;
    return power_of_two_ceiling((bits + 7) / 8);
  }
};

}  // namespace gpuabi
