// Sizes, alignments, strides and offsets under a block layout rule.
#pragma once

#include "data_layout.hpp"

namespace gpuabi {

enum class VectorAlign : std::uint8_t {
  PowerOfTwo = 0,
  Element = 1,
};

// In bytes.
struct Footprint {
  std::uint64_t size = 0;
  std::uint64_t align = 1;
  // Between an array's elements, a matrix's columns, or a row-major matrix's rows.
  std::uint64_t stride = 0;
  std::string_view fault = {};  // Why the type has no footprint; empty when it has one.
};

// The data layout gives only the scalars.
struct BlockLayout {
  std::string_view name;
  VectorAlign vector_align;
  std::uint64_t min_array_align;
  std::uint64_t min_matrix_align;
  std::uint64_t min_struct_align;
  bool final_padding;

  // A struct's offsets go to `offsets`, as far as it has room.
  constexpr Footprint footprint(const DataLayout &scalars, const Type &type,
                                Span<std::uint64_t> offsets = {}) const {
    if (type.kind == TypeKind::Struct) return of_struct(scalars, type, offsets);
    if (type.kind == TypeKind::Array && type.row_major)
      return repeated(scalars, types::vector(type.member().member(), type.count), type.rows,
                      min_matrix_align);
    if (type.kind == TypeKind::Array)
      return repeated(scalars, type.member(), type.count,
                      type.rows ? min_matrix_align : min_array_align);

    const bool is_vector = type.kind == TypeKind::Vector;
    const Shape lane = scalars.shape(is_vector ? type.member() : type);
    if (!is_vector || !lane.fault.empty()) return {lane.size, lane.align, 0, lane.fault};
    if (type.count > max_bytes / lane.size) return too_large();
    const std::uint64_t size = type.count * lane.size;
    if (!size) return {0, 1, 0, "its type has no size"};
    return {size, vector_align == VectorAlign::Element ? lane.align : power_of_two_ceiling(size)};
  }

private:
  static constexpr std::uint64_t max_bytes = std::uint64_t{1} << 32;
  static constexpr Footprint too_large() {
    return {0, 1, 0, "its type is larger than the limit of 4 GiB"};
  }

  constexpr Footprint repeated(const DataLayout &scalars, const Type &type, std::uint64_t count,
                               std::uint64_t least) const {
    const Footprint element = footprint(scalars, type);
    if (!element.fault.empty()) return element;
    const std::uint64_t align = element.align > least ? element.align : least;
    const std::uint64_t stride = round_up(element.size, align);
    if (stride && count > 2 * max_bytes / stride) return too_large();
    const std::uint64_t size = stride * count - (final_padding || !count ? 0 : stride - element.size);
    return size > max_bytes ? too_large() : Footprint{size, align, stride};
  }

  constexpr Footprint of_struct(const DataLayout &scalars, const Type &type,
                                Span<std::uint64_t> offsets) const {
    if (type.packed) return {0, 1, 0, "a block cannot hold a packed struct"};
    std::uint64_t end = 0, align = min_struct_align;
    for (std::uint64_t index = 0; index < type.count; ++index) {
      const Footprint member = footprint(scalars, type.member(index));
      if (!member.fault.empty()) return member;
      end = round_up(end, member.align);
      if (index < offsets.size()) offsets[index] = end;
      end += member.size;
      if (member.align > align) align = member.align;
    }
    const std::uint64_t size = final_padding ? round_up(end, align) : end;
    return size > max_bytes ? too_large() : Footprint{size, align};
  }
};

}  // namespace gpuabi
