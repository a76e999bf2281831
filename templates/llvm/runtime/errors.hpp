// Failures, and how their messages name things.
#pragma once

#include <llvm/IR/Type.h>
#include <llvm/IR/Value.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <string>
#include <vector>

#include "../../runtime/text.hpp"

// Not `gpuabi::llvm`, which would hide `::llvm` from code that says `using namespace gpuabi`.
namespace gpuabi::ir {

// A global's name without its `@`; or the number of one that has no name, which LLVM finds by
// counting through the module.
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

// The letters in the longest common run, and likewise on each side of it.
inline std::size_t shared_letters(llvm::StringRef one, llvm::StringRef other) {
  std::size_t length = 0, start = 0;
  for (std::size_t at = 0; at + length < one.size(); ++at)
    while (at + length < one.size() && other.contains(one.substr(at, length + 1))) {
      start = at;
      ++length;
    }
  if (!length) return 0;
  const auto [before, after] = other.split(one.substr(start, length));
  return length + shared_letters(one.take_front(start), before) +
         shared_letters(one.drop_front(start + length), after);
}

// A clause to append, or nothing. It scores as Python's difflib does, so both give the same hint.
inline std::string did_you_mean(llvm::StringRef word, const std::vector<std::string> &choices) {
  const std::string wanted = word.take_front(200).lower();
  std::pair<double, llvm::StringRef> best{0.6, ""};
  for (const llvm::StringRef choice : choices) {
    const auto shared = static_cast<double>(shared_letters(choice.lower(), wanted));
    const auto total = static_cast<double>(choice.size() + wanted.size());
    best = std::max(best, {2 * shared / total, choice});
  }
  return best.second.empty() ? "" : "; did you mean '" + best.second.str() + "'?";
}

template <class Entry>
std::vector<std::string> names_in(Span<const Entry> table) {
  std::vector<std::string> names;
  for (const Entry &entry : table) names.emplace_back(entry.name);
  return names;
}

inline llvm::Error unknown_name(std::string_view owner, const char *sort, std::string_view name,
                                const std::vector<std::string> &choices) {
  return failure(llvm::Twine(owner) + " has no " + sort + " '" + llvm::Twine(name) + "'" +
                 did_you_mean(name, choices));
}

// `owner` and `sort` are for the message.
template <class Entry>
llvm::Expected<const Entry &> look_up(Span<const Entry> table, std::string_view name,
                                      std::string_view owner, const char *sort) {
  if (const Found<Entry> found = find_named(table, name)) return *found;
  return unknown_name(owner, sort, name, names_in(table));
}

inline std::string printed(const llvm::Type &type) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  type.print(stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text;
}

}  // namespace detail
}  // namespace gpuabi::ir
