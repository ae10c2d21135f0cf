#pragma once

#include "plane.h"

namespace camera {

// The share of foreground in any box, in constant time.
class Foreground {
  public:
    // The mask runs from 0 to 255, at a quarter of the working size.
    void sum(const Plane& mask) {
        const int columns = mask.width();
        sums_.resize(columns + 1, mask.height() + 1);
        for (int y = 0; y < mask.height(); ++y) {
            const uint8_t* row = mask.row(y);
            const uint32_t* above = sums_.row(y) + 1;
            uint32_t *sums = sums_.row(y + 1) + 1, along = 0;
            for (int x = 0; x < columns; ++x) sums[x] = above[x] + (along += row[x]);
        }
    }

    static Rect cells(const Box& checked) { return scaled_rect(checked, 0.25); }

    // Of the part that is inside the frame.
    double share(const Box& checked) const { return share_of_cells(cells(checked)); }
    double share_of_cells(const Rect& cells) const {
        const Rect r = cells.within(sums_.width() - 1, sums_.height() - 1);
        if (r.empty()) return 0;
        const uint32_t *top = sums_.row(r.top), *bottom = sums_.row(r.bottom);
        const uint32_t sum = bottom[r.right] - bottom[r.left] - top[r.right] + top[r.left];
        return sum ? sum / (255.0 * (r.right - r.left) * (r.bottom - r.top)) : 0;
    }

  private:
    Grid<uint32_t> sums_;
};

}  // namespace camera
