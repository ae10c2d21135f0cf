#pragma once

#include "background.h"
#include "channel_features.h"
#include "search_regions.h"

namespace camera {

// An object height to scan for, and the rows between which the feet of such an object can be.
struct ChannelLevel {
    double height, first_foot, last_foot;
};

struct ChannelSearch {
    int levels_a_group;  // they share the channels of the middle one; 1 approximates nothing
    int rejection;       // a window is dropped when its running score falls to this
    int least_score;
    double least_foreground;
};

// Slides several boosted classifiers over a picture. A window's score is the highest of theirs.
class ChannelDetector {
  public:
    // The logit of a detection is gain * score + bias.
    ChannelDetector(ChannelSet set, ChannelWindow window,
                    std::vector<std::vector<Tree>> classifiers, double gain, double bias);

    // Levels go from small to large. With a background, looks only on foreground and near
    // `tracked`.
    std::vector<Detection>& detect(const Picture& picture, Background* background,
                                   std::span<const Box> tracked,
                                   std::span<const ChannelLevel> levels,
                                   const ChannelSearch& search);
    // The cells of the window around an object in this box, by channel and row.
    void describe(const Picture& picture, const Box& box, uint8_t* cells);

    const ChannelSet set;
    const ChannelWindow window;

  private:
    double cell_size(double height) const { return set.shrink * height / window.object_height; }
    CellGrid grid_for(const Picture& picture, double height, const Box& centres) const;
    void scan_region(const Picture& picture, std::span<const ChannelLevel> group,
                     const Box& centres, const ChannelSearch& search);
    void make_room(const CellGrid& grid);
    void integrate(const Kernels& kernels, const CellGrid& grid, const CellGrid& computed);
    void classify(const Kernels& kernels, const CellGrid& grid, const ChannelSearch& search);

    std::vector<std::vector<Tree>> classifiers_;
    std::vector<std::vector<PlacedTree>> placed_;
    double gain_, bias_;
    Channels channels_;
    SearchRegions regions_;
    Sampler sampler_;
    Grid<uint16_t> integrals_;  // by row, then channel; the first row and column stay zero
    std::vector<uint8_t> resampled_;
    std::vector<int16_t> scores_;
    std::vector<Detection> found_;
};

}  // namespace camera
