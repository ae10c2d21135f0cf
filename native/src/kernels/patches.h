// Work on 8x8 patches, a row to a vector: KLT windows and DCT blocks.
#pragma once

#include "kernels/sampling.h"

namespace camera::KERNEL_SET {

// Eight pixels with three fractional bits, so that sums of their products fit 32 bits.
inline Vector subpixel_row(const Subpixel& at, int x, int y) {
    const Vector weights = splat16(at.right << 8 | (64 - at.right));
    auto across = [&](const uint8_t* row) {
        return dot_pairs8(interleave8_low(load_low(row), load_low(row + 1)), weights);
    };
    const uint8_t* top = at.pixel + y * at.stride + x;
    return scale_q15(blend(across(top), across(top + at.stride), splat16(at.down << 9)),
                     splat16(1 << 12));
}

// Gradients are central differences, so twice the slope.
inline void cut_patch(const Subpixel& corner, FlowPatch& patch) {
    Vector rows[kPatch + 2], across_squared = zero(), across_down = zero(), down_squared = zero();
    for (int y = 0; y < kPatch + 2; ++y) rows[y] = subpixel_row(corner, 0, y - 1);
    for (int y = 0; y < kPatch; ++y) {
        const Vector across = subtract16(subpixel_row(corner, 1, y), subpixel_row(corner, -1, y));
        const Vector down = subtract16(rows[y + 2], rows[y]);
        store(patch.pixels + y * kPatch, rows[y + 1]);
        store(patch.across + y * kPatch, across);
        store(patch.down + y * kPatch, down);
        across_squared = add32(across_squared, dot_pairs16(across, across));
        across_down = add32(across_down, dot_pairs16(across, down));
        down_squared = add32(down_squared, dot_pairs16(down, down));
    }
    patch.across_squared = total32(across_squared);
    patch.across_down = total32(across_down);
    patch.down_squared = total32(down_squared);
}

inline void match_patch(const Subpixel& corner, const FlowPatch& patch, int32_t mismatch[2]) {
    Vector across = zero(), down = zero();
    for (int y = 0; y < kPatch; ++y) {
        const Vector error =
            subtract16(load(patch.pixels + y * kPatch), subpixel_row(corner, 0, y));
        across = add32(across, dot_pairs16(error, load(patch.across + y * kPatch)));
        down = add32(down, dot_pairs16(error, load(patch.down + y * kPatch)));
    }
    mismatch[0] = total32(across);
    mismatch[1] = total32(down);
}

inline void project_block(const uint8_t* block, const int16_t* bases, int count, int32_t* sums) {
    for (int basis = 0; basis < count; ++basis, bases += kPatch * kPatch) {
        Vector sum = zero();
        for (int start = 0; start < kPatch * kPatch; start += kPatch) {
            sum = add32(sum, dot_pairs16(load_widened(block + start), load(bases + start)));
        }
        sums[basis] = total32(sum);
    }
}

}  // namespace camera::KERNEL_SET
