// Fixed structs that a runtime and a kernel share, and the ways that a kernel reaches them.
#pragma once

#include "fields.hpp"
#include "types.hpp"

namespace gpuabi {

// A value that a kernel gets by calling a function, which is usually an intrinsic.
struct Read {
  std::string_view call = {};  // Empty where a route has no such step.
  Type returns = {};
  // An external global of that type; its address is the first operand.
  std::string_view variable = {};
  std::string_view variable_attribute = {};
  Span<const std::int64_t> operands = {};  // Further operands, each an i32.
  Optional<Type> view = {};  // To reinterpret the result as, before `lane` is taken.
  Optional<std::uint32_t> lane = {};
};

// An address held in a field of another record, reached by the route of the same name.
struct Link {
  std::string_view record = {};  // Empty where the base is a Read.
  std::string_view field = {};
};

// One way to get a pointer to a record: mask the base, cast it, then index it.
struct Route {
  std::string_view name = {};
  std::uint32_t address_space = 0;
  Read base = {};
  Link link = {};
  std::uint32_t clear_low_bits = 0;
  Read index = {};  // Counts whole records. It is signed, like every getelementptr index.
};

struct Record {
  std::string_view name = {};
  std::uint32_t size = 0;
  std::uint32_t align = 0;
  Span<const Field> fields = {};  // By offset.
  Type type = {};  // With byte arrays for the gaps.
  std::string_view type_name = {};
  bool big_endian = false;
  Optional<std::uint32_t> version = {};
  std::string_view function_attribute = {};  // Marks a kernel that needs the record.
  Span<const Route> routes = {};
};

}  // namespace gpuabi
