#pragma once

#include <array>

#include "geometry.h"

namespace camera {

struct HeightSurprise {
    double deviations;  // by how many standard ones the box is taller than expected
    double vagueness;   // how many times wider they are than in a scene that is fully known
};

// A person's height over the position of the feet, in fractions of the frame from its middle.
struct HeightPlane {
    using Terms = std::array<double, 3>;  // across, down and the constant

    Terms factors;
    std::array<Terms, 3> covariance;
    double spread;  // of people around the plane, as a share of their height

    HeightSurprise surprise(const Box& box) const {
        const Terms terms = {box.centre_x() - 0.5, box.bottom - 0.5, 1};
        auto dot = [&](const Terms& row) { return row[0] * terms[0] + row[1] * terms[1] + row[2]; };
        const double own = spread * box.height();
        const double doubt = dot({dot(covariance[0]), dot(covariance[1]), dot(covariance[2])});
        const double deviation = std::sqrt(doubt + own * own);
        return {(box.height() - dot(factors)) / deviation, deviation / own};
    }

    // A detector's score, lowered where the box's height does not fit its place.
    double rescore(const Box& box, double score) const {
        constexpr double kTolerated = 2, kPenaltyADeviation = 0.8;
        // In logits: someone on a stair, or a child, can still be found.
        constexpr double kLargestPenalty = 3;
        // Where nobody like it was ever seen, ask for more.
        constexpr double kMostVagueness = 8, kVaguenessWeight = 0.35;
        const auto [deviations, vagueness] = surprise(box);
        const double penalty = kPenaltyADeviation * (std::abs(deviations) - kTolerated);
        const double odds = std::exp(-std::clamp(penalty, 0.0, kLargestPenalty)) /
                            std::pow(std::min(vagueness, kMostVagueness), kVaguenessWeight);
        return score * odds / (score * odds + 1 - score);
    }
};

}  // namespace camera
