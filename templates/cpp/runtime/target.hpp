// The tables and functions that a generated header fills in for one target.
#pragma once

#include "annotations.hpp"
#include "images.hpp"
#include "kernel.hpp"
#include "pipes.hpp"
#include "records.hpp"

namespace gpuabi {

// What an IR type stands for in the source language.
struct Spelling {
  std::string_view text = {};  // `%` and a typed pointer's pointee, or an opaque type.
  std::string_view type_name = {};
  Access access = {};
  std::string_view qualifier = {};
};

struct CallingConvention {
  std::string_view name;
  std::uint32_t number;
};

// Any one of these makes a defined function a kernel.
struct KernelMarks {
  Span<const CallingConvention> calling_conventions = {};
  std::string_view annotation = {};
  // A list of nodes: the function, then nodes that each hold a key and its values.
  std::string_view named_metadata = {};
  std::string_view function_attribute = {};
};

// Keys of function metadata with one entry per parameter. The first that is present counts.
struct ArgumentMetadata {
  Words name = {};
  Words type_name = {};
  Words declared_type = {};
  Words access = {};
  Words qualifiers = {};
  Words source_space = {};
};

// Processors that lay out arguments alike.
struct Family {
  std::string_view name = {};
  Span<const std::string_view> patterns = {};
  std::uint64_t base = 0;  // The address, as far as alignment goes, of the first argument.
  Optional<std::uint64_t> base_up_to = {};  // The base is 0 for arguments that take more.
};

struct Limit {
  std::uint64_t size = 0;
  std::string_view reason = {};
  std::string_view family = {};  // If set, the only processors that it holds for.
  // If set, it holds where the features have +<feature><n>, n < below.
  std::string_view feature = {};
  std::uint32_t below = 0;
};

// A header, or the implicit arguments that follow the declared ones.
struct Block {
  std::uint32_t size = 0;
  std::uint32_t align = 0;
  Span<const Field> fields = {};
  std::string_view size_attribute = {};  // A function attribute whose value replaces `size`.
  bool omit_past_size = false;
  Extension extension = {};
  Span<const Route> routes = {};  // At most one.
};

// Implicit arguments without fixed offsets: after the one that they describe, or trailing.
struct Companion {
  std::string_view name = {};
  std::string_view type_name = {};  // A declared parameter of this type is the companion itself.
  Span<const Field> fields = {};
  Extension extension = {};
  std::uint32_t align = 0;   // Of a trailing one, whose lanes together are padded to a multiple.
  bool is_repeated = false;  // A trailing one is there for each parameter that `is_inserted` picks.
};

struct LocalMemory {
  std::uint32_t address_space = 0;
  std::uint32_t raise_align_up_to = 0;
  // With `unknown`, only a compiler's output tells the static size.
  std::string_view allocator = {};
  std::uint32_t reserved = 0;  // Bytes that the system keeps at the start,
  Span<const std::string_view> reserved_on = {};  // on the processors that fit these patterns.
};

// Where IR states one bound. The first place that a kernel has counts.
struct LaunchBound {
  std::string_view name = {};
  std::string_view annotation = {};
  std::string_view metadata = {};
  std::string_view flag_attribute = {};  // Turns the bound on, unless its value is `false`.
  std::string_view range_attribute = {};  // Holds `least,most`.
  std::uint32_t otherwise = 0;  // For a kernel that states none; 0 is no bound.
};

class Passed;
struct Context;
struct Verdict;
struct Slot;

struct Target {
  std::string_view name;
  std::string_view triple;
  const DataLayout &data_layout;
  Span<const AddressSpaceInfo> address_spaces;
  Span<const Image> images;
  Span<const Spelling> spellings;
  KernelMarks kernels;
  ArgumentMetadata argument_metadata;
  std::string_view annotation_metadata;
  Span<const AnnotationKey> annotation_keys;
  Words watched_calls;  // Patterns of the functions that conditions ask about.
  std::string_view default_cpu;
  Span<const Family> families;

  bool fixed_offsets;        // Whether IR alone tells them.
  std::string_view offsets;  // The spec's word for who does: fixed, consumer, stated or indirect.
  Words facts;               // What a caller can state about a kernel.
  bool appends_local_variables;
  Words inline_attributes;  // Which of byval and byref put the pointee in the buffer.
  std::uint32_t min_align;
  std::uint32_t min_buffer_align;
  std::uint32_t size_multiple;
  Span<const Limit> limits;
  Block header;
  Block implicit;
  Span<const Companion> companions;
  Span<const Companion> trailing;
  Optional<LocalMemory> local_memory;
  Span<const LaunchBound> launch_bounds;

  Span<const std::uint32_t> constant_spaces;
  Span<const PipeBuiltin> pipes;
  Span<const Record> records;

  Verdict (&kind_of)(const Passed &, const Context &);
  Slot (&slot_of)(const Passed &, const Context &);
  bool (&has_implicit)(const Context &);
  bool (&is_listed)(const Field &, const Context &);
  bool (&is_inserted)(const Companion &, const Passed &, const Context &);

  constexpr bool has_offsets(const Function &function) const {
    return fixed_offsets || (offsets == "stated" && function.stated);
  }

  // The most arguments that a signature with this many parameters can have.
  constexpr std::size_t capacity(std::size_t parameters) const {
    std::size_t each = 1, once = implicit.fields.size();
    for (const Companion &companion : companions) each += companion.fields.size();
    for (const Companion &group : trailing) (group.is_repeated ? each : once) += group.fields.size();
    return parameters * each + once;
  }
};

}  // namespace gpuabi
