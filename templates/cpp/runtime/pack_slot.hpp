// One argument's value as the bytes of its slot, which may be wider or narrower than its type.
#pragma once

#include "kernel.hpp"
#include "pack_result.hpp"

namespace gpuabi::detail {

// What packing needs of an argument, as plain numbers that an optimiser can fold.
struct Cell {
  Kind kind = Kind::Unknown;
  bool has_slot = false;
  bool big_endian = false;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Scalar scalar = {};
  Extension extension = Extension::None;  // None unless an integer grows to fill the slot.
  std::uint64_t type_size = 0;
  std::uint64_t api_size = 0;
  std::uint64_t pointee_align = 1;
};

constexpr Cell cell_of(const DataLayout &layout, const Argument &argument) {
  Cell cell{argument.kind, argument.offset.has_value(), layout.big_endian};
  cell.offset = argument.offset.value_or(0);
  cell.size = cell.type_size = cell.api_size = argument.size;
  if (argument.pointee_align) cell.pointee_align = argument.pointee_align;
  const Type &type = argument.type;
  const bool is_narrow = type.kind == TypeKind::Integer && type.bits < 8 * cell.size;
  const bool is_implicit_float = argument.kind == Kind::Implicit && type.kind == TypeKind::Float;
  if (argument.kind != Kind::Value && !is_narrow && !is_implicit_float) {
    cell.scalar = {TypeKind::Pointer, 8 * cell.size};  // An address, a handle or an offset.
    return cell;
  }
  cell.scalar = scalar_of(layout, type);
  if (type.kind != TypeKind::Opaque) cell.type_size = layout.size(type);
  cell.api_size = argument.api_size.value_or(cell.type_size);
  if (is_narrow && argument.extension != Extension::None)
    cell.extension = type.bits == 1 ? Extension::Zero : argument.extension;
  return cell;
}

GPUABI_INLINE void put_bits(const Cell &cell, Wide bits, unsigned char *slot) {
  const std::uint64_t width = cell.scalar.bits;
  if (cell.extension == Extension::None) {
    Word{slot, (width + 7) / 8, cell.big_endian}.put(0, width, bits);
    return;
  }
  const Word word{slot, cell.size, cell.big_endian};
  const bool fills = cell.extension == Extension::Sign && bits.bit(width - 1);
  word.put(0, width, bits);
  word.put(width, 8 * cell.size - width, to_wide(fills ? -1 : 0));
}

GPUABI_INLINE Unfit put_raw(const Cell &cell, Raw raw, unsigned char *slot) {
  if (raw.size != cell.size && raw.size != cell.type_size && raw.size != cell.api_size)
    return wrong_size;
  if (cell.extension == Extension::None || raw.size == cell.size) {
    const std::uint64_t size = raw.size < cell.size ? raw.size : cell.size;
    if (slot && size) std::memcpy(slot, raw.data, size);
    return nullptr;
  }
  const std::uint64_t stored = (cell.scalar.bits + 7) / 8;
  if (stored > 16 || stored > raw.size) return wrong_size;
  Wide bits;
  for (std::uint64_t index = 0; index < stored; ++index) {
    const std::uint64_t byte =
        static_cast<const unsigned char *>(raw.data)[cell.big_endian ? stored - 1 - index : index];
    (index < 8 ? bits.low : bits.high) |= byte << index % 8 * 8;
  }
  if (!bits.fits(cell.scalar.bits)) return out_of_range;
  if (slot) put_bits(cell, bits, slot);
  return nullptr;
}

// `buffer` holds zeros, or is null to check the value only.
template <class T>
GPUABI_INLINE Unfit put_value(const Cell &cell, const DataLayout &layout, const Type &type,
                              const T &value, unsigned char *buffer) {
  if (!cell.has_slot) return nullptr;
  unsigned char *const slot = buffer ? buffer + cell.offset : nullptr;
  if constexpr (is_number<T>) {
    Wide bits;
    if (const Unfit unfit = scalar_bits(cell.scalar, value, bits)) return unfit;
    if (cell.scalar.bits > 8 * cell.size) return "its slot is narrower than its type";
    if (slot) put_bits(cell, bits, slot);
    return nullptr;
  } else if constexpr (is_sequence<T>) {
    if (cell.scalar.kind <= TypeKind::Pointer) return "it takes a single number or address";
    if (cell.scalar.kind == TypeKind::Opaque) return "its type takes raw bytes only";
    if (layout.store_size(type) > cell.size) return "its slot is narrower than its type";
    return encode(layout, type, value, slot);
  } else {
    return put_raw(cell, to_raw(value), slot);
  }
}

}  // namespace gpuabi::detail
