// A target's image types.
#pragma once

#include "signature.hpp"

namespace gpuabi {

struct Image {
  std::string_view name;
  std::uint32_t dimensions;
  Words access;

  constexpr bool allows(Access wanted) const {
    return wanted == Access::None || access.contains(name_of(wanted));
  }
};

constexpr Found<Image> find_image(Span<const Image> images, std::string_view name, Access access) {
  for (const Image &image : images)
    if (image.name == name && image.allows(access)) return image;
  return {};
}

}  // namespace gpuabi
