// Specialises pipe calls, and turns a front end's placeholder calls into loads:
//
//   call i32 @load.block_count_x()                           an implicit argument
//   call i32 @load.implicit_args.local_size_x.in_memory()    a record's field, by a route
#include <gpuabi/llvm/runtime/pipes.hpp>
#include <gpuabi/llvm/runtime/records.hpp>

#include "jobs.hpp"

static llvm::Expected<llvm::Value *> emit_load(const gpuabi::ir::Kernels &kernels,
                                               llvm::IRBuilder<> &builder, llvm::StringRef path) {
  const auto [name, rest] = path.split('.');
  const auto [field, route] = rest.split('.');
  if (rest.empty()) return gpuabi::ir::load_implicit_argument(kernels, builder, name);

  const gpuabi::Target &target = kernels.target();
  const gpuabi::Found<gpuabi::Record> record = gpuabi::find_named(target.records, name);
  if (!record) return llvm::createStringError("there is no record '" + name + "'");
  llvm::Expected<llvm::Value *> pointer =
      gpuabi::ir::record_pointer(target, builder, *record, route);
  if (!pointer) return pointer.takeError();
  gpuabi::ir::require_record(*builder.GetInsertBlock()->getParent(), *record);
  return gpuabi::ir::load_field(builder, *record, *pointer, field);
}

llvm::Error lower(const gpuabi::Target &target, llvm::Module &module) {
  gpuabi::ir::specialize_pipe_calls(target, module);

  const gpuabi::ir::Kernels kernels(target, module);
  for (llvm::Function &placeholder : llvm::make_early_inc_range(module)) {
    llvm::StringRef path = placeholder.getName();
    if (!path.consume_front("load.")) continue;
    for (llvm::User *user : llvm::make_early_inc_range(placeholder.users())) {
      auto *call = llvm::dyn_cast<llvm::CallInst>(user);
      if (!call || call->getCalledFunction() != &placeholder)
        return llvm::createStringError(placeholder.getName() + " can only be called");
      llvm::IRBuilder<> builder(call);
      llvm::Expected<llvm::Value *> value = emit_load(kernels, builder, path);
      if (!value) return value.takeError();
      if ((*value)->getType() != call->getType())
        return llvm::createStringError(placeholder.getName() + " is declared with the wrong type");
      call->replaceAllUsesWith(*value);
      call->eraseFromParent();
    }
    placeholder.eraseFromParent();
  }
  return llvm::Error::success();
}
