// From a target's rules to one argument's kind, size and alignment.
#pragma once

#include <initializer_list>

#include "rules.hpp"

namespace gpuabi::detail {

constexpr std::uint64_t larger(std::uint64_t one, std::uint64_t other) {
  return one > other ? one : other;
}

// Sizes and aligns types by a slot rule, and keeps the first fault that it meets.
class Measurer {
public:
  std::string_view fault;

  constexpr explicit Measurer(const DataLayout &layout) : layout_(layout) {}

  constexpr Type widen(const Type &type) {
    if (type.kind != TypeKind::Integer) return type;
    for (const std::uint32_t bits : layout_.legal_integers)
      if (bits >= type.bits) return types::integer(bits);
    fault = "the target has no integer that is wide enough";
    return type;
  }

  constexpr std::uint64_t size(const Type &type, Amount<Measure> measure) {
    if (measure.way == Measure::Bytes) return measure.bytes;
    const Shape found = shape(type);
    if (measure.way == Measure::Alloc) return found.size;
    return measure.way == Measure::Store ? found.store_size
                                         : power_of_two_ceiling(found.store_size);
  }

  constexpr std::uint64_t align(const Type &type, const Slot &slot, const Parameter &parameter) {
    if (slot.align.way == Alignment::Bytes) return slot.align.bytes;
    std::uint64_t natural = shape(type).align;
    if (slot.max_align && natural > slot.max_align) natural = slot.max_align;
    if (slot.align.way == Alignment::Larger) return larger(parameter.align, natural);
    if (slot.align.way == Alignment::Attribute && parameter.align) return parameter.align;
    if (slot.align.way == Alignment::StackAttribute && parameter.stack_align)
      return parameter.stack_align;
    return natural;
  }

private:
  const DataLayout &layout_;

  constexpr Shape shape(const Type &type) {
    const Shape found = layout_.shape(type);
    if (fault.empty()) fault = found.fault;
    return found;
  }
};

constexpr Found<Companion> declared_companion(const Target &target, const Passed &passed) {
  for (const Companion &companion : target.companions)
    if (companion.type_name == passed.type_name) return companion;
  return {};
}

constexpr std::string_view classify_companion(const Companion &companion, const Passed &passed,
                                              const DataLayout &layout, Argument &argument) {
  argument.kind = Kind::Implicit;
  argument.is_companion = true;
  argument.rule = companion.name;
  argument.size = companion.fields[companion.fields.size() - 1].end();
  argument.align = companion.fields[0].size;
  const Shape shape = layout.shape(passed.type);
  if (!shape.fault.empty() || shape.size == argument.size) return shape.fault;
  return "its size is not the one that the runtime writes";
}

constexpr void apply_verdict(const Target &target, const Verdict &verdict, const Passed &passed,
                             Argument &argument) {
  const Kind kind = argument.kind = verdict.kind;
  argument.rule = verdict.rule;
  argument.source = verdict.source;
  argument.lane = verdict.lane;
  argument.constant = verdict.constant;
  if (!verdict.name.empty()) argument.name = verdict.name;
  if (kind == Kind::Implicit && argument.name.empty()) argument.name = verdict.rule;
  if ((kind == Kind::Buffer || kind == Kind::LocalBuffer) && passed.type.kind == TypeKind::Pointer)
    if (const auto space = find_address_space(target.address_spaces, passed.type.address_space))
      argument.address_space = space->name;
  if (kind == Kind::Image && passed.is_image()) argument.image = passed.type_name;
  if (kind == Kind::Image || kind == Kind::Pipe)
    argument.access = verdict.access == Access::None ? passed.access : verdict.access;
  if (kind == Kind::LocalBuffer) {
    // LLVM takes `align` for the pointee's even on an inline parameter, where it is the slot's.
    const std::uint64_t declared = larger(passed.parameter.align, 1);
    argument.pointee_align = verdict.pointee_align ? verdict.pointee_align : declared;
  }
}

// Whether the declared type still describes a slot that a rule made a pointer's.
constexpr bool fills(const DataLayout &layout, const Type &declared, const Type &given) {
  if (declared.kind == TypeKind::Integer || declared.kind == TypeKind::Pointer)
    return layout.lane_bits(declared) == layout.lane_bits(given);
  return declared.kind == TypeKind::Opaque;
}

constexpr std::string_view apply_slot(const DataLayout &layout, const Slot &slot,
                                      const Passed &passed, Argument &argument) {
  Measurer measurer(layout);
  const Type given = slot.as_pointer_to ? types::pointer(*slot.as_pointer_to) : passed.type;
  const Type stored = slot.widen ? measurer.widen(given) : given;
  argument.type = fills(layout, passed.type, given) ? passed.type : given;
  argument.size = slot.bound || slot.dropped ? 0 : measurer.size(stored, slot.size);
  argument.align =
      slot.dropped ? 1 : larger(measurer.align(stored, slot, passed.parameter), slot.min_align);
  if (slot.api_size.way != Measure::None)
    argument.api_size = measurer.size(given, slot.api_size);
  argument.slot_rule = slot.rule;
  argument.read_align = slot.read_align;
  argument.extension = slot.extension;
  argument.bound = slot.bound;
  argument.dropped = slot.dropped;
  return measurer.fault;
}

constexpr bool can_be_implicit(const Type &type, Source source) {
  if (type.kind == TypeKind::Float)
    return source == Source::Supplied && (type.name == "float" || type.name == "double");
  return type.kind == TypeKind::Pointer || (type.kind == TypeKind::Integer && type.bits <= 64);
}

// Fills in all but the offset, and returns the reason for a refusal or nothing. `position`
// counts all parameters, and `index` the caller's.
constexpr std::string_view classify(const Passed &passed, const Context &context,
                                    std::size_t index, std::size_t position, Argument &argument) {
  const Target &target = context.target;
  argument.name = passed.parameter.name;
  argument.position = position;
  for (const std::uint64_t align : {passed.parameter.align, passed.parameter.stack_align})
    if (align & (align - 1)) return "its alignment is not a power of two";
  if (const auto companion = declared_companion(target, passed))
    return classify_companion(*companion, passed, target.data_layout, argument);

  const Verdict verdict = target.kind_of(passed, context);
  const Slot slot = target.slot_of(passed, context);
  if (!verdict.refuse.empty()) return verdict.refuse;
  if (!slot.refuse.empty()) return slot.refuse;
  if (verdict.kind != Kind::Implicit) {
    argument.index = index;
  } else if (!slot.as_pointer_to && !can_be_implicit(passed.type, verdict.source)) {
    return "an implicit parameter must be a pointer, an integer of up to 64 bits, or a supplied "
           "float";
  }
  apply_verdict(target, verdict, passed, argument);
  return apply_slot(target.data_layout, slot, passed, argument);
}

}  // namespace gpuabi::detail
