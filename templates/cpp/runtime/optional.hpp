// Values that may be absent. std::optional would add a third to the time that a header takes to
// compile, and C++17 cannot assign a value to one in a constant expression.
#pragma once

#include <utility>

namespace gpuabi {

template <class T>
class Optional {
public:
  constexpr Optional() = default;
  constexpr Optional(const T &value) : value_(value), present_(true) {}

  constexpr bool has_value() const { return present_; }
  constexpr explicit operator bool() const { return present_; }
  constexpr const T &operator*() const { return value_; }
  constexpr const T *operator->() const { return &value_; }
  constexpr T value_or(const T &otherwise) const { return present_ ? value_ : otherwise; }

  // To a std::optional.
  template <class Other, class = typename Other::value_type,
            class = decltype(std::declval<Other>().has_value())>
  constexpr operator Other() const {
    return present_ ? Other(value_) : Other();
  }

  friend constexpr bool operator==(const Optional &one, const Optional &other) {
    return one.present_ == other.present_ && (!one.present_ || one.value_ == other.value_);
  }
  friend constexpr bool operator!=(const Optional &one, const Optional &other) {
    return !(one == other);
  }

private:
  T value_ = {};
  bool present_ = false;
};

}  // namespace gpuabi
