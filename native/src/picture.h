#pragma once

#include <array>

#include "pyramid.h"

namespace camera {

// One frame at the working size. The stages that are given it use its kernel set.
class Picture {
  public:
    Picture(int width, int height, const std::string& kernel_set);

    // Takes Y, U and V of any size and scales them. All stages work in the limited range.
    void load(const std::array<PlaneView, 3>& source, bool full_range = false);

    const Kernels& kernels;
    const int width, height;
    std::array<Pyramid, 3> planes;

  private:
    void scale_into(PlaneView source, Plane& out);

    std::array<Plane, 2> scratch_;
    Sampler sampler_;
};

inline void require_size(const Picture& picture, int width, int height) {
    require(picture.width == width && picture.height == height,
            "the picture has another size than the stage");
}

}  // namespace camera
