// Failures, and how their messages name things.
#pragma once

#include <llvm/IR/Type.h>
#include <llvm/IR/Value.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

#include <string>

#include "../../runtime/text.hpp"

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

// `owner` and `sort` are for the message.
template <class Entry>
llvm::Expected<const Entry &> look_up(Span<const Entry> table, std::string_view name,
                                      std::string_view owner, const char *sort) {
  for (const Entry &entry : table)
    if (entry.name == name) return entry;
  return failure(llvm::Twine(owner) + " has no " + sort + " '" + llvm::Twine(name) + "'");
}

inline std::string printed(const llvm::Type &type) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  type.print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text;
}

}  // namespace detail
}  // namespace gpuabi::ir
