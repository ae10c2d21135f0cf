#pragma once

#include "sampler.h"

namespace camera {

// A plane and its halvings. Octave k has 1 / 2^k of the working size; colour starts at octave 1.
class Pyramid {
  public:
    Pyramid(int working_width, int working_height, int first_octave);

    Plane& base() { return planes_.front(); }
    const Plane& octave(int k) const { return planes_[size_t(k - first_)]; }
    int last_octave() const { return first_ + int(planes_.size()) - 1; }
    void build(const Kernels& kernels);

    // Plans from axes in working pixels, and returns the octave to sample.
    int plan(Sampler& sampler, Axis across, Axis down) const;

  private:
    int first_;
    std::vector<Plane> planes_;
};

}  // namespace camera
