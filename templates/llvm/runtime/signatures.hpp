// A module's kernels, as a classifier takes them.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include "annotations.hpp"
#include "local_memory.hpp"

namespace gpuabi::ir::detail {

// Builds the text of a `Words`. IR can put a space or an `=` in any string, and it must not
// start another word or a value.
class WordList {
public:
  void add(std::string_view name, std::string_view value = {}) {
    if (!text_.empty()) text_ += ' ';
    for (const char letter : name) text_ += letter == ' ' || letter == '=' ? unmatched : letter;
    if (!value.empty()) text_ += '=';
    for (const char letter : value) text_ += letter == ' ' ? unmatched : letter;
  }

  void add(std::string_view name, const Lanes &lanes) {
    std::string value;
    for (const std::uint64_t lane : lanes) value += (value.empty() ? "" : ",") + std::to_string(lane);
    if (!lanes.empty()) add(name, value);
  }

  Words keep(Storage &storage) const { return storage.keep(text_); }

private:
  static constexpr char unmatched = '\x1f';
  std::string text_;
};

inline std::string_view linkage_name(const llvm::GlobalValue &global) {
  switch (global.getLinkage()) {
    case llvm::GlobalValue::PrivateLinkage: return "private";
    case llvm::GlobalValue::InternalLinkage: return "internal";
    case llvm::GlobalValue::AvailableExternallyLinkage: return "available_externally";
    case llvm::GlobalValue::LinkOnceAnyLinkage: return "linkonce";
    case llvm::GlobalValue::LinkOnceODRLinkage: return "linkonce_odr";
    case llvm::GlobalValue::WeakAnyLinkage: return "weak";
    case llvm::GlobalValue::WeakODRLinkage: return "weak_odr";
    default: return "external";
  }
}

class SignatureReader {
public:
  SignatureReader(const Target &target, const llvm::Module &module)
      : target_(&target), annotations_(target, module) {
    visit_listed(module, target.kernels.named_metadata,
                 [&](const auto &subject, auto lists) { listed_.try_emplace(&subject, lists); });
    for (const llvm::Function &function : module)
      if (function.isDeclaration() && is_watched(function) && is_called_as_builtin(function))
        module_calls_.add(function.getName());
  }

  bool is_kernel(const llvm::Function &function) const {
    const KernelMarks &marks = target_->kernels;
    if (function.isDeclaration()) return false;
    for (const CallingConvention &convention : marks.calling_conventions)
      if (function.getCallingConv() == convention.number) return true;
    return listed_.contains(&function) || !annotations_.of(function, marks.annotation).empty() ||
           (!marks.function_attribute.empty() && function.hasFnAttribute(marks.function_attribute));
  }

  Function function(const llvm::Function &kernel, const LocalUse &local, Storage &storage) const {
    WordList named_metadata, listed_with;
    for (const llvm::NamedMDNode &list : kernel.getParent()->named_metadata())
      named_metadata.add(list.getName());
    for (const llvm::MDOperand &list : listed_.lookup(&kernel))
      if (const llvm::MDString *key = string_at(operands_of(list), 0))
        listed_with.add(key->getString());
    WordList counts, metadata;
    for (const LaunchBound &bound : target_->launch_bounds) {
      counts.add(bound.annotation, annotations_.of(kernel, bound.annotation));
      metadata.add(bound.metadata, numbers(column(kernel, bound.metadata)));
    }

    Function described(storage.keep(kernel.getFnAttribute("target-cpu").getValueAsString()),
                       attributes(kernel, storage));
    described.linkage = linkage_name(kernel);
    described.address_taken = kernel.hasLocalLinkage() && is_address_taken(kernel);
    described.named_metadata = named_metadata.keep(storage);
    described.module_calls = module_calls_.keep(storage);
    described.listed_with = listed_with.keep(storage);
    described.launch_bounds = counts.keep(storage);
    described.metadata = metadata.keep(storage);
    described.uses_dynamic_local = local.is_dynamic(kernel);
    described.static_local_size = local.static_size(kernel);
    return described;
  }

  llvm::Expected<Parameter> parameter(const llvm::Argument &argument, Storage &storage) const {
    const ArgumentMetadata &keys = target_->argument_metadata;
    const llvm::StringRef listed_name = entry(argument, keys.name);
    Parameter described;
    described.name = storage.keep(listed_name.empty() ? argument.getName() : listed_name);
    if (llvm::Error error = read_types(argument, storage, described)) {
      const std::string name = described.name.empty() ? "arg" + std::to_string(argument.getArgNo())
                                                      : std::string(described.name);
      return failure("argument " + name + ": " + llvm::toString(std::move(error)));
    }
    described.attributes = attributes(argument, storage);
    described.align = number(described.attributes, "align");
    described.stack_align = number(described.attributes, "alignstack");
    described.type_name = storage.keep(entry(argument, keys.type_name));
    described.declared_type = storage.keep(entry(argument, keys.declared_type));
    const std::string_view access = entry(argument, keys.access);
    for (const Access known : {Access::ReadOnly, Access::WriteOnly, Access::ReadWrite})
      if (access == name_of(known)) described.access = known;

    WordList qualifiers, annotations;
    for (auto rest = llvm::getToken(entry(argument, keys.qualifiers)); !rest.first.empty();
         rest = llvm::getToken(rest.second))
      qualifiers.add(rest.first);
    for (const AnnotationKey &key : target_->annotation_keys)
      if (!annotations_.of(argument, key.name).empty()) annotations.add(key.name);
    described.qualifiers = qualifiers.keep(storage);
    described.annotations = annotations.keep(storage);
    if (const Lanes spaces = numbers(column(*argument.getParent(), keys.source_space));
        spaces.size() == argument.getParent()->arg_size())
      described.source_space = spaces[argument.getArgNo()];
    described.passed_to = receivers(argument).keep(storage);
    return described;
  }

