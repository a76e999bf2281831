// A kernel's argument buffer from a caller's values. Nothing here allocates or throws.
//
//   pack(layout, buffer, launch, 2.0f, x, y, n)     for any layout
//   pack<layout>(buffer, launch, 2.0f, x, y, n)     for a constexpr one: as fast as a struct
//   pack(layout, buffer, launch, value_list(values, n))     for a number known at run time
//
// `launch` can be left out for a kernel without implicit arguments.
#pragma once

#include <utility>

#include "pack_record.hpp"
#include "pack_slot.hpp"
#include "placement.hpp"

namespace gpuabi {

// All of a kernel's values, in place of one operand for each. `value_list` makes it.
template <class Item>
struct ValueList {
  const Item *items;
  Optional<std::size_t> count;
  ~ValueList() {}  // Beside other operands, it would otherwise be copied as a struct.
};

// Each points to a value's bytes, as cuLaunchKernel's kernelParams do. That of a local buffer
// points to its size, as a std::size_t. Without a count there must be one for each argument.
inline ValueList<const void *> value_list(const void *const *pointers, Optional<std::size_t> count = {}) {
  return {pointers, count};
}

// Each size is checked. A local buffer has its size and null data, as for clSetKernelArg.
inline ValueList<Raw> value_list(const Raw *values, std::size_t count) { return {values, count}; }

namespace detail {

inline constexpr Unfit wrong_count = "the number of values is not that of the kernel's arguments";

constexpr std::string_view unpackable(const Kernel &kernel) {
  if (!kernel) return kernel.refusal.reason;
  return kernel.size ? "" : "its offsets are left to whoever compiles it";
}

// For a launch without a fault.
GPUABI_INLINE Unfit unfit_group(const GroupLimits &group, const Launch &launch) {
  std::uint64_t room = group.most;  // Dividing cannot overflow, as multiplying could.
  for (std::uint32_t lane = 0; lane < 3; ++lane) {
    const bool used = lane < launch.global_size.count;
    const std::uint64_t local = used ? launch.local_size.lanes[lane] : 1;
    if (group.required[lane] && local != group.required[lane])
      return "the local size is not the one that the kernel requires";
    if (group.most && !(room /= local)) return "the work-group is larger than the kernel allows";
    if (group.uniform && used && launch.global_size.lanes[lane] % local)
      return "the kernel assumes whole work-groups, so the local size must divide the global size";
  }
  return nullptr;
}

constexpr std::size_t count_passed(Span<const Argument> arguments) {
  std::size_t count = 0;
  for (const Argument &argument : arguments) count += argument.index.has_value();
  return count;
}

constexpr std::size_t position_of(Span<const Argument> arguments, std::size_t index) {
  std::size_t position = 0;
  while (arguments[position].index != index) ++position;
  return position;
}

// The argument that a companion describes, and takes the first part of its name from.
struct Owner {
  std::string_view name;
  Optional<std::size_t> index;
};

constexpr Owner owner_of(Span<const Argument> arguments, std::size_t position) {
  const Argument &companion = arguments[position];
  while (companion.is_companion && position--)
    if (const Argument &other = arguments[position];
        other.index && other.position.value_or(0) <= companion.position.value_or(0))
      return {other.name, other.index};
  return {};
}

// An unnamed owner is `arg<index>`.
inline const Supplied *find_owned(Span<const Supplied> values, Owner owner, std::string_view name) {
  if (!owner.index || !owner.name.empty()) return find_supplied(values, owner.name, name);
  char text[24];
  char *start = text + sizeof text;
  for (std::size_t rest = *owner.index; rest || start == text + sizeof text; rest /= 10)
    *--start = static_cast<char>('0' + rest % 10);
  std::memcpy(start -= 3, "arg", 3);
  return find_supplied(values, {start, static_cast<std::size_t>(text + sizeof text - start)}, name);
}

// One pass over a kernel's slots. The first has no buffer, and only checks.
struct Pass {
  const DataLayout &layout;
  const Launch *launch;
  unsigned char *buffer;
  std::uint64_t size;
  bool knows_static_size;
  std::uint64_t local_start;
  std::uint64_t local_end;
  bool knows_local_end;
  Packed &result;

  GPUABI_INLINE bool note(Unfit unfit, const Argument &argument) {
    if (unfit) result = {unfit, argument.name, argument.index};
    return !unfit;
  }

  template <class T>
  GPUABI_INLINE bool passed(const Cell &cell, const Argument &argument, const T &value) {
    if constexpr (std::is_same_v<T, Local>) {
      if (cell.kind != Kind::LocalBuffer) return note("Local is for a local buffer", argument);
      if (!knows_static_size)
        return note("only the compiler knows the kernel's static local memory", argument);
      const std::uint64_t start = round_up(local_end, cell.pointee_align);
      const bool wraps = start < local_end || start + value.nbytes < start;
      local_end = start + value.nbytes;
      if (wraps || (cell.size && local_end && !to_wide(local_end - 1).fits(8 * cell.size)))
        return note(out_of_range, argument);
      return note(put_value(cell, layout, argument.type, start, buffer), argument);
    } else {
      if (cell.kind == Kind::LocalBuffer) {
        if (!std::is_same_v<T, Raw>) return note("it takes Local{nbytes}", argument);
        knows_local_end = false;
      }
      return note(put_value(cell, layout, argument.type, value, buffer), argument);
    }
  }

