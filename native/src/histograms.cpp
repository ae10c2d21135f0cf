#include "histograms.h"

#include <bit>

namespace camera {
namespace {

constexpr int kAcross = 16, kDown = 48;

constexpr auto kPatternBins = [] {
    std::array<uint8_t, 256> bins{};
    uint8_t next = 0;
    for (size_t code = 0; code < bins.size(); ++code) {
        const bool uniform = std::popcount(uint8_t(code ^ std::rotl(uint8_t(code), 1))) <= 2;
        bins[code] = uniform ? next++ : LbpHistogram::kPatterns - 1;
    }
    return bins;
}();

// Bit 0 is the point to the right, and the rest follow anticlockwise.
void pattern_row(const uint8_t* above, const uint8_t* row, const uint8_t* below, uint8_t* codes) {
    for (int x = 0; x < kAcross; ++x) {
        const uint8_t centre = row[x], left = row[x - 1], right = row[x + 1];
        // Bilinear weights in 256ths; the centre's own 22 are taken off both sides.
        auto diagonal = [&](uint8_t corner, uint8_t one, uint8_t other) {
            return uint16_t(128 * corner + 53 * (one + other)) >= uint16_t(234 * centre);
        };
        codes[x] =
            uint8_t((right >= centre) | diagonal(above[x + 1], above[x], right) << 1 |
                    (above[x] >= centre) << 2 | diagonal(above[x - 1], above[x], left) << 3 |
                    (left >= centre) << 4 | diagonal(below[x - 1], below[x], left) << 5 |
                    (below[x] >= centre) << 6 | diagonal(below[x + 1], below[x], right) << 7);
    }
}

void to_shares(std::span<const int> counts, float* shares) {
    for (int count : counts) *shares++ = float(count) / (kAcross * kDown);
}

}  // namespace

void ColourHistogram::describe(const Picture& picture, const Box& box, float* shares) {
    check_box(box);
    ColourPatch<kAcross, kDown> patch;
    patch.cut(picture, box, sampler_);
    int counts[kLength] = {};
    for (uint16_t bin : patch.bins) ++counts[bin];
    to_shares(counts, shares);
}

void LbpHistogram::describe(const Picture& picture, const Box& box, float* shares) {
    check_box(box);
    constexpr int kMargin = 4, kWidth = kAcross + 2 * kMargin, kHeight = kDown + 2;
    Patch<kWidth, kHeight> patch;
    patch.cut(picture, 0, enlarged(box, double(kWidth) / kAcross, double(kHeight) / kDown),
              sampler_);
    int counts[kLength] = {};
    for (int y = 0; y < kDown; ++y) {
        uint8_t codes[kAcross];
        pattern_row(patch.row(y) + kMargin, patch.row(y + 1) + kMargin, patch.row(y + 2) + kMargin,
                    codes);
        for (uint8_t code : codes) ++counts[y * kBands / kDown * kPatterns + kPatternBins[code]];
    }
    to_shares(counts, shares);
}

}  // namespace camera
