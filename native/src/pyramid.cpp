#include "pyramid.h"

namespace camera {

Pyramid::Pyramid(int working_width, int working_height, int first_octave) : first_(first_octave) {
    require(std::min(working_width, working_height) >= 16 &&
                std::max(working_width, working_height) <= kLongestSide,
            "the working size must be from 16 to 8192 pixels a side");
    for (int k = first_; std::min(working_width, working_height) >> k >= 1; ++k) {
        planes_.emplace_back().resize(working_width >> k, working_height >> k);
    }
}

void Pyramid::build(const Kernels& kernels) {
    for (size_t k = 1; k < planes_.size(); ++k) halve(kernels, planes_[k - 1].view(), planes_[k]);
}

int Pyramid::plan(Sampler& sampler, Axis across, Axis down) const {
    int k = first_;
    while (k < last_octave() && across.step >= 2 << k) ++k;
    const double size = 1 << k;
    // Only a box many times the frame's size runs out of octaves, and there is no detail left to
    // lose.
    sampler.plan(octave(k).width(), octave(k).height(),
                 {across.origin / size, std::min(across.step / size, 2.0), across.count},
                 {down.origin / size, down.step / size, down.count});
    return k;
}

}  // namespace camera
