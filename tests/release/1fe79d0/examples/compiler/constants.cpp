// The constant pool that a back end such as Beignet's hands to its runtime.
#include <gpuabi/llvm/runtime/constants.hpp>

#include "jobs.hpp"

llvm::json::Value report_constants(const gpuabi::Target &target, const llvm::Module &module,
                                   bool everything) {
  using gpuabi::ir::symbol_of;
  const gpuabi::ir::ConstantPool pool = gpuabi::ir::constant_pool(target, module, everything);
  llvm::json::Array constants, errors;
  for (const gpuabi::ir::PooledConstant &constant : pool.constants) {
    llvm::json::Array relocations;
    for (const gpuabi::ir::Relocation &relocation : constant.relocations)
      relocations.push_back(llvm::json::Object{
          {"offset", relocation.offset},
          {"size", relocation.size},
          {"symbol", json_text(symbol_of(*relocation.symbol))},
          {"addend", relocation.addend},
          {"address_space", relocation.address_space},
      });
    constants.push_back(llvm::json::Object{
        {"name", json_text(symbol_of(*constant.variable))},
        {"offset", constant.offset},
        {"align", constant.align},
        {"bytes", llvm::toHex(constant.bytes, /*LowerCase=*/true)},
        {"relocations", std::move(relocations)},
    });
  }
  for (const auto &[variable, reason] : pool.errors)
    errors.push_back(llvm::json::Object{{"name", json_text(symbol_of(*variable))},
                                        {"reason", json_text(reason)}});
  return llvm::json::Object{{"size", pool.size},
                            {"align", pool.align},
                            {"constants", std::move(constants)},
                            {"errors", std::move(errors)}};
}
