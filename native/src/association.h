// The tracker's work on every pair of a track and a detection.
#pragma once

#include "geometry.h"

namespace camera {

// What a track's filter expects. The height's variance is relative to the height.
struct Prediction {
    double x, y, height, x_variance, y_variance, height_variance;
};

// Per box: a log likelihood, scaled so that 0 is as good as no match.
void motion_fits(const Prediction& track, std::span<const Box> boxes, double* fits);

// How much of the box is behind others. Whoever's feet are lower in the frame is nearer.
double hidden_share(const Box& box, std::span<const Box> others);

}  // namespace camera
