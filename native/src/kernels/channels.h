#pragma once

#include "kernels.h"
#include "kernels/hog.h"

namespace camera::KERNEL_SET {

inline void smooth(uint8_t* pixels, ptrdiff_t stride, int width, int height) {
    const Vector ones = splat16(0x0101), one_16th = splat16(1 << 11);
    for (int x = 0; x < width - 2; x += 16) {
        Vector last[2] = {}, last_two[2] = {};  // of the even and the odd pixels
        for (int y = 0; y < height; ++y) {
            uint8_t* row = pixels + y * stride + x;
            Vector pairs[3], means[2];
            for (int i = 0; i < 3; ++i) pairs[i] = dot_pairs8(load(row + i), ones);
            for (int i = 0; i < 2; ++i) {
                const Vector across = add16(pairs[i], pairs[i + 1]), two = add16(across, last[i]);
                means[i] = scale_q15(add16(two, last_two[i]), one_16th);
                last[i] = across, last_two[i] = two;
            }
            if (y >= 2) store(row - 2 * stride, add16(means[0], shift_left16(means[1], 8)));
        }
    }
}

// Sums the votes of eight columns, in eighths of a grey level. As in HOG, a gradient is projected
// on each bin's direction; the largest projection stands for its magnitude and names its bin.
// With kCount, the loops unroll and the sums stay in registers.
template <int kCount, bool kSoft>
void orient_columns(const uint8_t* pixels, ptrdiff_t stride, int rows, const Orientations& bins,
                    const Vector* cosines, const Vector* sines, Vector* out) {
    const int count = kCount ? kCount : bins.count;
    const bool sensitive = !kCount && bins.sensitive;
    const int channels = 1 + count * (sensitive ? 3 : 1);
    Vector sums[1 + (kCount ? kCount : 3 * kMostOrientations)];
    for (int channel = 0; channel < channels; ++channel) sums[channel] = zero();
    for (int y = 0; y < rows; ++y, pixels += stride) {
        const Vector across = gradient(pixels, 1), down = gradient(pixels, stride);
        Vector along[kMostOrientations], largest = zero();
        for (int bin = 0; bin < count; ++bin) {
            along[bin] = add16(scale_q15(across, cosines[bin]), scale_q15(down, sines[bin]));
            largest = max16(largest, abs16(along[bin]));
        }
        Vector unspent = scale_q15(largest, splat16(1 << 12));
        sums[0] = add16(sums[0], unspent);
        const Vector floor = kSoft ? scale_q15(largest, splat16(bins.neighbour_cosine))
                                   : subtract16(largest, splat16(1));
        for (int bin = 0; bin < count; ++bin) {
            const Vector size = abs16(along[bin]);
            const Vector vote =
                kSoft ? excess_u16(size, floor) : both(unspent, greater16(size, floor));
            unspent = subtract16(unspent, vote);  // a tie goes to the first bin
            sums[1 + bin] = add16(sums[1 + bin], vote);
            if (!sensitive) continue;
            const Vector forward = both(vote, greater16(along[bin], zero()));
            sums[1 + count + bin] = add16(sums[1 + count + bin], forward);
            sums[1 + 2 * count + bin] = add16(sums[1 + 2 * count + bin], subtract16(vote, forward));
        }
    }
    for (int channel = 0; channel < channels; ++channel) out[channel] = sums[channel];
}

inline void orient_cells(const uint8_t* pixels, ptrdiff_t stride, int shrink, int count,
                         const Orientations& bins, int16_t* cells, ptrdiff_t to_next_bin) {
    const bool usual = bins.count == 6 && !bins.sensitive;
    const auto orient = usual ? (bins.soft ? orient_columns<6, true> : orient_columns<6, false>)
                              : (bins.soft ? orient_columns<0, true> : orient_columns<0, false>);
    Vector cosines[kMostOrientations], sines[kMostOrientations];
    for (int bin = 0; bin < bins.count; ++bin)
        cosines[bin] = splat16(bins.cosines[bin]), sines[bin] = splat16(bins.sines[bin]);
    for (int x = 0; x < count; x += kLanes) {
        Vector parts[4][1 + 3 * kMostOrientations];
        for (int part = 0; part < shrink; ++part, pixels += kLanes)
            orient(pixels, stride, shrink, bins, cosines, sines, parts[part]);
        for (int channel = 0; channel <= bins.count * (bins.sensitive ? 3 : 1); ++channel) {
            auto pairs = [&](int first) {
                auto part = [&](int index) {
                    const Vector sums = parts[index][channel];
                    return shrink == 2 ? sums : scale_q15(sums, splat16(1 << 13));
                };
                return add_pairs16(part(first), part(first + 1));
            };
            store(cells + channel * to_next_bin + x,
                  shrink == 2 ? pairs(0) : add_pairs16(pairs(0), pairs(2)));
        }
    }
}

inline void local_gains(const int16_t* magnitudes, ptrdiff_t stride, int count, int16_t* gains) {
    constexpr int kNoiseFloor = 6 * 32, kTypicalCell = 96;
    auto mean = [](Vector before, Vector middle, Vector after) {
        return add16(scale_q15(add16(before, after), splat16(1 << 13)),
                     scale_q15(middle, splat16(1 << 14)));
    };
    auto across = [&](const int16_t* at) { return mean(load(at - 1), load(at), load(at + 1)); };
    for (int x = 0; x < count; x += kLanes) {
        const int16_t* at = magnitudes + x;
        const Vector around = mean(across(at - stride), across(at), across(at + stride));
        store(gains + x,
              divide16(splat16(kTypicalCell), add16(around, splat16(kNoiseFloor)), 32768));
    }
}

inline void narrow_cells(const int16_t* cells, const int16_t* gains, int count, uint8_t* out) {
    for (int x = 0; x < count; x += kLanes) {
        const Vector scaled = scale_q15(load(cells + x), load(gains + x));
        store_low(out + x, narrow_to_u8(scaled, scaled));
    }
}

inline void integrate_row(const uint8_t* cells, int count, int extra_gain_q15,
                          const uint16_t* above, uint16_t* out) {
    const Vector extra = splat16(extra_gain_q15), last_lane = splat16(0x0f0e);
    Vector before = zero();
    for (int x = 0; x < count; x += kLanes) {
        Vector sums = load_widened(cells + x);
        sums = min16(add16(sums, scale_q15(sums, extra)), splat16(255));
        sums = add16(sums, shift_lanes_up16<1>(sums));
        sums = add16(sums, shift_lanes_up16<2>(sums));
        sums = add16(add16(sums, shift_lanes_up16<4>(sums)), before);
        before = pick_bytes(sums, last_lane);
        store(out + x, add16(sums, load(above + x)));
    }
}

}  // namespace camera::KERNEL_SET