  GPUABI_INLINE Unfit implicit_bits(const Cell &cell, const Argument &argument, Owner owner,
                                    Wide &bits) const {
    if (argument.source == Source::Constant) {
      bits = to_wide(static_cast<std::int64_t>(argument.constant));
    } else if (argument.source == Source::DynamicLocalSize) {
      bits.low = launch ? launch->dynamic_local_size : 0;
    } else if (argument.source == Source::Supplied) {
      const Supplied *given = launch ? find_owned(launch->supplied, owner, argument.name) : nullptr;
      if (!given) return "only the caller knows it; give it in Launch::supplied, or 0 to waive it";
      return supplied_bits(cell.scalar, *given, bits);
    } else {
      if (!launch) return needs_launch;
      const Optional<std::uint64_t> derived = launch->value(argument.source, argument.lane);
      if (!derived) return out_of_range;
      bits.low = *derived;
    }
    return nullptr;
  }

  GPUABI_INLINE bool implicit(const Cell &cell, const Argument &argument, Owner owner) {
    if (cell.offset + cell.size > size) return true;  // A shortened block still lists it.
    Wide bits;
    if (const Unfit unfit = implicit_bits(cell, argument, owner, bits))
      return note(unfit, argument);
    if (!bits.fits(cell.scalar.bits)) return note(out_of_range, argument);
    if (buffer) put_bits(cell, bits, buffer + cell.offset);
    return true;
  }
};

// `visit` takes a Pass through every slot, the caller's values first, and is false on a fault.
template <class Visit>
GPUABI_INLINE Packed in_two_passes(const Kernel &kernel, Destination out, const Launch *launch,
                                   const Visit &visit) {
  const std::uint64_t size = *kernel.size, start = kernel.static_local_size.value_or(0);
  if (out.size < size) return {too_small};
  if (launch && !launch->fault().empty()) return {launch->fault()};
  if (const Unfit unfit = launch ? unfit_group(kernel.group, *launch) : nullptr) return {unfit};
  const std::uint64_t first = kernel.first_local_offset.value_or(start);
  const std::uint64_t end = first + (launch ? launch->dynamic_local_size : 0);
  if (end < first) return {out_of_range};

  Packed result;
  const bool known = kernel.static_local_size.has_value();
  Pass check{*kernel.data_layout, launch, nullptr, size, known, first, end, known, result};
  Pass write = check;
  if (!visit(check)) return result;
  if (size) {
    write.buffer = static_cast<unsigned char *>(std::memset(out.data, 0, size));
    visit(write);
  }
  if (check.knows_local_end) {
    result.dynamic_local_memory = check.local_end - first;
    result.local_memory = check.local_end - first + start;
  }
  return result;
}

// These two are not forced inline, so that every call with a run-time layout shares their code.
template <class T>
bool pass_next(Pass &pass, const Argument *&next, const T &value) {
  while (!next->index) ++next;
  const Argument &argument = *next++;
  return pass.passed(cell_of(pass.layout, argument), argument, value);
}

inline bool pass_implicit(Pass &pass, const Kernel &kernel, Span<const Argument> arguments) {
  const auto implicit = [&](const Argument &argument, Owner owner) {
    return pass.implicit(cell_of(pass.layout, argument), argument, owner);
  };
  for (const Field &field : kernel.header)
    if (!implicit(to_argument(field, 0), {})) return false;
  for (std::size_t at = 0; at < arguments.size(); ++at)
    if (!arguments[at].index && !implicit(arguments[at], owner_of(arguments, at))) return false;
  return true;
}

template <class... T>
Packed pack_any(const Kernel &kernel, Span<const Argument> arguments, Destination out,
                const Launch *launch, const T &...values) {
  if (!unpackable(kernel).empty()) return {unpackable(kernel)};
  if (count_passed(arguments) != sizeof...(T)) return {wrong_count};
  return in_two_passes(kernel, out, launch, [&](Pass &pass) {
    [[maybe_unused]] const Argument *next = arguments.begin();
    return (pass_next(pass, next, values) && ...) && pass_implicit(pass, kernel, arguments);
  });
}

inline constexpr Unfit null_value = "the pointer to its value is null";

inline bool pass_item(Pass &pass, const Cell &cell, const Argument &argument, Raw raw) {
  if (!raw.data && cell.kind == Kind::LocalBuffer)
    return pass.passed(cell, argument, Local{raw.size});
  if (!raw.data && cell.has_slot && cell.size) return pass.note(null_value, argument);
  return pass.passed(cell, argument, raw);
}

inline bool pass_item(Pass &pass, const Cell &cell, const Argument &argument, const void *value) {
  Raw raw{value, static_cast<std::size_t>(cell.type_size < cell.size ? cell.type_size : cell.size)};
  if (cell.kind == Kind::LocalBuffer) {
    if (!value) return pass.note(null_value, argument);
    raw.data = nullptr;
    std::memcpy(&raw.size, value, sizeof raw.size);
  }
  return pass_item(pass, cell, argument, raw);
}

template <class Item>
Packed pack_any(const Kernel &kernel, Span<const Argument> arguments, Destination out,
                const Launch *launch, const ValueList<Item> &values) {
  if (!unpackable(kernel).empty()) return {unpackable(kernel)};
  const std::size_t count = count_passed(arguments);
  if (values.count.value_or(count) != count || (count && !values.items)) return {wrong_count};
  return in_two_passes(kernel, out, launch, [&](Pass &pass) {
    const Item *next = values.items;
    for (const Argument &argument : arguments)
      if (argument.index && !pass_item(pass, cell_of(pass.layout, argument), argument, *next++))
        return false;
    return pass_implicit(pass, kernel, arguments);
  });
}

// The same walk, unrolled over a constant layout.
template <const auto &kernel, class... T>
struct ConstantWalk {
  static constexpr Span<const Argument> arguments{kernel.arguments, kernel.count};
  Members<T...> values;

