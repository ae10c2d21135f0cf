// Sums over rectangles of channels, and the trees that test them.
#pragma once

#include "channels.h"

namespace camera {

// Then no sum of bytes passes 15 bits, and integrals of 16 bits may wrap.
constexpr int kLargestFeature = 128;

// A window in cells, and the object centred in it, in pixels of the model.
struct ChannelWindow {
    int across, down;
    double object_width, object_height;
};

struct Feature {
    int channel;
    Rect cells;
};

struct Tree {
    Feature features[3];  // the root, then the nodes for at most and for above its threshold
    int thresholds[3], leaves[4];
};

// The distances between neighbours in integral histograms.
struct IntegralSteps {
    int channel, across, down;
};

inline void check_window(const ChannelSet& set, const ChannelWindow& window) {
    require(
        std::min(window.across, window.down) >= 2 && std::max(window.across, window.down) <= 128,
        "the window must be from 2 to 128 cells a side");
    require(
        window.object_width >= set.shrink && window.object_width <= window.across * set.shrink &&
            window.object_height >= set.shrink && window.object_height <= window.down * set.shrink,
        "the object does not fit the window");
}

inline void check_feature(const ChannelSet& set, const ChannelWindow& window,
                          const Feature& feature) {
    const Rect& r = feature.cells;
    require(feature.channel >= 0 && feature.channel < set.count() && !r.empty() && r.left >= 0 &&
                r.top >= 0 && r.right <= window.across && r.bottom <= window.down &&
                (r.right - r.left) * (r.bottom - r.top) <= kLargestFeature,
            "a feature is outside the window or too large");
}

inline RectangleSum place(const ChannelSet& set, const Feature& feature, IntegralSteps steps) {
    const int first = feature.channel * steps.channel;
    auto at = [&](int x, int y) { return first + x * steps.across + y * steps.down; };
    const Rect& r = feature.cells;
    return {{at(r.left, r.top), at(r.right, r.top), at(r.left, r.bottom), at(r.right, r.bottom)},
            feature.channel < set.gradient_count() ? -first : 0,
            (r.right - r.left) * (r.bottom - r.top)};
}

inline PlacedTree place(const ChannelSet& set, const Tree& tree, IntegralSteps steps) {
    auto twice = [](int value) { return uint16_t(value) * 0x10001u; };
    PlacedTree placed;
    for (int node = 0; node < 3; ++node) placed.sums[node] = place(set, tree.features[node], steps);
    std::ranges::transform(tree.thresholds, placed.thresholds, twice);
    std::ranges::transform(tree.leaves, placed.leaves, twice);
    return placed;
}

}  // namespace camera
