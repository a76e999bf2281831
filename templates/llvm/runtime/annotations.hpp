// Marks on a module's functions, parameters and variables, from metadata or from attributes.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <map>
#include <vector>

#include <optional>

#include "../../runtime/target.hpp"

namespace gpuabi::ir {

using Lanes = std::vector<std::uint64_t>;

namespace detail {

inline std::optional<std::uint64_t> first_lane(const Lanes &lanes) {
  return lanes.empty() ? std::nullopt : std::optional(lanes[0]);
}

inline std::string_view attribute_name(const llvm::Attribute &attribute) {
  return attribute.isStringAttribute()
             ? attribute.getKindAsString()
             : llvm::Attribute::getNameFromAttrKind(attribute.getKindAsEnum());
}

inline std::string attribute_value(const llvm::Attribute &attribute) {
  if (attribute.isIntAttribute()) return std::to_string(attribute.getValueAsInt());
  return attribute.isStringAttribute() ? attribute.getValueAsString().str() : "";
}

inline llvm::AttributeSet attributes_of(const llvm::Value &value) {
  if (const auto *parameter = llvm::dyn_cast<llvm::Argument>(&value))
    return parameter->getParent()->getAttributes().getParamAttrs(parameter->getArgNo());
  const auto *function = llvm::dyn_cast<llvm::Function>(&value);
  return function ? function->getAttributes().getFnAttrs() : llvm::AttributeSet();
}

// Nothing, unless it is a plain tuple.
inline llvm::ArrayRef<llvm::MDOperand> operands_of(const llvm::Metadata *node) {
  const auto *tuple = llvm::dyn_cast_or_null<llvm::MDTuple>(node);
  return tuple ? tuple->operands() : llvm::ArrayRef<llvm::MDOperand>();
}

// Calls `visit` with the global that starts each node of a named list, and the other operands.
template <class Visit>
void visit_listed(const llvm::Module &module, std::string_view name, Visit visit) {
  const llvm::NamedMDNode *list = name.empty() ? nullptr : module.getNamedMetadata(name);
  for (unsigned index = 0; list && index < list->getNumOperands(); ++index) {
    const auto operands = operands_of(list->getOperand(index));
    if (operands.empty()) continue;
    if (const auto *subject = llvm::mdconst::dyn_extract_or_null<llvm::GlobalValue>(operands[0]))
      visit(*subject, operands.drop_front());
  }
}

}  // namespace detail

// The annotations of one module. Its metadata is read once, here, and a malformed entry is passed
// over. Make another after changing that metadata or removing a global.
class Annotations {
public:
  Annotations(const Target &target, const llvm::Module &module) : target_(&target) {
    llvm::StringMap<Spelled> spellings;
    for (const AnnotationKey &key : target.annotation_keys)
      for (llvm::StringRef stem : words(key.keys)) {
        std::size_t lane = 0;
        for (llvm::StringRef suffix : words(key.lanes))
          if (!stem.empty()) spellings[(stem + suffix).str()] = {&key, lane++};
      }
    detail::visit_listed(module, target.annotation_metadata, [&](const auto &subject, auto pairs) {
      for (; pairs.size() >= 2; pairs = pairs.drop_front(2))
        if (const auto *text = llvm::dyn_cast_or_null<llvm::MDString>(pairs[0]))
          if (const Spelled spelled = spellings.lookup(text->getString()); spelled.key)
            read(subject, spelled, pairs[1]);
    });
  }

  // Of a global or a parameter, by the spec's name. Empty if it has none; a flag's value is {1}.
  Lanes of(const llvm::Value &value, std::string_view name) const {
    for (const AnnotationKey &key : target_->annotation_keys) {
      if (key.name != name) continue;
      if (Lanes lanes = from_attribute(value, key); !lanes.empty()) return lanes;
      if (const auto found = marks_.find({&value, &key}); found != marks_.end())
        return found->second;
    }
    return {};
  }

private:
  struct Spelled {
    const AnnotationKey *key = nullptr;
    std::size_t lane = 0;
  };

  const Target *target_;
  std::map<std::pair<const llvm::Value *, const AnnotationKey *>, Lanes> marks_;

  // No words give one empty word, which suits a key without lanes.
  static llvm::SmallVector<llvm::StringRef> words(Words all) {
    llvm::SmallVector<llvm::StringRef> each;
    llvm::StringRef(all.text()).split(each, ' ');
    return each;
  }

  static std::optional<std::uint64_t> number(const llvm::Metadata *operand) {
    const auto *constant = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(operand);
    if (!constant) return std::nullopt;
    return constant->getValue().zextOrTrunc(64).getZExtValue();
  }

  void read(const llvm::GlobalValue &subject, Spelled spelled, const llvm::Metadata *operand) {
    const AnnotationKey &key = *spelled.key;
    const auto *function = llvm::dyn_cast<llvm::Function>(&subject);
    const auto mark = [&](const llvm::Value *marked, std::uint64_t value) {
      Lanes &lanes = marks_[{marked, &key}];
      if (lanes.size() <= spelled.lane) lanes.resize(spelled.lane + 1, 1);
      lanes[spelled.lane] = value;
    };
    const auto mark_parameter = [&](std::uint64_t index, std::uint64_t value) {
      if (index < function->arg_size()) mark(function->getArg(static_cast<unsigned>(index)), value);
    };

    const std::optional<std::uint64_t> value = number(operand);
    if (!function || !key.marks.contains("parameter")) {
      const bool applies = key.marks.contains(function ? "function" : "variable");
      if (applies && value && (*value || key.encoding == Encoding::Count)) mark(&subject, *value);
    } else if (key.encoding == Encoding::IndexList) {
      if (value) mark_parameter(*value - 1, 1);
      for (const llvm::MDOperand &entry : detail::operands_of(operand))
        if (const auto index = number(entry)) mark_parameter(*index - 1, 1);
    } else if (value && key.encoding == Encoding::IndexedValue) {
      mark_parameter((*value >> 16) - 1, *value & 0xFFFF);
    } else if (value) {
      mark_parameter(*value, 1);
    }
  }

  Lanes from_attribute(const llvm::Value &value, const AnnotationKey &key) const {
    const auto *function = llvm::dyn_cast<llvm::Function>(&value);
    if (!key.marks.contains(function ? "function" : "parameter")) return {};
    if (!key.attribute.empty())
      for (const llvm::Attribute &attribute : detail::attributes_of(value))
        if (detail::attribute_name(attribute) == key.attribute)
          return parse_lanes(detail::attribute_value(attribute));
    const auto convention =
        find_named(target_->kernels.calling_conventions, key.calling_convention);
    if (function && convention && function->getCallingConv() == convention->number) return {1};
    return {};
  }

  static Lanes parse_lanes(llvm::StringRef text) {
    if (text.empty()) return {1};
    llvm::SmallVector<llvm::StringRef> parts;
    text.split(parts, ',');
    Lanes lanes;
    for (llvm::StringRef part : parts)
      if (part.trim().size() > 10 || part.trim().getAsInteger(10, lanes.emplace_back())) return {};
    return lanes;
  }
};

}  // namespace gpuabi::ir