  template <std::size_t Index, class... Rest>
  GPUABI_INLINE static bool passed([[maybe_unused]] Pass &pass,
                                   [[maybe_unused]] const Members<Rest...> &rest) {
    if constexpr (sizeof...(Rest) == 0) {
      return true;
    } else {
      constexpr std::size_t at = position_of(arguments, Index);
      constexpr Cell cell = cell_of(*kernel.data_layout, arguments[at]);
      return pass.passed(cell, kernel.arguments[at], rest.first) &&
             passed<Index + 1>(pass, rest.rest);
    }
  }

  // The header's fields, then the arguments.
  template <std::size_t At>
  GPUABI_INLINE static bool implicit([[maybe_unused]] Pass &pass) {
    constexpr std::size_t fields = kernel.header.size();
    constexpr Argument argument =
        At < fields ? to_argument(kernel.header[At], 0) : arguments[At - fields];
    if constexpr (argument.index.has_value()) {
      return true;
    } else {
      constexpr Cell cell = cell_of(*kernel.data_layout, argument);
      constexpr Owner owner = At < fields ? Owner{} : owner_of(arguments, At - fields);
      return pass.implicit(cell, argument, owner);
    }
  }

  template <std::size_t... At>
  GPUABI_INLINE static bool all_implicit([[maybe_unused]] Pass &pass, std::index_sequence<At...>) {
    return (implicit<At>(pass) && ...);
  }

  GPUABI_INLINE bool operator()(Pass &pass) const {
    return passed<0>(pass, values) &&
           all_implicit(pass, std::make_index_sequence<kernel.header.size() + kernel.count>());
  }
};

template <const auto &kernel, class... T>
GPUABI_INLINE Packed pack_constant(Destination out, const Launch *launch, const T &...values) {
  static_assert(unpackable(kernel).empty(), "the layout was refused, or has no offsets");
  static_assert(count_passed({kernel.arguments, kernel.count}) == sizeof...(T),
                "the number of values is not that of the kernel's arguments");
  return in_two_passes(kernel, out, launch, ConstantWalk<kernel, T...>{members(values...)});
}

template <const auto &kernel, class Item>
Packed pack_constant(Destination out, const Launch *launch, const ValueList<Item> &values) {
  return pack_any(kernel, {kernel.arguments, kernel.count}, out, launch, values);
}

}  // namespace detail

// Each writes `*layout.size` bytes. A value is a number, a pointer, Local, Raw, a trivially
// copyable struct, an array or a container, or `members(...)`.
template <std::size_t Capacity, class... T>
Packed pack(const Layout<Capacity> &layout, Destination out, const Launch &launch,
            const T &...values) {
  return detail::pack_any(layout, {layout.arguments, layout.count}, out, &launch, values...);
}

template <std::size_t Capacity, class... T>
Packed pack(const Layout<Capacity> &layout, Destination out, const T &...values) {
  return detail::pack_any(layout, {layout.arguments, layout.count}, out, nullptr, values...);
}

// For a layout whose arguments were written to the caller's own memory.
template <class... T>
Packed pack(const Kernel &kernel, const Argument *arguments, Destination out, const Launch &launch,
            const T &...values) {
  return detail::pack_any(kernel, {arguments, kernel.count}, out, &launch, values...);
}

// `layout` is a constexpr variable at namespace scope, or a static one.
template <const auto &layout, class... T>
GPUABI_INLINE Packed pack(Destination out, const Launch &launch, const T &...values) {
  return detail::pack_constant<layout>(out, &launch, values...);
}

template <const auto &layout, class... T>
GPUABI_INLINE Packed pack(Destination out, const T &...values) {
  return detail::pack_constant<layout>(out, nullptr, values...);
}

}  // namespace gpuabi
