#pragma once

#include "picture.h"

namespace camera {

// Scales a box to a column of 8x8 blocks in Y, U and V, and keeps each block's lowest frequencies.
class DctDescriptor {
  public:
    static constexpr int kPlanes = 3, kBlocks = 4, kCoefficients = 6;
    static constexpr int kLength = kPlanes * kBlocks * kCoefficients;

    DctDescriptor();
    // Orthonormal coefficients by plane, block from the top, and zigzag order.
    void transform(const Picture& picture, const Box& box, float* coefficients);
    // The same, weighted so that two people are about 1.2 apart.
    void describe(const Picture& picture, const Box& box, float* look);
    static float distance(const float* look, const float* other);

  private:
    int16_t bases_[kCoefficients][kPatch][kPatch];
    Sampler sampler_;
};

}  // namespace camera
