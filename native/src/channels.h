#pragma once

#include "luv.h"
#include "picture.h"

namespace camera {

enum class Normalisation { kNone, kLocal, kMagnitude, kSquared };

// The channels, in order: gradient magnitude; the orientations over half a circle; if sensitive to
// contrast, twice as many over the whole circle; then L, u and v.
struct ChannelSet {
    int shrink;        // pixels to a cell's side
    int smoothing;     // the binomial filter's length
    int orientations;  // in half a circle
    int layout;        // 1: the first bin is centred on level gradients; 2: it starts there
    bool sensitive, soft;
    Normalisation normalisation;

    int gradient_count() const { return 1 + orientations * (sensitive ? 3 : 1); }
    int count() const { return gradient_count() + 3; }
    Divisor divisor() const {
        return normalisation == Normalisation::kMagnitude ? Divisor::kMagnitude
               : normalisation == Normalisation::kSquared ? Divisor::kSquared
                                                          : Divisor::kNone;
    }
};

// Some cells of a picture at some scale. The first starts at (left, top), in picture pixels.
struct CellGrid {
    double left, top, cell;
    int across, down;
};

// A byte for each cell of each channel.
class Channels {
  public:
    explicit Channels(ChannelSet set);

    void compute(const Picture& picture, const CellGrid& grid);
    const Plane& operator[](int channel) const { return planes_[size_t(channel)]; }

    const ChannelSet set;

  private:
    void compute_gradients(const Picture& picture, const CellGrid& grid);
    void compute_colours(const Picture& picture, const CellGrid& grid);

    Orientations orientations_{};
    LuvConverter luv_;
    Sampler sampler_;
    Plane pixels_;
    Grid<int16_t> cells_;  // by row, then channel
    std::vector<int16_t> gains_;
    std::vector<Plane> planes_;
};

}  // namespace camera
