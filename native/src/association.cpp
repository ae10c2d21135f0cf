#include "association.h"

namespace camera {
namespace {

// Of a detection around the true box, in heights.
constexpr double kSpreadAcross = 0.05, kSpreadDown = 0.06, kHeightSpread = 0.09;
// Degrees of freedom: boxes in a crowd stray further than a Gaussian allows.
constexpr double kTail = 8;
constexpr double kBestFit = 8;

double squared(double value) { return value * value; }

}  // namespace

void motion_fits(const Prediction& track, std::span<const Box> boxes, double* fits) {
    const double x_noise = squared(kSpreadAcross * track.height),
                 y_noise = squared(kSpreadDown * track.height);
    const double x_variance = track.x_variance + x_noise, y_variance = track.y_variance + y_noise,
                 height_variance = track.height_variance + squared(kHeightSpread);
    const double vagueness = std::log(x_variance * y_variance / (x_noise * y_noise)) / 2;
    for (const Box& box : boxes) {
        const double surprise = squared(box.centre_x() - track.x) / x_variance +
                                squared(box.centre_y() - track.y) / y_variance +
                                squared(std::log(box.height() / track.height)) / height_variance;
        *fits++ = kBestFit - vagueness - (kTail + 3) / 2 * std::log(1 + surprise / kTail);
    }
}

double hidden_share(const Box& box, std::span<const Box> others) {
    double hidden = 0;
    for (const Box& other : others) {
        if (other.bottom > box.bottom) hidden += shared_area(box, other);
    }
    return std::min(hidden / box.area(), 1.0);
}

}  // namespace camera
