#pragma once

#include "kernels.h"
#include "plane.h"

namespace camera {

// Output pixel i covers the source from origin + i * step to origin + (i + 1) * step.
struct Axis {
    double origin, step;
    int count;
};

// Bilinear resampling, planned once and run on any part of the output. Edges are repeated.
class Sampler {
  public:
    static constexpr int kGroup = 8;

    // A step across of more than 2 is refused: eight outputs must lie within one vector of the
    // source.
    void plan(int source_width, int source_height, Axis across, Axis down);
    // Writes `groups` times eight pixels of row y, from pixel 8 * first_group on.
    void sample_row(const Kernels& kernels, const Plane& source, int y, int first_group, int groups,
                    uint8_t* out) const {
        const RowTaps& row = rows_[size_t(y)];
        kernels.resample_row(source.row(row.top), source.row(row.bottom), row.down_q15,
                             columns_.data() + first_group, groups, out);
    }
    void sample(const Kernels& kernels, const Plane& source, uint8_t* out, ptrdiff_t stride) const;

  private:
    struct RowTaps {
        int top, bottom, down_q15;
    };
    std::vector<ColumnTaps> columns_;
    std::vector<RowTaps> rows_;
};

void halve(const Kernels& kernels, PlaneView source, Plane& out);

}  // namespace camera
