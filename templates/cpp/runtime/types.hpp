// The types of kernel parameters, as LLVM has them.
#pragma once

#include "text.hpp"

namespace gpuabi {

enum class TypeKind : std::uint8_t {
  Integer = 0,
  Float = 1,
  Pointer = 2,
  Vector = 3,
  Array = 4,
  Struct = 5,
  Opaque = 6,
};

// Build these with the functions in `types`. An array or a struct refers to its members, which
// must outlive it.
struct Type {
  TypeKind kind = TypeKind::Opaque;
  TypeKind lane_kind = TypeKind::Opaque;  // Of a vector's elements; else the same as `kind`.
  bool packed = false;
  std::uint32_t bits = 0;           // Of an integer or a float, or of a vector's.
  std::uint32_t address_space = 0;  // Of a pointer, or of a vector's.
  std::uint64_t count = 0;          // A vector's or an array's elements, or a struct's members.
  const Type *members = nullptr;    // A struct's members, or an array's one element type.
  std::string_view name;            // LLVM's spelling of a float or of an opaque type.
  std::uint32_t rows = 0;           // Of a matrix, which is an array of column vectors.
  bool row_major = false;

  // The type of a vector's or an array's elements, or of a struct's member.
  constexpr Type member(std::uint64_t index = 0) const {
    if (kind == TypeKind::Struct) return members[index];
    if (rows) return {TypeKind::Vector, lane_kind, false, bits, address_space, rows, nullptr, name};
    if (kind == TypeKind::Array) return *members;
    return {lane_kind, lane_kind, false, bits, address_space, 0, nullptr, name};
  }
};

namespace types {

constexpr Type integer(std::uint32_t bits) {
  return {TypeKind::Integer, TypeKind::Integer, false, bits, 0, 0, nullptr, {}};
}

constexpr Type floating(std::string_view name, std::uint32_t bits) {
  return {TypeKind::Float, TypeKind::Float, false, bits, 0, 0, nullptr, name};
}

// Takes a number, or a target's AddressSpace.
template <class Space = unsigned>
constexpr Type pointer(Space address_space = {}) {
  const auto number = static_cast<std::uint32_t>(address_space);
  return {TypeKind::Pointer, TypeKind::Pointer, false, 0, number, 0, nullptr, {}};
}

constexpr Type vector(Type element, std::uint64_t count) {
  element.lane_kind = element.kind;
  element.kind = TypeKind::Vector;
  element.count = count;
  return element;
}

constexpr Type array(const Type &element, std::uint64_t count) {
  return {TypeKind::Array, TypeKind::Array, false, 0, 0, count, &element, {}};
}
Type array(const Type &&, std::uint64_t) = delete;  // It would dangle: name the element type.

// Only a block layout tells it from any other array of vectors.
constexpr Type matrix(Type element, std::uint32_t columns, std::uint32_t rows,
                      bool row_major = false) {
  element = vector(element, rows ? columns : 0);  // With no rows it stays a vector of no size.
  if (rows) element.kind = TypeKind::Array;
  element.rows = rows;
  element.row_major = row_major;
  return element;
}

constexpr Type structure(Span<const Type> members, bool packed = false) {
  return {TypeKind::Struct, TypeKind::Struct, packed, 0, 0, members.size(), members.data(), {}};
}

// A type with no layout of its own, such as a target extension type.
constexpr Type opaque(std::string_view spelling) {
  return {TypeKind::Opaque, TypeKind::Opaque, false, 0, 0, 0, nullptr, spelling};
}

inline constexpr Type i1 = integer(1);
inline constexpr Type i8 = integer(8);
inline constexpr Type i16 = integer(16);
inline constexpr Type i32 = integer(32);
inline constexpr Type i64 = integer(64);
inline constexpr Type i128 = integer(128);
inline constexpr Type f16 = floating("half", 16);
inline constexpr Type bf16 = floating("bfloat", 16);
inline constexpr Type f32 = floating("float", 32);
inline constexpr Type f64 = floating("double", 64);
inline constexpr Type f128 = floating("fp128", 128);

}  // namespace types
}  // namespace gpuabi
