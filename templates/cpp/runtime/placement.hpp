// Giving classified arguments their offsets, and appending the implicit ones.
#pragma once

#include "bounds.hpp"
#include "classification.hpp"

namespace gpuabi {

// A field of a block that starts at `start`, as an argument.
constexpr Argument to_argument(const Field &field, Optional<std::uint64_t> start,
                               Extension extension = Extension::None) {
  Argument argument;
  argument.name = field.name;
  argument.kind = Kind::Implicit;
  if (start) argument.offset = *start + field.offset;
  argument.size = argument.align = field.size;
  argument.type = field.element();
  if (extension != Extension::None) argument.api_size = argument.size;
  argument.extension = extension;
  argument.source = field.source;
  argument.lane = field.lane;
  argument.constant = field.constant;
  return argument;
}

namespace detail {

constexpr Found<Family> find_family(const Target &target, std::string_view cpu) {
  for (const Family &family : target.families)
    for (const std::string_view pattern : family.patterns)
      if (!cpu.empty() && matches(cpu, pattern)) return family;
  return {};
}

constexpr Family family_or_default(const Target &target, std::string_view cpu) {
  if (const Found<Family> known = find_family(target, cpu)) return *known;
  if (const Found<Family> usual = find_family(target, target.default_cpu)) return *usual;
  return target.families.empty() ? Family{} : target.families[0];
}

// Calls `visit` with each parameter's arguments, companions included, and without offsets.
template <class Visit>
constexpr Refusal visit_declared(const Context &context, Visit visit) {
  const Target &target = context.target;
  const std::size_t count = context.parameters.size();
  for (std::size_t position = 0, index = 0; position < count; ++position) {
    const Passed passed = context.passed(position);
    Argument argument;
    const std::string_view reason = classify(passed, context, index, position, argument);
    if (!reason.empty()) return {reason, position};

    const bool is_companion = argument.is_companion;
    if (!is_companion) {
      visit(argument);
      if (!argument.index) continue;
      ++index;
      if (!target.companions.empty() && position + 1 < count &&
          declared_companion(target, context.passed(position + 1)))
        continue;
    }
    for (const Companion &companion : target.companions) {
      if (is_companion ? companion.name != argument.rule
                       : !target.is_inserted(companion, passed, context))
        continue;
      for (const Field &field : companion.fields) {
        Argument lane = to_argument(field, {}, companion.extension);
        lane.position = argument.position;
        lane.is_companion = true;
        lane.rule = companion.name;
        visit(lane);
      }
    }
  }
  return {};
}

// The end of the arguments so far, without the header.
struct Cursor {
  const Context &context;
  std::uint64_t base = 0;
  std::uint64_t end = 0;

