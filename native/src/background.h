#pragma once

#include "foreground.h"
#include "picture.h"

namespace camera {

// A running average of Y, U and V at half the working size, and what differs from it.
class Background {
  public:
    Background(int width, int height);

    // Makes the difference and the mask. A pixel is foreground when its distances in Y, U and V sum
    // to more than `threshold`. The model first follows any change of exposure.
    void compare(const Picture& picture, int threshold);
    // Blends the picture in by `rate`, except inside `occupied`.
    void learn(const Picture& picture, double rate, std::span<const Box> occupied);

    // The mask without the `explained` boxes. It holds until the next call.
    const Foreground& foreground(std::span<const Box> explained = {});
    const Pyramid& difference() const { return difference_; }

    // One plane of the model. What has not yet been seen free of people is grey.
    Plane learned(size_t plane) const;

    const int width, height;

  private:
    BackgroundRow row(const Picture& picture, int y);
    int exposure_gain_q14(const Picture& picture);

    std::array<Grid<int16_t>, 3> model_;
    Pyramid difference_;
    Plane mask_, quarter_mask_, unexplained_mask_, open_, samples_;
    Foreground all_, unexplained_;
    std::vector<float> ratios_;
    bool started_ = false, summed_ = false;
};

// The background's measure of difference, for two images of three planes each.
void measure_difference(const Kernels& kernels, const std::array<PlaneView, 3>& image,
                        const std::array<PlaneView, 3>& background, Plane& out);

}  // namespace camera
