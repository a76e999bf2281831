// What a GPU compiler does with a module. No job knows an offset, a key or a symbol of any ABI.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>

#include <gpuabi/runtime/target.hpp>

llvm::json::Value report_arguments(const gpuabi::Target &target, const llvm::Module &module,
                                   llvm::StringRef cpu);
llvm::json::Value report_constants(const gpuabi::Target &target, const llvm::Module &module,
                                   bool everything);
llvm::json::Value report_pipes(const gpuabi::Target &target, llvm::Module &module);
llvm::json::Value report_annotations(const llvm::Module &module);
llvm::Error lower(const gpuabi::Target &target, llvm::Module &module);

// JSON holds only UTF-8, while a name in IR can hold any byte.
inline std::string json_text(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

inline llvm::json::Value text_or_null(llvm::StringRef text) {
  return text.empty() ? llvm::json::Value(nullptr) : json_text(text);
}
