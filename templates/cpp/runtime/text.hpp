// Views of arrays, tables and text that work in constant expressions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "optional.hpp"

namespace gpuabi {

// Elements that the caller owns.
template <class T>
class Span {
public:
  constexpr Span() = default;
  constexpr Span(T *data, std::size_t size) : data_(data), size_(size) {}
  template <std::size_t N>
  constexpr Span(T (&elements)[N]) : data_(elements), size_(N) {}
  // From a std::array, a std::vector or the like.
  template <class Range, class = decltype(static_cast<T *>(std::declval<Range &>().data()))>
  constexpr Span(Range &range) : data_(range.size() ? range.data() : nullptr), size_(range.size()) {}

  constexpr T *data() const { return data_; }
  constexpr T *begin() const { return data_; }
  constexpr T *end() const { return size_ ? data_ + size_ : data_; }
  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T &operator[](std::size_t index) const { return data_[index]; }

private:
  T *data_ = nullptr;
  std::size_t size_ = 0;
};

template <class Table>
constexpr auto find_named(const Table &table, std::string_view name)
    -> Found<std::decay_t<decltype(table[0])>> {
  for (const auto &entry : table)
    if (entry.name == name) return entry;
  return {};
}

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
