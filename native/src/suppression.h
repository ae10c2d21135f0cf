#pragma once

#include <vector>

#include "geometry.h"

namespace camera {

struct Suppression {
    double overlap;      // a weaker box with more IoU than this is dropped
    double containment;  // or with more than this share of it inside the stronger
    double vote;         // and with more IoU than this, it first pulls the stronger box its way
    bool of_smaller = false;  // containment is a share of whichever box is smaller
};

// Keeps the strongest of each cluster, best first. Scores are positive: they weigh the votes.
void suppress(std::vector<Detection>& detections, const Suppression& rule);

}  // namespace camera
