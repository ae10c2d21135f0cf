#pragma once

#include "kernels.h"
#include "kernels/vector.h"

namespace camera::KERNEL_SET {

// Eight central differences, in 64ths of a grey level.
inline Vector gradient(const uint8_t* pixels, ptrdiff_t step) {
    return shift_left16(subtract16(load_widened(pixels + step), load_widened(pixels - step)), 6);
}

// Projects eight gradients on the nine directions. A direction gets what its projection has above
// cos 20° times the largest, which shares a gradient between its two nearest bins without an
// arctangent.
inline void add_votes(const uint8_t* pixels, ptrdiff_t stride, Vector (&votes)[kBins]) {
    static constexpr int kCosines[] = {30792, 25102, 16384, 5690},
                         kSines[] = {11207, 21063, 28378, 32270};
    const Vector across = gradient(pixels, 1), down = gradient(pixels, stride);
    Vector projections[kBins] = {abs16(across)}, largest = projections[0];
    for (int bin = 1; bin <= kBins / 2; ++bin) {
        const Vector x = scale_q15(across, splat16(kCosines[bin - 1]));
        const Vector y = scale_q15(down, splat16(kSines[bin - 1]));
        projections[bin] = abs16(add16(x, y));
        projections[kBins - bin] = abs16(subtract16(x, y));
        largest = max16(largest, max16(projections[bin], projections[kBins - bin]));
    }
    const Vector floor = scale_q15(largest, splat16(kCosines[0]));
    for (int bin = 0; bin < kBins; ++bin)
        votes[bin] = add16(votes[bin], excess_u16(projections[bin], floor));
}

inline void histogram_cells(const uint8_t* pixels, ptrdiff_t stride, int groups, int16_t* bins,
                            int32_t* energy) {
    for (int group = 0; group < groups;
         ++group, pixels += 4 * kCellSize, bins += 4 * kBins, energy += 4) {
        Vector votes[2][kBins] = {}, squares = zero();
        for (int half = 0; half < 2; ++half) {
            for (int y = 0; y < kCellSize; ++y)
                add_votes(pixels + y * stride + 8 * half, stride, votes[half]);
        }
        for (int bin = 0; bin < kBins; ++bin) {
            const Vector cells = dot_pairs16(add_pairs16(votes[0][bin], votes[1][bin]), splat16(1));
            squares = add32(squares, dot_pairs16(cells, cells));
            int32_t sums[4];
            store(sums, cells);
            for (int cell = 0; cell < 4; ++cell) bins[cell * kBins + bin] = int16_t(sums[cell]);
        }
        store(energy, squares);
    }
}

// L2 norm, clipped at 0.3, which becomes 127. The bytes after a block's 36 features mean nothing.
inline void normalise_blocks(const int16_t* bins, const int32_t* energy, int cells_a_row, int count,
                             uint8_t* blocks) {
    constexpr float kHalfUnit = 212, kNoiseFloor = 215;
    for (int block = 0; block < count; ++block, bins += kBins, ++energy, blocks += kBlockBytes) {
        const float squares = float(energy[0]) + float(energy[1]) + float(energy[cells_a_row]) +
                              float(energy[cells_a_row + 1]) + kNoiseFloor * kNoiseFloor;
        const Vector factor = splat16(int(32768 * kHalfUnit / __builtin_sqrtf(squares)));
        auto scaled = [&](const int16_t* values) {
            return min16(shift_left16(scale_q15(load(values), factor), 1), splat16(127));
        };
        for (int row = 0; row < 2; ++row) {
            const int16_t* pair = bins + row * cells_a_row * kBins;
            store(blocks + row * 2 * kBins, narrow_to_u8(scaled(pair), scaled(pair + 8)));
            store_low(blocks + row * 2 * kBins + 16, narrow_to_u8(scaled(pair + 16), zero()));
        }
    }
}

inline void project_windows(const uint8_t* blocks, const int* windows, int count,
                            const int* offsets, int block_count, const int8_t* weights,
                            int32_t* sums) {
    for (int window = 0; window < count; ++window) {
        Vector sum = zero();
        for (int block = 0; block < block_count; ++block) {
            const uint8_t* features = blocks + windows[window] + offsets[block];
            for (int part = 0; part < kBlockBytes; part += 16) {
                const Vector pairs =
                    dot_pairs8(load(features + part), load(weights + block * kBlockBytes + part));
                sum = add32(sum, dot_pairs16(pairs, splat16(1)));
            }
        }
        sums[window] = total32(sum);
    }
}

}  // namespace camera::KERNEL_SET
