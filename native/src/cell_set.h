#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "geometry.h"

namespace camera {

// Which cells of a grid need work, so that overlapping windows share it.
class CellSet {
  public:
    void reset(int width, int height) {
        width_ = width, height_ = height, words_a_row_ = width / 64 + 1;
        words_.assign(size_t(words_a_row_ * height), 0);
    }

    // Returns how many of the cells are new.
    int add(Rect rect) {
        rect = rect.within(width_, height_);
        int added = 0;
        for (int word = rect.left / 64; !rect.empty() && word * 64 < rect.right; ++word) {
            const int from = std::max(rect.left - word * 64, 0),
                      to = std::min(rect.right - word * 64, 64);
            const uint64_t bits = ~uint64_t{0} >> (64 - (to - from)) << from;
            for (int y = rect.top; y < rect.bottom; ++y) {
                uint64_t& present = words_[size_t(y * words_a_row_ + word)];
                if (const uint64_t fresh = bits & ~present) added += std::popcount(fresh);
                present |= bits;
            }
        }
        return added;
    }

    // Calls visit(y, first, end) for each run of cells, and leaves the set empty.
    void drain(auto visit) {
        uint64_t* word = words_.data();
        for (int y = 0; y < height_; ++y) {
            uint64_t inside = 0;
            int first = 0;
            for (int start = 0; start <= width_; start += 64, *word++ = 0) {
                for (uint64_t edges = *word ^ (*word << 1 | inside); edges; edges &= edges - 1) {
                    const int x = start + std::countr_zero(edges);
                    if (inside) visit(y, first, x);
                    first = x, inside ^= 1;
                }
            }
        }
    }

    int width() const { return width_; }
    int height() const { return height_; }

  private:
    std::vector<uint64_t> words_;  // the last bit of a row is never set, so every run ends
    int width_ = 0, height_ = 0, words_a_row_ = 0;
};

}  // namespace camera
