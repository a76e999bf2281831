// A kernel as its author declared it: the input of a classifier. No text is copied or owned.
#pragma once

#include "types.hpp"

namespace gpuabi {

enum class Access : std::uint8_t { None = 0, ReadOnly = 1, WriteOnly = 2, ReadWrite = 3 };

constexpr std::string_view name_of(Access access) {
  constexpr std::string_view names[] = {"", "read_only", "write_only", "read_write"};
  return names[static_cast<std::size_t>(access)];
}

struct Parameter {
  Type type;
  std::string_view name;
  Optional<Type> byval;
  Optional<Type> byref;
  std::uint64_t align = 0;        // 0 when it has no such attribute.
  std::uint64_t stack_align = 0;  // The `alignstack` attribute.
  Words attributes;               // The names of any others, such as `signext`.
  std::string_view type_name;     // The source language's, with typedefs resolved: `image2d_t`.
  std::string_view declared_type;  // The same name as it was written.
  Access access = Access::None;
  Words qualifiers;               // The source language's, such as `pipe`.
  std::string_view pointee_name;  // The struct that a typed pointer points to, without its `%`.
  Words annotations;              // The spec's names for the annotations that mark it.
  Words passed_to;                // Functions that the kernel hands it to.
  std::uint64_t source_space = 0;  // The source language's number for a pointer's address space.
  bool dead = false;               // The optimised kernel never reads it.

  constexpr Parameter() = default;
  constexpr Parameter(Type of, std::string_view named = {}) : type(of), name(named) {}

  // Copies with one thing changed, for use in a list: `Parameter(ptr).with_byval(blob, 16)`.
  constexpr Parameter with_byval(Type pointee, std::uint64_t alignment = 0) const {
    Parameter copy = with_align(alignment);
    copy.byval = pointee;
    return copy;
  }
  constexpr Parameter with_byref(Type pointee, std::uint64_t alignment = 0) const {
    Parameter copy = with_align(alignment);
    copy.byref = pointee;
    return copy;
  }
  constexpr Parameter with_align(std::uint64_t alignment) const {
    Parameter copy = *this;
    if (alignment) copy.align = alignment;
    return copy;
  }
  constexpr Parameter with_attributes(Words names) const {
    Parameter copy = *this;
    copy.attributes = names;
    return copy;
  }
  constexpr Parameter with_type_name(std::string_view spelled, Access mode = Access::None) const {
    Parameter copy = *this;
    copy.type_name = spelled;
    copy.access = mode;
    return copy;
  }
};

// What a layout depends on besides the parameters.
struct Function {
  std::string_view cpu;
  Words attributes;  // Function attributes, as `name` or `name=value`.
  std::string_view linkage = "external";
  bool address_taken = false;
  Words named_metadata;  // The names of the module's named metadata, without their `!`.
  Words module_calls;    // Declared functions that the module calls as builtins.
  Words listed_with;     // The keys, in order, of its node in the metadata that lists kernels.
  Words launch_bounds;   // Its annotations that are counts, as `max_threads=64,2`.
  Words metadata;        // Its metadata that holds numbers, as `reqd_work_group_size=8,2,1`.
  bool uses_dynamic_local = false;  // It, or a callee, uses an unsized variable in local memory.
  Optional<std::uint64_t> static_local_size = 0;  // Nothing when only a compiler can tell.
  Optional<Words> stated;  // Those of `Target::facts` that hold. Nothing when nobody knows.

  constexpr Function() = default;
  constexpr explicit Function(std::string_view processor, Words function_attributes = {})
      : cpu(processor), attributes(function_attributes) {}
};

}  // namespace gpuabi
