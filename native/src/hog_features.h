#pragma once

#include "cell_set.h"
#include "picture.h"

namespace camera {

// The HOG blocks of one scale of a picture, computed only where they are asked for.
class HogFeatures {
  public:
    // The grid's first cell starts at (left, top) of the picture; `step` is picture pixels per
    // pixel.
    void plan(const Picture& picture, double left, double top, double step, int cells_across,
              int cells_down);
    void request(Rect cells);
    void compute(const Picture& picture);

    const uint8_t* blocks() const { return blocks_.data(); }
    // Of the block whose top left cell this is.
    int offset(int cell_x, int cell_y) const {
        return (cell_y * cells_a_row_ + cell_x) * kBlockBytes;
    }

  private:
    Sampler sampler_;
    int octave_ = 0, cells_a_row_ = 0;
    CellSet wanted_pixels_, wanted_cells_, wanted_blocks_;
    Plane pixels_;
    std::vector<int16_t> bins_;
    std::vector<int32_t> energy_;
    std::vector<uint8_t> blocks_;
};

}  // namespace camera
