// Which kernels use variables in local memory, themselves or through calls.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "../../runtime/target.hpp"
#include "types.hpp"

namespace gpuabi::ir::detail {

using Functions = llvm::DenseSet<const llvm::Function *>;

inline bool is_address_taken(const llvm::Function &function) {
  return function.hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/false,
                                  /*IgnoreAssumeLikeCalls=*/true, /*IgnoreLLVMUsed=*/true);
}

class LocalUse {
public:
  using IsKernel = llvm::function_ref<bool(const llvm::Function &)>;

  LocalUse(const Target &target, const llvm::Module &module, IsKernel is_kernel)
      : memory_(target.local_memory) {
    if (!memory_ || !module.isMaterialized()) return;  // LLVM forbids asking it for users.
    Storage storage;
    std::vector<const llvm::Value *> variables, unsized;
    for (const llvm::GlobalValue &global :
         llvm::concat<const llvm::GlobalValue>(module.globals(), module.aliases())) {
      if (global.getAddressSpace() != memory_->address_space) continue;
      variables.push_back(&global);
      const Type type =
          llvm::expectedToOptional(storage.convert(global.getValueType())).value_or(Type());
      const Shape shape = target.data_layout.shape(type);
      if (shape.fault.empty() && !shape.size) unsized.push_back(&global);
    }
    users_ = reaching(module, mentioning(variables), is_kernel);
    dynamic_users_ = reaching(module, mentioning(unsized), is_kernel);
  }

  bool is_dynamic(const llvm::Function &kernel) const { return dynamic_users_.contains(&kernel); }

  // 0 or unknown: placing local variables is left to the back end.
  Optional<std::uint64_t> static_size(const llvm::Function &kernel) const {
    if (users_.contains(&kernel)) return {};
    if (!memory_ || memory_->allocator != "least_padding" || kernel.hasOptNone()) return 0;
    // An optimising back end may move stack slots to local memory, if all of it is static.
    for (const llvm::Argument &parameter : kernel.args())
      if (parameter.getType() ==
          llvm::PointerType::get(kernel.getContext(), memory_->address_space))
        return 0;
    if (has_stack_slots(kernel)) return {};
    return 0;
  }

private:
  Optional<LocalMemory> memory_;
  Functions users_, dynamic_users_;

  // The functions whose own instructions mention these, perhaps inside a constant.
  static std::vector<const llvm::Function *> mentioning(std::vector<const llvm::Value *> waiting) {
    std::vector<const llvm::Function *> found;
    llvm::DenseSet<const llvm::Value *> seen;
    for (std::size_t next = 0; next < waiting.size(); ++next)
      for (const llvm::User *user : waiting[next]->users()) {
        if (const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user)) {
          if (instruction->getParent()) found.push_back(instruction->getFunction());
        } else if (!llvm::isa<llvm::GlobalValue>(user) && seen.insert(user).second) {
          waiting.push_back(user);
        }
      }
    return found;
  }

  // As in LLVM's call graph, a declared function may call anywhere unless it is `nocallback`.
  static bool calls_anywhere(const llvm::Function &function) {
    if (function.isDeclaration()) return !function.hasFnAttribute(llvm::Attribute::NoCallback);
    return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction &instruction) {
      const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      return call && !call->getCalledFunction();
    });
  }

  // These functions and all that may call them. Nothing counts as calling a kernel.
  static Functions reaching(const llvm::Module &module, std::vector<const llvm::Function *> waiting,
                            IsKernel is_kernel) {
    Functions seen;
    bool escaped = false;
    for (std::size_t next = 0; next < waiting.size(); ++next) {
      const llvm::Function *callee = waiting[next];
      if (!callee || !seen.insert(callee).second || is_kernel(*callee)) continue;
      for (const llvm::User *user : callee->users())
        if (const auto *call = llvm::dyn_cast<llvm::CallBase>(user))
          if (call->getParent() && call->getCalledFunction() == callee)
            waiting.push_back(call->getFunction());
      if (escaped || !is_address_taken(*callee)) continue;
      escaped = true;
      for (const llvm::Function &function : module)
        if (calls_anywhere(function)) waiting.push_back(&function);
    }
    return seen;
  }

  // Its own, or those that it gains when the back end inlines what it must.
  static bool has_stack_slots(const llvm::Function &kernel) {
    std::vector<const llvm::Function *> waiting{&kernel};
    Functions seen;
    for (std::size_t next = 0; next < waiting.size(); ++next)
      for (const llvm::Instruction &instruction : llvm::instructions(*waiting[next])) {
        if (llvm::isa<llvm::AllocaInst>(instruction)) return true;
        for (const llvm::Value *operand : instruction.operand_values())
          if (const auto *callee = llvm::dyn_cast_or_null<llvm::Function>(operand))
            if (callee->hasFnAttribute(llvm::Attribute::AlwaysInline) && seen.insert(callee).second)
              waiting.push_back(callee);
      }
    return false;
  }
};

}  // namespace gpuabi::ir::detail
