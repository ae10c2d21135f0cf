// The inner loops of training a channel-features classifier.
#pragma once

#include "channel_features.h"

namespace camera {

// The integral histograms of many windows side by side, so that the detector's kernel measures
// them.
class WindowStack {
  public:
    // The cells are those of ChannelDetector::describe, window after window.
    WindowStack(ChannelSet set, ChannelWindow window, std::span<const uint8_t> cells);

    // The feature's value in each window; valid until the next call.
    std::span<const int16_t> measure(const Feature& feature);

    const int count;

  private:
    const Kernels& kernels_;
    ChannelSet set_;
    ChannelWindow window_;
    IntegralSteps steps_;
    std::vector<uint16_t> integrals_;
    std::vector<int16_t> values_;
};

// Spreads the values over 256 bins of equal width.
void quantise(std::span<const int16_t> values, uint8_t* bins);

// It says `sign` for bins above `bin`, and the opposite for the others.
struct Stump {
    int feature, bin, sign;
    int64_t error;
};

// Dulai's algorithm 3. `bins` has a row of `width` for each feature, and `samples` picks columns.
// The weight of a counter-example is negative; their sizes sum to under 2^31. The first best wins.
Stump best_stump(std::span<const uint8_t> bins, size_t width, std::span<const int> features,
                 std::span<const int> samples, std::span<const int> weights);

}  // namespace camera
