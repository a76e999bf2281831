// Finding a module's kernels, and laying out their arguments.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>

#include <memory>

#include "../../runtime/placement.hpp"
#include "signatures.hpp"

namespace gpuabi::ir {

// It owns the names and types of its arguments, so it can outlive the module. Copies share them.
class KernelLayout : public Kernel {
public:
  // The declared ones in order, then the appended ones by offset. Every one has a name.
  std::vector<Argument> arguments;
  // Some argument metadata did not have one entry for each parameter, and was not used.
  bool ignored_metadata = false;

private:
  friend class Kernels;
  std::shared_ptr<detail::Storage> storage_ = std::make_shared<detail::Storage>();
};

// The kernels of one module, which is surveyed once, here. Make another after changing its named
// metadata, its calls or its variables, or after erasing or replacing a kernel.
class Kernels {
public:
  Kernels(const Target &target, const llvm::Module &module)
      : target_(&target),
        module_(&module),
        is_whole_(module.isMaterialized()),
        reader_(target, module),
        local_(target, module, [this](const llvm::Function &found) { return is_kernel(found); }) {
    if (!target.appends_local_variables) return;
    for (const llvm::GlobalVariable &variable : module.globals())
      if (variable.hasInitializer() && llvm::isa<llvm::UndefValue>(variable.getInitializer()))
        note_owners(variable);
  }

  const Target &target() const { return *target_; }

  // A declaration is never a kernel.
  bool is_kernel(const llvm::Function &function) const { return reader_.is_kernel(function); }

  // `cpu` replaces the processor that the kernel names.
  llvm::Expected<KernelLayout> layout(const llvm::Function &kernel,
                                      std::string_view cpu = {}) const {
    if (kernel.getParent() != module_)
      return detail::failure("the function is not in the module that was surveyed");
    // An unread function has no metadata yet, so its images would pass for buffers.
    if (!is_whole_) return detail::failure("the module is read lazily; call materializeAll first");
    if (!is_kernel(kernel))
      return detail::failure("'" + symbol_of(kernel) + "' is not a kernel of " +
                             std::string(target_->name));
    KernelLayout result;
    detail::Storage &storage = *result.storage_;
    std::vector<Parameter> parameters(kernel.arg_size());
    for (const llvm::Argument &argument : kernel.args())
      if (auto error =
              reader_.parameter(argument, storage).moveInto(parameters[argument.getArgNo()]))
        return llvm::Expected<KernelLayout>(std::move(error));
    Function function = reader_.function(kernel, local_, storage);
    if (!cpu.empty()) function.cpu = storage.keep(cpu);

    result.arguments.resize(target_->capacity(parameters.size()));
    static_cast<Kernel &>(result) =
        ::gpuabi::layout(*target_, parameters, result.arguments, function);
    if (result.refusal) return detail::failure(explain(result.refusal, parameters, function));
    result.arguments.resize(result.count);
    result.arguments.shrink_to_fit();
    result.ignored_metadata = reader_.has_stale_metadata(kernel);
    name_arguments(result.arguments, parameters, storage);
    if (llvm::Error error = append_variables(kernel, result))
      return llvm::Expected<KernelLayout>(std::move(error));
    return result;
  }

private:
  const Target *target_;
  const llvm::Module *module_;
  bool is_whole_;
  detail::SignatureReader reader_;
  detail::LocalUse local_;
  llvm::StringMap<llvm::SetVector<const llvm::GlobalVariable *>> variables_;  // By kernel.

  // clang names a local variable `<kernel>.<name>`. From version 21 it puts a kernel's body in a
  // function of its own, which only optimisation inlines.
  void note_owners(const llvm::GlobalVariable &variable) {
    llvm::SetVector<const llvm::User *> users(variable.user_begin(), variable.user_end());
    for (std::size_t at = 0; at < users.size(); ++at) {
      const llvm::User *user = users[at];
      if (llvm::isa<llvm::ConstantExpr>(user)) users.insert(user->user_begin(), user->user_end());
      const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user);
      if (!instruction) continue;
      llvm::StringRef owner = instruction->getFunction()->getName();
      owner.consume_front("__clang_ocl_kern_imp_");
      if (variable.getName().starts_with(owner.str() + ".")) variables_[owner].insert(&variable);
    }
  }

