// The work-groups that a kernel was compiled for, from the places that its target names.
#pragma once

#include "target.hpp"

namespace gpuabi::detail {

// Up to three numbers. There are none when the text is anything else.
struct Numbers {
  std::uint64_t lanes[3] = {1, 1, 1};
  std::uint32_t count = 0;
};

constexpr Numbers numbers(Words words, std::string_view name) {
  Numbers found;
  std::string_view rest = name.empty() ? "" : words.value(name).value_or("");
  while (!rest.empty() && found.count < 3) {
    std::string_view word = take(rest, ',');
    while (!word.empty() && word.front() <= ' ') word.remove_prefix(1);
    while (!word.empty() && word.back() <= ' ') word.remove_suffix(1);
    const Optional<std::uint32_t> number = decimal(word);
    if (!number) return {};
    found.lanes[found.count++] = *number;
  }
  return found;
}

constexpr Numbers stated(const LaunchBound &bound, const Function &function) {
  if (const Numbers found = numbers(function.launch_bounds, bound.annotation); found.count)
    return found;
  if (const Numbers found = numbers(function.metadata, bound.metadata); found.count) return found;
  if (!bound.flag_attribute.empty() &&
      function.attributes.value(bound.flag_attribute).value_or("false") != "false")
    return {{1, 1, 1}, 1};
  const Numbers range = numbers(function.attributes, bound.range_attribute);
  const std::uint64_t least = range.lanes[0], most = range.lanes[1];
  if (range.count == 2 && least && least <= most && (!bound.otherwise || most <= bound.otherwise))
    return {{most, 1, 1}, 1};
  return bound.otherwise ? Numbers{{bound.otherwise, 1, 1}, 1} : Numbers{};
}

// A bound with a 0 in it describes no group, so it limits nothing.
constexpr GroupLimits group_limits(const Target &target, const Function &function) {
  GroupLimits limits;
  for (const LaunchBound &bound : target.launch_bounds) {
    const Numbers found = stated(bound, function);
    const std::uint64_t x = found.lanes[0], y = found.lanes[1], z = found.lanes[2];
    if (!found.count || !x || !y || !z) continue;
    if (bound.name == "max_threads") limits.most = x * y > UINT64_MAX / z ? UINT64_MAX : x * y * z;
    if (bound.name == "required_threads")
      for (std::size_t lane = 0; lane < 3; ++lane) limits.required[lane] = found.lanes[lane];
    limits.uniform |= bound.name == "uniform_groups";
  }
  return limits;
}

}  // namespace gpuabi::detail
