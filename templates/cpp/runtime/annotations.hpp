// Marks on a module's functions, parameters and variables.
#pragma once

#include "text.hpp"

namespace gpuabi {

// How the value that follows a key in metadata reads.
enum class Encoding : std::uint8_t {
  Flag = 0,          // 1 marks a global. Where the key marks parameters, it is an index from 0.
  IndexList = 1,     // A node of parameter indices, from 1.
  IndexedValue = 2,  // A parameter index from 1 in the upper 16 bits, and its value in the lower.
  Count = 3,         // A launch bound: one number, or one per lane.
};

struct AnnotationKey {
  std::string_view name = {};
  Words keys = {};  // Spellings in metadata. Each lane's name is appended to them.
  Words marks = {};  // Any of function, parameter and variable.
  Encoding encoding = {};
  Words lanes = {};
  std::string_view attribute = {};  // Says the same; lanes are separated by commas in its value.
  std::string_view calling_convention = {};  // Says the same.
};

}  // namespace gpuabi
