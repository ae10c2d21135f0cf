#pragma once

#include "kernels.h"
#include "kernels/vector.h"

namespace camera::KERNEL_SET {

inline Vector blend(Vector from, Vector to, Vector share_q15) {
    return add16(from, scale_q15(subtract16(to, from), share_q15));
}

// The decoder's own rows come through here, so it reads nothing past their end.
inline void halve_row(const uint8_t* top, const uint8_t* bottom, int width, uint8_t* out) {
    const Vector ones = splat16(0x0101), quarter = splat16(1 << 13);
    auto means = [&](int x) {
        return scale_q15(
            add16(dot_pairs8(load(top + 2 * x), ones), dot_pairs8(load(bottom + 2 * x), ones)),
            quarter);
    };
    int x = 0;
    for (; x + 16 <= width; x += 16) store(out + x, narrow_to_u8(means(x), means(x + 8)));
    for (; x < width; ++x) {
        out[x] = uint8_t((top[2 * x] + top[2 * x + 1] + bottom[2 * x] + bottom[2 * x + 1] + 2) / 4);
    }
}

inline void resample_row(const uint8_t* top, const uint8_t* bottom, int down_q15,
                         const ColumnTaps* taps, int groups, uint8_t* out) {
    const Vector down = splat16(down_q15), one_64th = splat16(1 << 9);
    for (const ColumnTaps* end = taps + groups; taps < end; ++taps, out += 8) {
        auto across = [&](const uint8_t* row) {
            return dot_pairs8(pick_bytes(load(row + taps->first), load(taps->pairs)),
                              load(taps->weights));
        };
        const Vector pixels = scale_q15(blend(across(top), across(bottom), down), one_64th);
        store_low(out, narrow_to_u8(pixels, pixels));
    }
}

inline void rescale_row(uint8_t* pixels, int width, int gain_q15, int offset) {
    const Vector gain = splat16(gain_q15), lift = splat16(offset);
    auto rescaled = [&](int x) { return add16(scale_q15(load_widened(pixels + x), gain), lift); };
    for (int x = 0; x < width; x += 16)
        store(pixels + x, narrow_to_u8(rescaled(x), rescaled(x + 8)));
}

// Reads nothing past the row's end. Its last few pixels, and the first, stay as they are.
inline void sharpen_row(const uint8_t* pixels, int width, int amount_q15, uint8_t* out) {
    const Vector amount = splat16(amount_q15);
    for (int x = 1; x + 8 < width; x += 8) {
        const Vector middle = load_widened(pixels + x);
        const Vector sides = add16(load_widened(pixels + x - 1), load_widened(pixels + x + 1));
        const Vector sharp =
            add16(middle, scale_q15(subtract16(add16(middle, middle), sides), amount));
        store_low(out + x, narrow_to_u8(sharp, sharp));
    }
}

inline void interleave_row(const uint8_t* const planes[4], int width, uint8_t* out) {
    for (int x = 0; x < width; x += 8) {
        const Vector first = interleave8_low(load_low(planes[0] + x), load_low(planes[1] + x));
        const Vector second = interleave8_low(load_low(planes[2] + x), load_low(planes[3] + x));
        store(out + 4 * x, interleave16_low(first, second));
        store(out + 4 * x + 16, interleave16_high(first, second));
    }
}

}  // namespace camera::KERNEL_SET
