#pragma once

#include "picture.h"

namespace camera {

struct Shift {
    double x, y;
};

struct BoxFlow {
    Shift shift;       // the median over the points that came back; the guess if none did
    double agreement;  // the share of all points that came back and moved with the median
};

// Pyramidal Lucas-Kanade on a grid of points in the middle of the box, forward and then backward.
BoxFlow box_flow(const Picture& before, const Picture& after, const Box& box, Shift guess);

}  // namespace camera
