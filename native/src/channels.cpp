#include "channels.h"

#include <numbers>

namespace camera {
namespace {

constexpr int16_t kPlainGain = 3 * 32768 / 32;  // a byte holds gradients of up to 85 grey levels

int16_t to_q15(double value) { return int16_t(nearest(value * 32767)); }

}  // namespace

Channels::Channels(ChannelSet set) : set(set) {
    require(set.shrink == 2 || set.shrink == 4, "the shrink factor must be 2 or 4");
    require(set.smoothing == 1 || set.smoothing == 3 || set.smoothing == 5,
            "the binomial filter's length must be 1, 3 or 5");
    require(set.orientations >= 4 && set.orientations <= kMostOrientations,
            "there must be from 4 to 12 orientations");
    require(set.layout == 1 || set.layout == 2, "the layout must be 1 or 2");
    require(unsigned(set.normalisation) <= unsigned(Normalisation::kSquared),
            "no such normalisation");
    const double width = std::numbers::pi / set.orientations;
    orientations_ = {set.orientations, set.soft, set.sensitive, {}, {}, to_q15(std::cos(width))};
    for (int bin = 0; bin < set.orientations; ++bin) {
        const double angle = (bin + (set.layout - 1) / 2.0) * width;
        orientations_.cosines[bin] = to_q15(std::cos(angle));
        orientations_.sines[bin] = to_q15(std::sin(angle));
    }
    planes_.resize(size_t(set.count()));
}

void Channels::compute(const Picture& picture, const CellGrid& grid) {
    for (Plane& plane : planes_) plane.resize(grid.across, grid.down);
    compute_gradients(picture, grid);
    compute_colours(picture, grid);
}

// One more cell on each side feeds the local normalisation, and a few more pixels the filters.
void Channels::compute_gradients(const Picture& picture, const CellGrid& grid) {
    const Kernels& kernels = picture.kernels;
    const int passes = set.smoothing / 2, margin = 1 + passes, count = set.gradient_count();
    const int across = (grid.across + 2 + kLanes - 1) / kLanes * kLanes, down = grid.down + 2;
    const double step = grid.cell / set.shrink, before = grid.cell + margin * step;
    pixels_.resize(across * set.shrink + 2 * margin, down * set.shrink + 2 * margin);
    const Pyramid& luma = picture.planes[0];
    const int octave = luma.plan(sampler_, {grid.left - before, step, pixels_.width()},
                                 {grid.top - before, step, pixels_.height()});
    sampler_.sample(kernels, luma.octave(octave), pixels_.row(0), pixels_.stride());
    for (int pass = 0; pass < passes; ++pass)
        kernels.smooth(pixels_.row(0), pixels_.stride(), pixels_.width(), pixels_.height());

    cells_.resize(across, down * count);
    gains_.assign(size_t(across), kPlainGain);
    for (int y = 0; y < down; ++y) {
        kernels.orient_cells(pixels_.row(y * set.shrink + 1) + 1, pixels_.stride(), set.shrink,
                             across, orientations_, cells_.row(y * count), cells_.stride());
        if (y < 2) continue;
        const int16_t* ready = cells_.row((y - 1) * count) + 1;
        if (set.normalisation == Normalisation::kLocal)
            kernels.local_gains(ready, count * cells_.stride(), grid.across, gains_.data());
        for (int channel = 0; channel < count; ++channel) {
            kernels.narrow_cells(ready + channel * cells_.stride(), gains_.data(), grid.across,
                                 planes_[size_t(channel)].row(y - 2));
        }
    }
}

// Converting each cell's mean colour, not each pixel, is a sixteenth of the work.
void Channels::compute_colours(const Picture& picture, const CellGrid& grid) {
    Plane* out = &planes_[size_t(set.gradient_count())];
    int octave = 0;
    for (size_t index = 0; index < 3; ++index) {
        const Pyramid& source = picture.planes[index];
        if (index < 2) {  // V lies as U does
            octave = source.plan(sampler_, {grid.left, grid.cell, grid.across},
                                 {grid.top, grid.cell, grid.down});
        }
        sampler_.sample(picture.kernels, source.octave(octave), out[index].row(0),
                        out[index].stride());
    }
    for (int y = 0; y < grid.down; ++y)
        luv_.convert(out[0].row(y), out[1].row(y), out[2].row(y), grid.across);
}

}  // namespace camera
