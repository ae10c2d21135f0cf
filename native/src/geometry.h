#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>

namespace camera {

constexpr int kLongestSide = 8192;

inline void require(bool condition, const char* problem) {
    if (!condition) throw std::invalid_argument(problem);
}

// In pixels of the working size; a pixel's centre is at +0.5.
struct Box {
    double left, top, right, bottom;

    double width() const { return right - left; }
    double height() const { return bottom - top; }
    double area() const { return width() * height(); }
    double centre_x() const { return (left + right) / 2; }
    double centre_y() const { return (top + bottom) / 2; }
};

// Whole cells of some grid; right and bottom are exclusive.
struct Rect {
    int left, top, right, bottom;

    bool empty() const { return left >= right || top >= bottom; }
    Rect within(int width, int height) const {
        return {std::clamp(left, 0, width), std::clamp(top, 0, height), std::clamp(right, 0, width),
                std::clamp(bottom, 0, height)};
    }
};

struct Detection {
    Box box;
    double score;
};

// Never 0, so that it can weigh a vote.
inline double probability(double logit) { return 1 / (1 + std::exp(-std::max(-30.0, logit))); }

inline int nearest(double value) { return int(value + (value < 0 ? -0.5 : 0.5)); }

inline Rect scaled_rect(const Box& box, double scale) {
    return {nearest(box.left * scale), nearest(box.top * scale), nearest(box.right * scale),
            nearest(box.bottom * scale)};
}

inline double shared_area(const Box& a, const Box& b) {
    return std::max(0.0, std::min(a.right, b.right) - std::max(a.left, b.left)) *
           std::max(0.0, std::min(a.bottom, b.bottom) - std::max(a.top, b.top));
}

// Keeps every later conversion to int in range. Comparisons with NaN fail too.
inline void check_box(const Box& box) {
    constexpr double kReach = 8.0 * kLongestSide;
    require(box.left >= -kReach && box.top >= -kReach && box.right <= kReach &&
                box.bottom <= kReach && box.left < box.right && box.top < box.bottom,
            "a box has no area or is far outside the frame");
}

inline void check_boxes(std::span<const Box> boxes) { std::ranges::for_each(boxes, check_box); }

}  // namespace camera
