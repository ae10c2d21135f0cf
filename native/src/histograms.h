// Descriptors that count. Each writes shares that add up to 1.
#pragma once

#include "patch.h"

namespace camera {

class ColourHistogram {
  public:
    static constexpr int kLength = kColours;

    void describe(const Picture& picture, const Box& box, float* shares);

  private:
    Sampler sampler_;
};

// Local binary patterns of eight points at a radius of one pixel, counted in bands from the top.
// The 58 patterns with at most two changes around the circle have a bin each, in order of their
// codes. All others share the last.
class LbpHistogram {
  public:
    static constexpr int kBands = 4, kPatterns = 59, kLength = kBands * kPatterns;

    void describe(const Picture& picture, const Box& box, float* shares);

  private:
    Sampler sampler_;
};

}  // namespace camera