  // A pass that drops or adds a parameter may leave the metadata as it was. Then nothing tells
  // which entry is whose, so it is not used.
  bool has_stale_metadata(const llvm::Function &kernel) const {
    const ArgumentMetadata &all = target_->argument_metadata;
    for (const Words keys : {all.name, all.type_name, all.declared_type, all.access, all.qualifiers,
                             all.source_space})
      if (const Operands entries = column(kernel, keys);
          !entries.empty() && entries.size() != kernel.arg_size())
        return true;
    return false;
  }

private:
  using Operands = llvm::ArrayRef<llvm::MDOperand>;

  const Target *target_;
  Annotations annotations_;
  llvm::DenseMap<const llvm::Value *, Operands> listed_;
  WordList module_calls_;

  bool is_watched(const llvm::Function &function) const {
    return target_->watched_calls.any(
        [&](std::string_view pattern) { return matches(function.getName(), pattern); });
  }

  static bool is_called_as_builtin(const llvm::Function &function) {
    return llvm::any_of(function.uses(), [](const llvm::Use &use) {
      const auto *call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
      return call && call->isCallee(&use) && !call->isNoBuiltin();
    });
  }

  static const llvm::MDString *string_at(Operands operands, std::size_t index) {
    return index < operands.size() ? llvm::dyn_cast_or_null<llvm::MDString>(operands[index])
                                   : nullptr;
  }

  static std::uint64_t number(Words attributes, std::string_view name) {
    std::uint64_t value = 0;
    return llvm::StringRef(attributes.value(name).value_or("")).getAsInteger(10, value) ? 0 : value;
  }

  static llvm::Error read_types(const llvm::Argument &argument, Storage &storage,
                                Parameter &described) {
    if (llvm::Error error = storage.convert(argument.getType()).moveInto(described.type))
      return error;
    const bool is_byval = argument.hasByValAttr();
    if (!is_byval && !argument.hasByRefAttr()) return llvm::Error::success();
    llvm::Expected<Type> pointee = storage.convert(argument.getPointeeInMemoryValueType());
    if (!pointee) return pointee.takeError();
    (is_byval ? described.byval : described.byref) = *pointee;
    return llvm::Error::success();
  }

  // With those that newer LLVM makes out of metadata while parsing, so that all releases agree.
  Words attributes(const llvm::Value &value, Storage &storage) const {
    WordList words;
    for (const llvm::Attribute &attribute : attributes_of(value))
      words.add(attribute_name(attribute), attribute_value(attribute));
    for (const AnnotationKey &key : target_->annotation_keys)
      if (const Lanes lanes = annotations_.of(value, key.name);
          !lanes.empty() && !key.attribute.empty())
        words.add(key.attribute, std::to_string(lanes[0]));
    return words.keep(storage);
  }

  // Nothing, unless all of them are numbers.
  static Lanes numbers(Operands operands) {
    Lanes lanes;
    for (const llvm::MDOperand &operand : operands)
      if (const auto *number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(operand))
        lanes.push_back(number->getLimitedValue());
    return lanes.size() == operands.size() ? lanes : Lanes();
  }

  // The metadata under the first of the keys that the kernel has.
  Operands column(const llvm::Function &kernel, Words keys) const {
    Operands found;
    keys.any([&](llvm::StringRef key) {
      if (const llvm::MDNode *attached = kernel.getMetadata(key)) {
        found = operands_of(attached);
        return true;
      }
      for (const llvm::MDOperand &list : llvm::reverse(listed_.lookup(&kernel)))
        if (const auto *first = string_at(operands_of(list), 0);
            first && first->getString() == key) {
          found = operands_of(list).drop_front();
          return true;
        }
      return false;
    });
    return found;
  }

  llvm::StringRef entry(const llvm::Argument &argument, Words keys) const {
    const Operands entries = column(*argument.getParent(), keys);
    if (entries.size() != argument.getParent()->arg_size()) return "";
    const llvm::MDString *text = string_at(entries, argument.getArgNo());
    return text ? text->getString() : "";
  }

  // The watched functions that a parameter is handed to.
  WordList receivers(const llvm::Argument &argument) const {
    WordList names;
    for (const llvm::Use &use : argument.uses()) {
      const auto *call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
      if (!call || !call->isArgOperand(&use)) continue;
      const auto *callee = llvm::dyn_cast<llvm::Function>(call->getCalledOperand());
      if (callee && is_watched(*callee)) names.add(callee->getName());
    }
    return names;
  }
};

}  // namespace gpuabi::ir::detail
