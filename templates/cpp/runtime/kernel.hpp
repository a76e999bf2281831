// A kernel's argument buffer: the output of a classifier.
#pragma once

#include "data_layout.hpp"
#include "fields.hpp"
#include "signature.hpp"

namespace gpuabi {

enum class Kind : std::uint8_t {
  Value = 0,
  Buffer = 1,
  LocalBuffer = 2,
  Image = 3,
  Sampler = 4,
  Pipe = 5,
  Queue = 6,
  Implicit = 7,
  Unknown = 8,
};

constexpr std::string_view name_of(Kind kind) {
  constexpr std::string_view names[] = {"value", "buffer", "local_buffer", "image",  "sampler",
                                        "pipe",  "queue",  "implicit",     "unknown"};
  return names[static_cast<std::size_t>(kind)];
}

// How a caller's value grows to fill a wider slot.
enum class Extension : std::uint8_t { None = 0, Zero = 1, Sign = 2 };

constexpr std::string_view name_of(Extension extension) {
  constexpr std::string_view names[] = {"", "zero", "sign"};
  return names[static_cast<std::size_t>(extension)];
}

// Why a target cannot pass a signature. True when there is such a reason.
struct Refusal {
  std::string_view reason;
  Optional<std::size_t> position;  // The parameter at fault, unless it is the whole kernel.

  constexpr explicit operator bool() const { return !reason.empty(); }
};

struct Argument {
  std::string_view name;                // Its parameter's, which may be empty, or its field's.
  Optional<std::size_t> index;     // Among those that a caller passes; none if implicit.
  Optional<std::size_t> position;  // The parameter that it comes from, or follows.
  Kind kind = Kind::Unknown;
  Optional<std::uint64_t> offset;  // Header included. None where the consumer chooses it.
  std::uint64_t size = 0;
  std::uint64_t align = 1;
  Type type;  // Of the caller's value: for byval and byref, the type that is stored inline.
  std::string_view rule;           // The rule that gave the kind.
  std::string_view slot_rule;      // The rule, if any, that gave the size and alignment.
  std::string_view address_space;  // Of a buffer, when the target has a name for it.
  std::string_view image;
  Access access = Access::None;
  std::uint64_t pointee_align = 0;        // Of the block that a local buffer stands for.
  std::uint64_t read_align = 1;           // The kernel is refused unless this divides `offset`.
  Optional<std::uint64_t> api_size;  // What the runtime's API expects from its caller.
  Extension extension = Extension::None;
  Source source = Source::None;  // With `lane` and `constant`: an implicit argument's value.
  std::uint32_t lane = 0;
  std::uint64_t constant = 0;
  bool bound = false;  // The driver binds it by other means, so it has no slot and no offset.
  bool dropped = false;  // The compiler removed it, so it has no slot and no offset.
  bool is_companion = false;  // It describes the argument at or before `position`, and takes its name.
  std::uint64_t pointee_size = 0;  // Of the local variable whose address it holds.
};

struct Classification : Argument {
  Refusal refusal;
};

// The work-groups that a kernel was compiled for. `pack` refuses any other launch.
struct GroupLimits {
  std::uint64_t most = 0;          // Work-items in one group, over all dimensions. 0 is no limit.
  std::uint64_t required[3] = {};  // The only local size, unless these are 0.
  bool uniform = false;            // The kernel assumes that the local size divides the global one.
};

// All of a layout but its arguments. When `refusal` is true, there are none and no size.
struct Kernel {
  Refusal refusal;
  std::size_t count = 0;               // Of arguments.
  Optional<std::uint64_t> size;   // The bytes that a launcher must supply.
  Optional<std::uint64_t> align;  // Both are none where the consumer chooses the offsets.
  Optional<std::uint64_t> buffer_align;  // What a launcher must give, which can exceed `align`.
  const DataLayout *data_layout = nullptr;
  std::string_view cpu;
  Span<const Field> header;  // What a runtime puts before the arguments.
  Optional<std::uint64_t> static_local_size;
  // What a local buffer's slot holds for the first free byte, if not `static_local_size`.
  Optional<std::uint64_t> first_local_offset;
  GroupLimits group;
  bool assumed_cpu = false;    // No known processor was named, so the default was taken.
  bool assumed_limit = false;  // It fits only under a version that was not named.

  constexpr explicit operator bool() const { return !refusal; }
};

template <std::size_t Capacity>
struct Layout : Kernel {
  // The first `count` are set: the declared ones in order, then the appended ones by offset.
  Argument arguments[Capacity ? Capacity : 1] = {};

  constexpr const Argument *begin() const { return arguments; }
  constexpr const Argument *end() const { return arguments + count; }
};

}  // namespace gpuabi
