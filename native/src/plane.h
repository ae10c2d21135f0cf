#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "geometry.h"

namespace camera {

struct PlaneView {
    const uint8_t* data;
    int width, height;
    ptrdiff_t stride;

    const uint8_t* row(int y) const { return data + y * stride; }
};

// Rows end in slack, so that kernels may load and store whole vectors. Shrinking keeps the memory.
template <typename Value>
class Grid {
  public:
    void resize(int width, int height) {
        width_ = width, height_ = height, stride_ = (width + 31) / 16 * 16;
        values_.resize(std::max(values_.size(), size_t(stride_ * height)));
    }
    void fill(Rect rect, Value value) {
        rect = rect.within(width_, height_);
        if (rect.empty()) return;
        for (int y = rect.top; y < rect.bottom; ++y)
            std::fill(row(y) + rect.left, row(y) + rect.right, value);
    }
    void fill(Value value) { std::ranges::fill(values_, value); }

    int width() const { return width_; }
    int height() const { return height_; }
    ptrdiff_t stride() const { return stride_; }
    Value* row(int y) { return values_.data() + y * stride_; }
    const Value* row(int y) const { return values_.data() + y * stride_; }
    PlaneView view() const { return {values_.data(), width_, height_, stride_}; }

  private:
    std::vector<Value> values_;
    int width_ = 0, height_ = 0;
    ptrdiff_t stride_ = 0;
};

using Plane = Grid<uint8_t>;

}  // namespace camera
