// What a generated rule sees, and what it answers.
#pragma once

#include "target.hpp"

namespace gpuabi {
namespace detail {

// Whether LLVM's spelling of an integer, a float, a pointer or an opaque type fits a pattern.
constexpr bool is_spelled(const Type &scalar, std::string_view pattern) {
  const bool is_pointer = scalar.kind == TypeKind::Pointer;
  if (!is_pointer && scalar.kind != TypeKind::Integer) return matches(scalar.name, pattern);
  const std::uint32_t number = is_pointer ? scalar.address_space : scalar.bits;
  if (is_pointer && number == 0) return matches("ptr", pattern);
  char text[32] = {};
  std::size_t length = 0;
  for (const char letter : std::string_view(is_pointer ? "ptr addrspace(" : "i"))
    text[length++] = letter;
  for (std::uint32_t place = 1000000000; place; place /= 10)
    if (number >= place) text[length++] = static_cast<char>('0' + number / place % 10);
  if (is_pointer) text[length++] = ')';
  return matches({text, length}, pattern);
}

constexpr bool holds(const Type &type, std::string_view pattern) {
  if (type.kind == TypeKind::Vector || type.kind == TypeKind::Array)
    return holds(type.member(), pattern);
  if (type.kind != TypeKind::Struct) return is_spelled(type, pattern);
  for (std::uint64_t index = 0; index < type.count; ++index)
    if (holds(type.member(index), pattern)) return true;
  return false;
}

}  // namespace detail

// A parameter, with the target's spellings and inline attributes applied.
class Passed {
public:
  const Parameter &parameter;
  Type type;  // What the buffer holds.
  std::string_view type_name;
  std::string_view declared_type;
  Access access;

  // It is at `position` among `count` parameters. With no count, it stands alone.
  constexpr Passed(const Target &target, const Parameter &declared, std::size_t position = 0,
                   std::size_t count = 0)
      : parameter(declared),
        type(declared.type),
        type_name(declared.type_name),
        declared_type(declared.declared_type.empty() ? type_name : declared.declared_type),
        access(declared.access),
        target_(target),
        position_(static_cast<std::int64_t>(position)),
        count_(static_cast<std::int64_t>(count)) {
    if (declared.byval && target.inline_attributes.contains("byval"))
      type = *declared.byval;
    else if (declared.byref && target.inline_attributes.contains("byref"))
      type = *declared.byref;
    if (type.kind == TypeKind::Opaque || !declared.pointee_name.empty()) apply_spelling();
  }

  constexpr bool has_attribute(std::string_view name) const {
    return (name == "byval" && parameter.byval) || (name == "byref" && parameter.byref) ||
           (name == "align" && parameter.align) ||
           (name == "alignstack" && parameter.stack_align) || parameter.attributes.contains(name);
  }

  constexpr bool has_qualifier(std::string_view name) const {
    return name == qualifier_ || parameter.qualifiers.contains(name);
  }

  template <class Space>
  constexpr bool points_to(Space space) const {
    return type.kind == TypeKind::Pointer &&
           type.address_space == static_cast<std::uint32_t>(space);
  }

  // A negative position counts from the end.
  constexpr bool is_at(std::int64_t position) const {
    return count_ && position_ == (position < 0 ? position + count_ : position);
  }

  constexpr bool is_image() const {
    return find_image(target_.images, type_name, access).has_value();
  }

  constexpr bool is_passed_to(std::string_view pattern) const {
    return parameter.passed_to.any([=](std::string_view name) { return matches(name, pattern); });
  }

  // Whether a scalar type of this spelling is anywhere inside.
  constexpr bool holds(std::string_view pattern) const { return detail::holds(type, pattern); }

  // The width of an integer or a float; 0 for any other type.
  constexpr std::uint32_t bits() const { return type.kind == TypeKind::Vector ? 0 : type.bits; }

  constexpr bool is_empty() const {
    const Shape shape = target_.data_layout.shape(type);
    return shape.fault.empty() && shape.size == 0;
  }

private:
  const Target &target_;
  std::int64_t position_;
  std::int64_t count_;
  std::string_view qualifier_;

  constexpr void apply_spelling() {
    for (const Spelling &spelling : target_.spellings) {
      const bool fits = type.kind == TypeKind::Opaque
                            ? spelling.text == type.name
                            : spelling.text[0] == '%' &&
                                  spelling.text.substr(1) == parameter.pointee_name;
      if (!fits) continue;
      if (!spelling.type_name.empty()) type_name = spelling.type_name;
      if (spelling.access != Access::None) access = spelling.access;
      qualifier_ = spelling.qualifier;
    }
  }
};

// The kernel around a parameter.
struct Context {
  const Target &target;
  const Function &function;
  std::string_view family;
  Span<const Parameter> parameters;

  constexpr Passed passed(std::size_t position) const {
    return Passed(target, parameters[position], position, parameters.size());
  }

  template <class Predicate>
  constexpr bool any_parameter(Predicate predicate) const {
    for (std::size_t position = 0; position < parameters.size(); ++position)
      if (predicate(passed(position))) return true;
    return false;
  }
};

struct Verdict {
  std::string_view rule;
  Kind kind = Kind::Unknown;
  Access access = Access::None;     // Replaces the parameter's own.
  std::uint64_t pointee_align = 0;  // Replaces the parameter's `align` attribute.
  std::string_view refuse = {};
  // Of an implicit argument, whose value comes from `source`, `lane` and `constant`.
  std::string_view name = {};
  Source source = Source::None;
  std::uint32_t lane = 0;
  std::uint64_t constant = 0;
};

enum class Measure : std::uint8_t { None = 0, Alloc = 1, Store = 2, PowerOfTwo = 3, Bytes = 4 };

enum class Alignment : std::uint8_t {
  Natural = 0,
  Attribute = 1,
  Larger = 2,
  StackAttribute = 3,
  Bytes = 4,
};

// Either a way to find a number of bytes, or the number itself.
template <class Way>
struct Amount {
  Way way;
  std::uint64_t bytes = 0;

  constexpr Amount(Way how) : way(how) {}
  constexpr Amount(std::uint64_t fixed) : way(Way::Bytes), bytes(fixed) {}
};

// How to size and align an argument. The spec reference explains each key.
struct Slot {
  std::string_view rule;
  Optional<std::uint32_t> as_pointer_to = {};
  bool widen = false;
  Amount<Measure> size = Measure::Alloc;
  Amount<Alignment> align = Alignment::Natural;
  std::uint64_t max_align = 0;
  std::uint64_t min_align = 1;
  std::uint64_t read_align = 1;
  Amount<Measure> api_size = Measure::None;
  Extension extension = Extension::None;
  bool bound = false;
  bool dropped = false;
  std::string_view refuse = {};
};

}  // namespace gpuabi
