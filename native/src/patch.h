// A box scaled to a fixed size, so that the work on it does not depend on the person's.
#pragma once

#include "picture.h"

namespace camera {

template <int Width, int Height>
struct Patch {
    static_assert(Width % Sampler::kGroup == 0);

    void cut(const Picture& picture, size_t plane, const Box& box, Sampler& sampler) {
        const Pyramid& source = picture.planes[plane];
        const int octave = source.plan(sampler, {box.left, box.width() / Width, Width},
                                       {box.top, box.height() / Height, Height});
        sampler.sample(picture.kernels, source.octave(octave), pixels, Width);
    }
    const uint8_t* row(int y) const { return pixels + y * Width; }

    uint8_t pixels[Width * Height];
};

// Clothes are seldom vivid, so the levels of U and V lie close around grey, and grey is in the
// middle of one.
constexpr int kColourLevels = 8, kColours = kColourLevels * kColourLevels * kColourLevels;

// Each pixel's bin: by Y, then U, then V.
template <int Width, int Height>
struct ColourPatch {
    void cut(const Picture& picture, const Box& box, Sampler& sampler) {
        constexpr uint8_t kLowest[] = {0, 100, 100}, kShift[] = {5, 3, 3};
        std::ranges::fill(bins, 0);
        for (size_t plane = 0; plane < 3; ++plane) {
            Patch<Width, Height> patch;
            patch.cut(picture, plane, box, sampler);
            for (int i = 0; i < Width * Height; ++i) {
                const auto level = int16_t((patch.pixels[i] - kLowest[plane]) >> kShift[plane]);
                bins[i] = uint16_t(bins[i] * kColourLevels +
                                   std::clamp<int16_t>(level, 0, kColourLevels - 1));
            }
        }
    }

    uint16_t bins[Width * Height];
};

// About its centre.
inline Box enlarged(const Box& box, double across, double down) {
    const double half_width = box.width() * across / 2, half_height = box.height() * down / 2;
    return {box.centre_x() - half_width, box.centre_y() - half_height, box.centre_x() + half_width,
            box.centre_y() + half_height};
}

}  // namespace camera
