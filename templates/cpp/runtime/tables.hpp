// Views of tables that work in constant expressions, and the table that every target has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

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

// An entry of a table, or none. g++ cannot fold a test of a plain pointer under
// -fsanitize=undefined.
template <class T>
class Found {
public:
  constexpr Found() = default;
  constexpr Found(const T &entry) : entry_(&entry), found_(true) {}

  constexpr bool has_value() const { return found_; }
  constexpr explicit operator bool() const { return found_; }
  constexpr const T &operator*() const { return *entry_; }
  constexpr const T *operator->() const { return entry_; }

private:
  const T *entry_ = nullptr;
  bool found_ = false;
};

template <class Table>
constexpr auto find_named(const Table &table, std::string_view name)
    -> Found<std::decay_t<decltype(table[0])>> {
  for (const auto &entry : table)
    if (entry.name == name) return entry;
  return {};
}

struct AddressSpaceInfo {
  std::string_view name;
  std::uint32_t number;
  std::uint32_t pointer_size;
  std::uint64_t null;  // The null pointer's bits; of a wider pointer, the lowest 64.
};

constexpr Found<AddressSpaceInfo> find_address_space(Span<const AddressSpaceInfo> spaces,
                                                     std::uint32_t number) {
  for (const AddressSpaceInfo &space : spaces)
    if (space.number == number) return space;
  return {};
}

}  // namespace gpuabi