  llvm::Error append_variables(const llvm::Function &kernel, KernelLayout &result) const {
    const DataLayout &rules = target_->data_layout;
    for (const llvm::GlobalVariable *variable : variables_.lookup(kernel.getName())) {
      llvm::Expected<Type> held = result.storage_->convert(variable->getValueType());
      if (!held) return held.takeError();
      Argument &address = result.arguments.emplace_back();
      address.name = result.storage_->keep(variable->getName());
      address.kind = Kind::Implicit;
      address.source = Source::Supplied;
      address.type = types::pointer(variable->getAddressSpace());
      address.size = rules.size(address.type);
      address.align = rules.align(address.type);
      address.pointee_size = rules.size(*held);
      address.pointee_align = variable->getAlign() ? variable->getAlign()->value() : rules.align(*held);
      ++result.count;
    }
    return llvm::Error::success();
  }

  static std::string name_or_index(std::string_view name, std::size_t index) {
    return name.empty() ? "arg" + std::to_string(index) : std::string(name);
  }

  void name_arguments(std::vector<Argument> &arguments, const std::vector<Parameter> &parameters,
                      detail::Storage &storage) const {
    std::vector<std::string> owners(parameters.size());  // By position: how companions' names start.
    for (Argument &argument : arguments) {
      if (argument.is_companion) {
        std::size_t at = *argument.position;
        while (at && owners[at].empty()) --at;
        argument.name = storage.keep(owners[at] + std::string(argument.name));
      }
      if (!argument.index) continue;
      argument.name = storage.keep(name_or_index(argument.name, *argument.index));
      owners[*argument.position] = std::string(argument.name) + "_";
      const Type type = Passed(*target_, parameters[*argument.position]).type;
      const bool is_buffer = argument.kind == Kind::Buffer || argument.kind == Kind::LocalBuffer;
      if (is_buffer && type.kind == TypeKind::Pointer && argument.address_space.empty())
        argument.address_space = storage.keep(std::to_string(type.address_space));
    }
  }

  // A refusal gives only the parameter, but it may be a companion's lane that crosses a limit.
  std::string name_at_fault(const Refusal &refusal, const std::vector<Parameter> &parameters,
                            const Function &function) const {
    const Family family = ::gpuabi::detail::family_or_default(*target_, function.cpu);
    std::vector<Argument> accepted;
    const Context context{*target_, function, family.name, parameters};
    ::gpuabi::detail::visit_declared(context,
                                   [&](const Argument &argument) { accepted.push_back(argument); });
    detail::Storage storage;
    name_arguments(accepted, parameters, storage);
    ::gpuabi::detail::Cursor cursor{context};
    std::size_t index = 0;
    for (const Argument &argument : accepted) {
      cursor.advance(argument);
      index += argument.index.has_value();
      for (const Limit &limit : target_->limits)
        if (limit.reason == refusal.reason && cursor.end > limit.size)
          return std::string(argument.name);
    }
    return name_or_index(parameters[*refusal.position].name, index);
  }

  std::string explain(const Refusal &refusal, const std::vector<Parameter> &parameters,
                      const Function &function) const {
    if (!refusal.position) return std::string(refusal.reason);
    const Passed passed(*target_, parameters[*refusal.position]);
    std::string text = "argument '" + name_at_fault(refusal, parameters, function) + "'";
    if (!passed.type_name.empty()) {
      const std::string access(name_of(passed.access));
      text += " (" + access + (access.empty() ? "" : " ") + std::string(passed.type_name) + ")";
    } else if (passed.type.kind != TypeKind::Array && passed.type.kind != TypeKind::Struct) {
      text += " (" + spelling_of(passed.type) + ")";
    }
    return text + ": " + std::string(refusal.reason);
  }
};

// For one function. Each call surveys its module anew.
inline bool is_kernel(const Target &target, const llvm::Function &function) {
  const llvm::Module *module = function.getParent();
  return module && detail::SignatureReader(target, *module).is_kernel(function);
}

inline llvm::Expected<KernelLayout> layout(const Target &target, const llvm::Function &kernel,
                                           std::string_view cpu = {}) {
  if (!kernel.getParent()) return detail::failure("the function is not in a module");
  return Kernels(target, *kernel.getParent()).layout(kernel, cpu);
}

}  // namespace gpuabi::ir
