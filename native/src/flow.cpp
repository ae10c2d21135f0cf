#include "flow.h"

#include <optional>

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

std::optional<Subpixel> window_at(const Plane& plane, double x, double y) {
    const double left = x - kPatch / 2, top = y - kPatch / 2;
    if (!(left >= 1 && top >= 1 && left < plane.width() - kPatch - 2 &&
          top < plane.height() - kPatch - 2)) {
        return std::nullopt;
    }
    const int x64 = nearest(left * 64), y64 = nearest(top * 64);
    return Subpixel{plane.row(y64 / 64) + x64 / 64, plane.stride(), x64 % 64, y64 % 64};
}

// Refines a shift on one octave. Fails at the frame's edge and on a patch without texture.
std::optional<Shift> refine(const Picture& from, const Picture& to, int octave, Shift point,
                            Shift shift) {
    const double size = 1 << octave;
    const auto start = window_at(from.planes[0].octave(octave), point.x / size, point.y / size);
    if (!start) return std::nullopt;
    FlowPatch patch;
    from.kernels.cut_patch(*start, patch);
    if (patch.across_squared + patch.down_squared < kDamping) return std::nullopt;
    const double xx = patch.across_squared + kDamping, xy = patch.across_down,
                 yy = patch.down_squared + kDamping;
    const double gain = 2 / (xx * yy - xy * xy);
    for (int iteration = 0; iteration < kIterations; ++iteration) {
        const auto at = window_at(to.planes[0].octave(octave), (point.x + shift.x) / size,
                                  (point.y + shift.y) / size);
        if (!at) return std::nullopt;
        int32_t mismatch[2];
        from.kernels.match_patch(*at, patch, mismatch);
        const double x = gain * (yy * mismatch[0] - xy * mismatch[1]),
                     y = gain * (xx * mismatch[1] - xy * mismatch[0]);
        shift = {shift.x + x * size, shift.y + y * size};
        if (std::abs(x) + std::abs(y) < kConverged) break;
    }
    return shift;
}

std::optional<Shift> follow(const Picture& from, const Picture& to, int finest, Shift point,
                            Shift shift) {
    for (int octave = std::min(finest + kOctaves - 1, from.planes[0].last_octave());
         octave > finest; --octave) {
        shift = refine(from, to, octave, point, shift).value_or(shift);
    }
    return refine(from, to, finest, point, shift);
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

    std::array<double, kPoints> across{}, down{};
    int count = 0;
    for (double row : kRows) {
        for (double column : kColumns) {
            const Shift point = {box.left + column * box.width(), box.top + row * box.height()};
            const auto there = follow(before, after, finest, point, guess);
            if (!there) continue;
            const auto back =
                follow(after, before, finest, {point.x + there->x, point.y + there->y},
                       {-guess.x, -guess.y});
            if (back && std::abs(there->x + back->x) + std::abs(there->y + back->y) <
                            kLargestReturnError * pixel) {
                across[size_t(count)] = there->x, down[size_t(count++)] = there->y;
            }
        }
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
