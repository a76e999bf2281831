// Text that works in constant expressions.
#pragma once

#include "optional.hpp"
#include "tables.hpp"

namespace gpuabi {

namespace detail {

// std::string_view::find compares pointers with null, which g++ cannot do in a constant
// expression under -fsanitize=undefined.
constexpr std::size_t find(std::string_view text, char wanted) {
  std::size_t index = 0;
  while (index < text.size() && text[index] != wanted) ++index;
  return index;
}

// Removes the text up to the next separator from `rest`, and returns it.
constexpr std::string_view take(std::string_view &rest, char separator) {
  const std::size_t end = find(rest, separator);
  const std::string_view first = rest.substr(0, end);
  rest.remove_prefix(end < rest.size() ? end + 1 : end);
  return first;
}

// Up to nine digits.
constexpr Optional<std::uint32_t> decimal(std::string_view text) {
  if (text.empty() || text.size() > 9) return {};
  std::uint32_t value = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9') return {};
    value = value * 10 + static_cast<std::uint32_t>(digit - '0');
  }
  return value;
}

}  // namespace detail

// Whether the pattern fits. Only `*` and `?` are special.
constexpr bool matches(std::string_view text, std::string_view pattern) {
  constexpr std::size_t none = std::string_view::npos;
  std::size_t at = 0, next = 0, star = none, resume = 0;
  while (at < text.size()) {
    if (next < pattern.size() && pattern[next] == '*') {
      star = next++;
      resume = at;
    } else if (next < pattern.size() && (pattern[next] == '?' || pattern[next] == text[at])) {
      ++next;
      ++at;
    } else if (star != none) {
      next = star + 1;
      at = ++resume;
    } else {
      return false;
    }
  }
  while (next < pattern.size() && pattern[next] == '*') ++next;
  return next == pattern.size();
}

// A set, written as words with spaces between them. A word may be `name=value`.
class Words {
public:
  constexpr Words() = default;
  constexpr Words(const char *text) : text_(text) {}
  constexpr Words(std::string_view text) : text_(text) {}

  constexpr std::string_view text() const { return text_; }
  constexpr bool contains(std::string_view name) const { return value(name).has_value(); }

  // What follows `name=`; empty for a bare name.
  constexpr Optional<std::string_view> value(std::string_view name) const {
    for (std::string_view rest = text_; !rest.empty();) {
      std::string_view word = detail::take(rest, ' ');
      if (word == name) return std::string_view();
      if (detail::take(word, '=') == name) return word;
    }
    return {};
  }

  template <class Predicate>
  constexpr bool any(Predicate predicate) const {
    for (std::string_view rest = text_; !rest.empty();) {
      const std::string_view word = detail::take(rest, ' ');
      if (!word.empty() && predicate(word)) return true;
    }
    return false;
  }

private:
  std::string_view text_;
};

}  // namespace gpuabi
