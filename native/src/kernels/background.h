#pragma once

#include "kernels/sampling.h"

namespace camera::KERNEL_SET {

// The difference is four times the summed distances in Y, U and V, up to 255.
inline void compare_row(const BackgroundRow& given, int width, int gain_q14, int threshold,
                        uint8_t* difference, uint8_t* mask) {
    const BackgroundRow row = given;  // a local copy cannot alias the stores
    const Vector to_pixels = splat16(1 << 8), gain = splat16(gain_q14), limit = splat16(threshold);
    for (int x = 0; x < width; x += 8) {
        Vector luma = load(row.model[0] + x);
        if (gain_q14 != 1 << 14) {
            luma = scale_q15(luma, gain);
            luma = add_saturated16(luma, luma);
            store(row.model[0] + x, luma);
        }
        auto distance = [&](int plane, Vector model) {
            return abs16(
                subtract16(load_widened(row.pixels[plane] + x), scale_q15(model, to_pixels)));
        };
        const Vector colour =
            add16(distance(1, load(row.model[1] + x)), distance(2, load(row.model[2] + x)));
        const Vector total = add16(distance(0, luma), colour);
        store_low(difference + x, narrow_to_u8(shift_left16(total, 2), zero()));
        store_low(mask + x, narrow_to_u8(both(greater16(total, limit), splat16(255)), zero()));
    }
}

// A pixel that has been seen only a few times takes their plain mean, so that the first frame's
// people leave no ghosts behind.
inline void learn_row(const BackgroundRow& given, int width, int rate_q15, const uint8_t* open,
                      uint8_t* samples) {
    static constexpr uint8_t kMeanRates[kSamplesToSettle + 1] = {255, 128, 85, 64, 51, 43, 37, 32,
                                                                 28,  26,  23, 21, 20, 18, 17, 0};
    const BackgroundRow row = given;
    const Vector settled_rate = splat16(rate_q15), most = splat16(kSamplesToSettle);
    for (int x = 0; x < width; x += 8) {
        const Vector is_open = greater16(load_widened(open + x), zero());
        const Vector mean_rate =
            interleave8_low(pick_bytes(load(kMeanRates), load_low(samples + x)), zero());
        const Vector rate = both(is_open, max16(shift_left16(mean_rate, 7), settled_rate));
        for (int plane = 0; plane < 3; ++plane) {
            const Vector now = shift_left16(load_widened(row.pixels[plane] + x), 7);
            store(row.model[plane] + x, blend(load(row.model[plane] + x), now, rate));
        }
        store_low(
            samples + x,
            narrow_to_u8(min16(subtract16(load_widened(samples + x), is_open), most), zero()));
    }
}

}  // namespace camera::KERNEL_SET
