#include "hog_features.h"

namespace camera {
namespace {

constexpr int kCellsAGroup = 4;

void reserve(auto& values, size_t count) { values.resize(std::max(values.size(), count)); }

}  // namespace

// The pixels have a margin for gradients: one row above and below, one sampler group left and
// right.
void HogFeatures::plan(const Picture& picture, double left, double top, double step,
                       int cells_across, int cells_down) {
    const int groups = (cells_across + kCellsAGroup - 1) / kCellsAGroup;
    cells_a_row_ = groups * kCellsAGroup;
    pixels_.resize(cells_a_row_ * kCellSize + 2 * Sampler::kGroup, cells_down * kCellSize + 2);
    octave_ =
        picture.planes[0].plan(sampler_, {left - Sampler::kGroup * step, step, pixels_.width()},
                               {top - step, step, pixels_.height()});
    wanted_pixels_.reset(pixels_.width() / Sampler::kGroup, pixels_.height());
    wanted_cells_.reset(groups, cells_down);
    wanted_blocks_.reset(cells_across - 1, cells_down - 1);
    const size_t cells = size_t(cells_a_row_ * cells_down);
    reserve(bins_, (cells + 1) * kBins);  // normalising reads a little past the last cell
    reserve(energy_, cells);
    reserve(blocks_, cells * kBlockBytes);
}

void HogFeatures::request(Rect cells) {
    if (!wanted_blocks_.add({cells.left, cells.top, cells.right - 1, cells.bottom - 1})) return;
    const int first = cells.left / kCellsAGroup,
              end = (cells.right + kCellsAGroup - 1) / kCellsAGroup;
    if (!wanted_cells_.add({first, cells.top, end, cells.bottom})) return;
    wanted_pixels_.add(
        {2 * first, cells.top * kCellSize, 2 * end + 2, cells.bottom * kCellSize + 2});
}

void HogFeatures::compute(const Picture& picture) {
    const Kernels& kernels = picture.kernels;
    const Plane& source = picture.planes[0].octave(octave_);
    wanted_pixels_.drain([&](int y, int first, int end) {
        sampler_.sample_row(kernels, source, y, first, end - first,
                            pixels_.row(y) + first * Sampler::kGroup);
    });
    wanted_cells_.drain([&](int y, int first, int end) {
        const int x = first * kCellsAGroup, cell = y * cells_a_row_ + x;
        kernels.histogram_cells(pixels_.row(y * kCellSize + 1) + Sampler::kGroup + x * kCellSize,
                                pixels_.stride(), end - first, bins_.data() + cell * kBins,
                                energy_.data() + cell);
    });
    wanted_blocks_.drain([&](int y, int first, int end) {
        const int cell = y * cells_a_row_ + first;
        kernels.normalise_blocks(bins_.data() + cell * kBins, energy_.data() + cell, cells_a_row_,
                                 end - first, blocks_.data() + offset(first, y));
    });
}

}  // namespace camera
