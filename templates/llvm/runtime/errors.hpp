// Failures, and how their messages name things.
#pragma once

#include <llvm/IR/Value.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

#include <string>

// Not `gpuabi::llvm`, which would hide `::llvm` from code that says `using namespace gpuabi`.
namespace gpuabi::ir {

// A global's name without its `@`, or the number of one that has no name.
inline std::string symbol_of(const llvm::Value &global) {
  if (global.hasName()) return global.getName().str();
  std::string text;
  llvm::raw_string_ostream stream(text);
  global.printAsOperand(stream, /*PrintType=*/false);
  return text.substr(1);
}

namespace detail {

inline llvm::Error failure(const llvm::Twine &message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), message);
}

}  // namespace detail
}  // namespace gpuabi::ir
