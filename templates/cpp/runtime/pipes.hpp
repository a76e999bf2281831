// Choosing the library function behind a pipe builtin.
#pragma once

#include "fields.hpp"
#include "types.hpp"

namespace gpuabi {

struct PipeCall {
  std::string_view symbol;
  // Roles: pipe, reservation, index, count, packet; in a generic call, then size and align.
  Span<const std::string_view> operands;
  std::string_view returns;         // i32, reservation or void.
  Optional<Type> packet_type;  // What a specialised function moves.
};

struct PipeSpecialization {
  std::uint32_t size;
  std::string_view symbol;
};

struct PipeBuiltin {
  std::string_view name = {};
  Span<const std::string_view> operands = {};  // Of the generic call.
  std::string_view returns = {};
  Span<const PipeSpecialization> specialized = {};

  constexpr PipeCall select(std::uint64_t size, std::uint64_t align) const {
    for (const PipeSpecialization &entry : specialized) {
      if (entry.size != size || size != align) continue;
      const Type packet =
          size <= 8 ? types::integer(8 * entry.size) : types::vector(types::i64, size / 8);
      return {entry.symbol, {operands.data(), operands.size() - 2}, returns, packet};
    }
    return {name, operands, returns, {}};
  }
};

}  // namespace gpuabi
