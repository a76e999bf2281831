// What emitting a call needs of a builder and of its module.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "errors.hpp"

namespace gpuabi::ir::detail {

inline llvm::Error check_placed(const llvm::IRBuilderBase &builder) {
  const llvm::BasicBlock *block = builder.GetInsertBlock();
  if (block && block->getParent() && block->getModule()) return llvm::Error::success();
  return failure("the builder is not inside a function of a module");
}

inline llvm::Error name_clash(std::string_view name, const llvm::Type &wanted) {
  return failure("the module has a '" + llvm::Twine(name) + "' that is not a " +
                 (wanted.isFunctionTy() ? "function" : "variable") + " of type " + printed(wanted));
}

// Whether the name is free, or else a function's of this type.
inline bool can_declare(const llvm::Module &module, std::string_view name,
                        const llvm::FunctionType *type) {
  const llvm::GlobalValue *found = module.getNamedValue(name);
  return !found || (llvm::isa<llvm::Function>(found) && found->getValueType() == type);
}

inline llvm::Expected<llvm::Function *> declare(
    llvm::Module &module, std::string_view name, llvm::FunctionType *type,
    llvm::CallingConv::ID convention = llvm::CallingConv::C) {
  if (!can_declare(module, name, type)) return name_clash(name, *type);
  if (llvm::Function *found = module.getFunction(name)) return found;
  auto *made = llvm::cast<llvm::Function>(module.getOrInsertFunction(name, type).getCallee());
  made->setCallingConv(convention);
  return made;
}

inline llvm::CallInst *emit_call(llvm::IRBuilderBase &builder, llvm::Function *callee,
                                 llvm::ArrayRef<llvm::Value *> operands) {
  llvm::CallInst *call = builder.CreateCall(callee, operands);
  call->setCallingConv(callee->getCallingConv());
  return call;
}

}  // namespace gpuabi::ir::detail
