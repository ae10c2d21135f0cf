#include "flow.h"

#include <utility>

namespace camera {
namespace {

// Head, arms and legs swing or show background, so the points lie on the trunk.
constexpr double kColumns[] = {0.35, 0.5, 0.65}, kRows[] = {0.2, 0.31, 0.42, 0.53};
constexpr int kPoints = std::size(kColumns) * std::size(kRows);
constexpr double kTallest = 100;  // the finest octave shows the box no taller than this
constexpr int kOctaves = 3, kIterations = 8;
constexpr double kConverged = 0.04, kLargestReturnError = 0.7,
                 kAgreeing = 1;    // in pixels of the octave
constexpr double kDamping = 4000;  // against flat patches; in the units of the squared gradients

// A point of the trunk, and how far it is thought to move.
struct Point {
    Shift at, shift;
    bool found;
};

// False at the frame's edge.
[[gnu::always_inline]] inline bool place_window(const Plane& plane, double x, double y,
                                                Subpixel& window) {
    const double left = x - kPatch / 2, top = y - kPatch / 2;
    if (!(left >= 1 && top >= 1 && left < plane.width() - kPatch - 2 &&
          top < plane.height() - kPatch - 2)) {
        return false;
    }
    const int x64 = int(left * 64 + 0.5), y64 = int(top * 64 + 0.5);
    window = {plane.row(y64 >> 6) + (x64 >> 6), plane.stride(), x64 & 63, y64 & 63};
    return true;
}

// Refines shifts on one octave. A point is not found at the frame's edge or without texture, and
// keeps its shift. The points take turns, since each step of one has to wait for the one before.
void refine(const Picture& from, const Picture& to, int octave, std::span<Point> points) {
    struct Search {
        FlowPatch patch;
        double xx, xy, yy, gain;
        Shift shift;
    } searches[kPoints];
    const double size = 1 << octave, scale = 1 / size;
    const Plane &before = from.planes[0].octave(octave), &after = to.planes[0].octave(octave);
    size_t moving[kPoints], count = 0;
    Subpixel window;
    for (size_t index = 0; index < points.size(); ++index) {
        auto& [at, first_shift, found] = points[index];
        auto& [patch, xx, xy, yy, gain, shift] = searches[index];
        found = place_window(before, at.x * scale, at.y * scale, window);
        if (!found) continue;
        from.kernels.cut_patch(window, patch);
        found = patch.across_squared + patch.down_squared >= kDamping;
        xx = patch.across_squared + kDamping, xy = patch.across_down,
        yy = patch.down_squared + kDamping;
        gain = 2 / (xx * yy - xy * xy), shift = first_shift;
        moving[count] = index, count += found;
    }
    for (int iteration = 0; iteration < kIterations; ++iteration) {
        for (size_t index : std::span(moving, std::exchange(count, 0))) {
            Point& point = points[index];
            auto& [patch, xx, xy, yy, gain, shift] = searches[index];
            point.found = place_window(after, (point.at.x + shift.x) * scale,
                                       (point.at.y + shift.y) * scale, window);
            if (!point.found) continue;
            int32_t mismatch[2];
            from.kernels.match_patch(window, patch, mismatch);
            const double x = gain * (yy * mismatch[0] - xy * mismatch[1]),
                         y = gain * (xx * mismatch[1] - xy * mismatch[0]);
            shift = {shift.x + x * size, shift.y + y * size};
            moving[count] = index, count += std::abs(x) + std::abs(y) >= kConverged;
        }
    }
    for (size_t index = 0; index < points.size(); ++index) {
        if (points[index].found) points[index].shift = searches[index].shift;
    }
}

void follow(const Picture& from, const Picture& to, int finest, std::span<Point> points) {
    const int coarsest = std::min(finest + kOctaves - 1, from.planes[0].last_octave());
    for (int octave = coarsest; octave >= finest; --octave) refine(from, to, octave, points);
}

double median(std::array<double, kPoints> values, int count) {
    std::ranges::sort(std::span(values).first(size_t(count)));
    return (values[size_t(count - 1) / 2] + values[size_t(count) / 2]) / 2;
}

}  // namespace

BoxFlow box_flow(const Picture& before, const Picture& after, const Box& box, Shift guess) {
    require_size(after, before.width, before.height);
    check_box(box);
    int finest = 0;
    while (box.height() > kTallest * (1 << finest) && finest < before.planes[0].last_octave())
        ++finest;
    const double pixel = 1 << finest;

    std::array<Point, kPoints> forth, back;
    size_t followed = 0;
    for (double row : kRows) {
        for (double column : kColumns)
            forth[followed++] = {
                {box.left + column * box.width(), box.top + row * box.height()}, guess, false};
    }
    follow(before, after, finest, forth);
    followed = 0;
    for (const Point& point : forth) {
        if (!point.found) continue;
        back[followed] = {
            {point.at.x + point.shift.x, point.at.y + point.shift.y}, {-guess.x, -guess.y}, false};
        forth[followed++] = point;
    }
    follow(after, before, finest, std::span(back).first(followed));

    std::array<double, kPoints> across{}, down{};
    int count = 0;
    for (size_t index = 0; index < followed; ++index) {
        const Shift there = forth[index].shift, home = back[index].shift;
        if (back[index].found &&
            std::abs(there.x + home.x) + std::abs(there.y + home.y) < kLargestReturnError * pixel)
            across[size_t(count)] = there.x, down[size_t(count++)] = there.y;
    }
    if (!count) return {guess, 0};
    const Shift shift = {median(across, count), median(down, count)};
    int agreeing = 0;
    for (size_t i = 0; i < size_t(count); ++i) {
        agreeing += std::abs(across[i] - shift.x) + std::abs(down[i] - shift.y) < kAgreeing * pixel;
    }
    return {shift, double(agreeing) / kPoints};
}

}  // namespace camera
