#include "boosting.h"

namespace camera {

WindowStack::WindowStack(ChannelSet set, ChannelWindow window, std::span<const uint8_t> cells)
    : count(int(cells.size() / size_t(set.count() * window.across * window.down))),
      kernels_(kernels_named(kernel_sets()[0])),
      set_(set),
      window_(window) {
    const int padded = (count + kLanes - 1) / kLanes * kLanes;
    const int64_t size = int64_t{padded} * (window.across + 1) * (window.down + 1) * set.count();
    require(count > 0 && size <= INT32_MAX, "there are no windows, or too many");
    steps_ = {int(size / set.count()), padded, padded * (window.across + 1)};
    integrals_.resize(size_t(size));
    values_.resize(size_t(padded));
    constexpr int kBatch = 32;  // windows whose cells stay in the cache while they are transposed
    const size_t each = cells.size() / size_t(count);
    for (int first = 0; first < count; first += kBatch) {
        const int batch = std::min(kBatch, count - first);
        const uint8_t* cell = &cells[size_t(first) * each];
        for (int channel = 0; channel < set.count(); ++channel) {
            for (int y = 1; y <= window.down; ++y) {
                uint16_t along[kBatch] = {};
                uint16_t* out =
                    &integrals_[size_t(channel * steps_.channel + y * steps_.down + first)];
                for (int x = 0; x < window.across; ++x, ++cell) {
                    out += steps_.across;
                    for (int i = 0; i < batch; ++i)
                        out[i] =
                            uint16_t(out[i - steps_.down] + (along[i] += cell[size_t(i) * each]));
                }
            }
        }
    }
}

std::span<const int16_t> WindowStack::measure(const Feature& feature) {
    check_feature(set_, window_, feature);
    kernels_.sum_rectangle(integrals_.data(), count, place(set_, feature, steps_), set_.divisor(),
                           values_.data());
    return {values_.data(), size_t(count)};
}

void quantise(std::span<const int16_t> values, uint8_t* bins) {
    int16_t lowest = INT16_MAX, highest = 0;
    for (const int16_t value : values)
        lowest = std::min(lowest, value), highest = std::max(highest, value);
    const float scale = 256.0f / float(highest - lowest + 1);
    for (const int16_t value : values) *bins++ = uint8_t(int(float(value - lowest) * scale));
}

// With signed weights one histogram does for both classes: its running sum, added to the weight of
// all counter-examples, is the error of saying yes above that bin.
Stump best_stump(std::span<const uint8_t> bins, size_t width, std::span<const int> features,
                 std::span<const int> samples, std::span<const int> weights) {
    require(!features.empty() && samples.size() == weights.size(),
            "a search needs features, and a weight for each sample");
    for (const int feature : features)
        require(feature >= 0 && (size_t(feature) + 1) * width <= bins.size(), "no such feature");
    for (const int sample : samples) require(size_t(sample) < width, "no such sample");
    int64_t positive = 0, negative = 0;
    for (const int64_t weight : weights) (weight > 0 ? positive : negative) += std::abs(weight);
    require(positive + negative <= INT32_MAX, "the weights are too large");

    constexpr size_t kAtOnce = 8;  // features that share each look at a sample
    Stump best = {0, 0, 1, INT64_MAX};
    for (size_t first = 0; first < features.size(); first += kAtOnce) {
        auto feature = [&](size_t k) { return features[std::min(first + k, features.size() - 1)]; };
        const uint8_t* rows[kAtOnce];
        for (size_t k = 0; k < kAtOnce; ++k) rows[k] = bins.data() + size_t(feature(k)) * width;
        int sums[256][kAtOnce] = {};
        for (size_t i = 0; i < samples.size(); ++i) {
            const int sample = samples[i], weight = weights[i];
            for (size_t k = 0; k < kAtOnce; ++k) sums[rows[k][sample]][k] += weight;
        }
        int least[kAtOnce], most[kAtOnce];
        std::ranges::copy(sums[0], least), std::ranges::copy(sums[0], most);
        for (size_t bin = 1; bin < 256; ++bin) {
#pragma GCC unroll 1  // left as a loop, it is vectorised
            for (size_t k = 0; k < kAtOnce; ++k) {
                const int sum = sums[bin][k] += sums[bin - 1][k];
                least[k] = std::min(least[k], sum), most[k] = std::max(most[k], sum);
            }
        }
        for (size_t k = 0; k < kAtOnce; ++k) {
            const int64_t yes_above = negative + least[k], no_above = positive - most[k];
            if (std::min(yes_above, no_above) >= best.error) continue;
            const bool yes = yes_above <= no_above;
            int bin = 0;
            while (sums[bin][k] != (yes ? least[k] : most[k])) ++bin;
            best = {feature(k), bin, yes ? 1 : -1, std::min(yes_above, no_above)};
        }
    }
    return best;
}

}  // namespace camera
