#pragma once

#include <array>
#include <cstdint>

#include "geometry.h"

namespace camera {

// From limited-range BT.601 of sRGB to bytes of CIELUV: 2.55 L, 128 + 1.5 u and 128 + 1.5 v.
class LuvConverter {
  public:
    LuvConverter() {
        for (size_t level = 0; level < linear_.size(); ++level) {
            const double value = std::clamp((int(level) - kBelowBlack) / 255.0, 0.0, 1.0);
            linear_[level] =
                float(value < 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
        }
        for (size_t level = 0; level < lightness_.size(); ++level) {
            const double y = double(level) / kSteps;
            lightness_[level] = float(y < 0.008856 ? 903.3 * y : 116 * std::cbrt(y) - 16);
        }
    }

    // In place. Only the look-ups are left out of the loops that the compiler can vectorise.
    void convert(uint8_t* first, uint8_t* second, uint8_t* third, int count) const {
        constexpr int kBatch = 64;
        for (; count > 0; count -= kBatch, first += kBatch, second += kBatch, third += kBatch) {
            const int size = std::min(count, kBatch);
            float red[kBatch], green[kBatch], blue[kBatch], light[kBatch];
            for (int i = 0; i < size; ++i) {
                const int y = 298 * (first[i] - 16) + 128 + (kBelowBlack << 8);
                const int u = second[i] - 128, v = third[i] - 128;
                red[i] = linear_[size_t(y + 409 * v) >> 8];
                green[i] = linear_[size_t(y - 100 * u - 208 * v) >> 8];
                blue[i] = linear_[size_t(y + 516 * u) >> 8];
                light[i] =
                    lightness_[size_t(int(luminance(red[i], green[i], blue[i]) * kSteps + 0.5f))];
            }
            int out[3][kBatch] = {};
            for (int i = 0; i < size; ++i) {
                const float x = 0.4124f * red[i] + 0.3576f * green[i] + 0.1805f * blue[i];
                const float y = luminance(red[i], green[i], blue[i]);
                const float z = 0.0193f * red[i] + 0.1192f * green[i] + 0.9505f * blue[i];
                const float unit = 1 / (x + 15 * y + 3 * z + 1e-9f), gain = 1.5f * 13 * light[i];
                out[0][i] = int(2.55f * light[i] + 0.5f);
                out[1][i] = int(128.5f + gain * (4 * x * unit - 0.19784f));
                out[2][i] = int(128.5f + gain * (9 * y * unit - 0.46834f));
            }
            uint8_t* const planes[] = {first, second, third};
            for (int plane = 0; plane < 3; ++plane) {
                for (int i = 0; i < size; ++i)
                    planes[plane][i] = uint8_t(std::clamp<int16_t>(int16_t(out[plane][i]), 0, 255));
            }
        }
    }

  private:
    static constexpr int kBelowBlack = 300, kSteps = 4096;
    static float luminance(float red, float green, float blue) {
        return 0.2126f * red + 0.7152f * green + 0.0722f * blue;
    }

    std::array<float, 3 * kBelowBlack> linear_;  // wide enough for any Y, U and V
    std::array<float, kSteps + 1> lightness_;
};

}  // namespace camera