  // Makes room for an argument, and returns where it starts.
  constexpr std::uint64_t advance(const Argument &argument) {
    // A consumer may reorder them, so only their sizes are sure to count against a limit.
    const std::uint64_t align = context.target.has_offsets(context.function) ? argument.align : 1;
    end = round_up(base + end, align) - base + argument.size;
    return end - argument.size;
  }
};

constexpr Optional<std::uint32_t> feature_version(const Function &function,
                                                       std::string_view feature) {
  Optional<std::uint32_t> newest;
  std::string_view rest = function.attributes.value("target-features").value_or("");
  while (!rest.empty()) {
    const std::string_view word = take(rest, ',');
    if (word.empty() || word[0] != '+' || word.substr(1, feature.size()) != feature) continue;
    const Optional<std::uint32_t> version = decimal(word.substr(1 + feature.size()));
    if (version && *version >= newest.value_or(0)) newest = version;
  }
  return newest;
}

// `total` is the size of the declared arguments when they are laid out from 0.
constexpr Refusal check_limits(const Context &context, std::uint64_t total, Kernel &kernel) {
  for (const Limit &limit : context.target.limits) {
    if (total <= limit.size || (!limit.family.empty() && limit.family != context.family)) continue;
    if (!limit.feature.empty()) {
      const auto version = feature_version(context.function, limit.feature);
      if (!version) kernel.assumed_limit = true;
      if (!version || *version >= limit.below) continue;
    }
    Cursor cursor{context};
    Refusal refusal{limit.reason, {}};
    visit_declared(context, [&](const Argument &argument) {
      cursor.advance(argument);
      if (cursor.end > limit.size && !refusal.position) refusal.position = argument.position;
    });
    return refusal;
  }
  return {};
}

constexpr Optional<std::uint32_t> implicit_size(const Context &context) {
  const Block &block = context.target.implicit;
  if (!context.target.has_implicit(context)) return 0u;
  if (block.size_attribute.empty()) return block.size;
  const auto text = context.function.attributes.value(block.size_attribute);
  if (!text) return block.size;
  // LLVM would read a leading zero as octal.
  if (text->size() > 1 && text->front() == '0') return {};
  return decimal(*text);
}

// The bytes of local memory that lie before a kernel's own variables.
constexpr std::uint64_t reserved_local(const Target &target, std::string_view cpu) {
  if (target.local_memory)
    for (const std::string_view pattern : target.local_memory->reserved_on)
      if (matches(cpu, pattern)) return target.local_memory->reserved;
  return 0;
}

constexpr Kernel refused(Refusal refusal) {
  Kernel kernel;
  kernel.refusal = refusal;
  return kernel;
}

// Lays out a kernel for one family of processors, and calls `visit` with each placed argument.
template <class Visit>
constexpr Kernel visit_placed(const Context &context, const Family &family, Visit visit) {
  const Target &target = context.target;
  Kernel kernel;
  const bool fixed = target.has_offsets(context.function);
  const auto is_unknown = [&](std::string_view fact) { return !target.facts.contains(fact); };
  if (target.offsets == "stated" && context.function.stated.value_or("").any(is_unknown))
    return refused({"a stated fact is none of the target's", {}});
  Cursor from_zero{context};
  if (const Refusal refusal =
          visit_declared(context, [&](const Argument &argument) { from_zero.advance(argument); }))
    return refused(refusal);
  if (const Refusal refusal = check_limits(context, from_zero.end, kernel)) return refused(refusal);
  const Optional<std::uint32_t> block_size = implicit_size(context);
  if (!block_size)
    return refused(
        {"the attribute that gives the size of the implicit arguments is not a decimal number", {}});

  const bool keeps_base = !family.base_up_to || from_zero.end <= *family.base_up_to;
  Cursor cursor{context, keeps_base ? family.base : 0};
  std::uint64_t align = target.min_align;
  visit_declared(context, [&](Argument argument) {
    const std::uint64_t offset = target.header.size + cursor.advance(argument);
    if (fixed && !argument.bound && !argument.dropped) argument.offset = offset;
    if (argument.offset.value_or(0) % argument.read_align && kernel)
      kernel.refusal = {"the back end reads it from elsewhere than its slot; pass it first",
                        argument.position};
    align = larger(align, argument.align);
    visit(argument);
  });
  if (!kernel) return refused(kernel.refusal);

  std::uint64_t end = target.header.size + cursor.end;
  if (*block_size) {
    const Block &block = target.implicit;
    const std::uint64_t start = target.header.size + round_up(cursor.end, block.align);
    const auto known_start = fixed ? start : Optional<std::uint64_t>();
    for (const Field &field : block.fields)
      if ((field.end() <= *block_size || !block.omit_past_size) && target.is_listed(field, context))
        visit(to_argument(field, known_start, block.extension));
    end = start + *block_size;
    align = larger(align, block.align);
  }
  const auto append = [&](const Companion &group, Optional<std::size_t> position) {
    const std::uint64_t start = target.header.size + round_up(end - target.header.size, group.align);
    for (const Field &field : group.fields) {
      Argument lane = to_argument(field, fixed ? start : Optional<std::uint64_t>());
      lane.position = position;
      lane.is_companion = group.is_repeated;
      visit(lane);
    }
    end = start + round_up(group.fields[group.fields.size() - 1].end(), group.align);
    align = larger(align, group.align);
  };
  for (const Companion &group : target.trailing) {
    if (!group.is_repeated && target.is_listed(group.fields[0], context)) append(group, {});
    for (std::size_t at = 0; group.is_repeated && at < context.parameters.size(); ++at)
      if (target.is_inserted(group, context.passed(at), context)) append(group, at);
  }
  if (fixed) {
    kernel.size = round_up(end, target.size_multiple);
    kernel.align = align;
    kernel.buffer_align = larger(align, target.min_buffer_align);
  }
  return kernel;
}

// Whether a family accepts the kernel, yet gives it another size or moves a caller's argument.
constexpr bool differs(const Context &context, const Family &family, const Kernel &kernel,
                       Span<Argument> arguments) {
  bool moved = false;
  std::size_t next = 0;
  const Kernel other = visit_placed(context, family, [&](const Argument &argument) {
    if (!argument.index) return;
    while (arguments[next].index != argument.index) ++next;
    moved |= arguments[next].offset != argument.offset || arguments[next].size != argument.size;
  });
  return other && (moved || other.size != kernel.size);
}

}  // namespace detail

// One parameter's kind, size and alignment, with no offset.
constexpr Classification classify(const Target &target, const Parameter &parameter,
                                  const Function &function = Function()) {
  const Family family = detail::family_or_default(target, function.cpu);
  const Context context{target, function, family.name, {&parameter, 1}};
  Classification result;
  const auto reason = detail::classify(Passed(target, parameter), context, 0, 0, result);
  if (!reason.empty()) result.refusal = Refusal{reason, std::size_t{0}};
  return result;
}

// Writes the arguments to `out`, which needs room for `target.capacity(parameters.size())`.
constexpr Kernel layout(const Target &target, Span<const Parameter> parameters, Span<Argument> out,
                        const Function &function = Function()) {
  if (out.size() < target.capacity(parameters.size()))
    return detail::refused({"there is too little room for the arguments", {}});
  const Family family = detail::family_or_default(target, function.cpu);
  std::size_t count = 0;
  Kernel kernel = detail::visit_placed({target, function, family.name, parameters}, family,
                                       [&](const Argument &argument) { out[count++] = argument; });
  if (!kernel) return kernel;

  // Without a known processor, the default serves if no other would put things elsewhere.
  kernel.assumed_cpu = !target.families.empty() && !detail::find_family(target, function.cpu);
  for (const Family &other : target.families)
    if (kernel.assumed_cpu && other.name != family.name &&
        detail::differs({target, function, other.name, parameters}, other, kernel, out))
      return detail::refused({"an offset or size depends on the processor; name a known one with "
                              "--cpu, or cpu in code",
                              {}});
  kernel.count = count;
  kernel.data_layout = &target.data_layout;
  kernel.cpu = function.cpu.empty() ? target.default_cpu : function.cpu;
  kernel.header = target.header.fields;
  kernel.static_local_size = function.static_local_size;
  if (const std::uint64_t reserved = detail::reserved_local(target, kernel.cpu))
    for (std::size_t at = 0; at < count && kernel.static_local_size; ++at)
      if (out[at].kind == Kind::LocalBuffer)
        kernel.first_local_offset = reserved + *kernel.static_local_size;
  kernel.group = detail::group_limits(target, function);
  return kernel;
}

template <std::size_t Capacity>
constexpr Layout<Capacity> layout(const Target &target, Span<const Parameter> parameters,
                                  const Function &function) {
  Layout<Capacity> result;
  static_cast<Kernel &>(result) = layout(target, parameters, result.arguments, function);
  return result;
}

}  // namespace gpuabi
