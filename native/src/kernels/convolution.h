#pragma once

#include "kernels.h"
#include "kernels/vector.h"

namespace camera::KERNEL_SET {

constexpr int kParts = sizeof(WeightQuads) / sizeof(Wide);  // vectors for a channel group's sums
constexpr int kCells = kMostCellsAtOnce / kParts;           // as many as the registers hold

// Sums stay 16 bits wide, which halves the multiplications. They may wrap on the way: the trainer
// scales each channel so that the final sum fits.
inline void convolve(const Convolution& given, const uint8_t* const* inputs,
                     uint8_t* const* outputs, int count) {
    const Convolution layer = given;
    for (int first = 0; first < count; first += kCells) {
        const uint8_t* cells[kCells];
        for (int cell = 0; cell < kCells; ++cell) cells[cell] = inputs[first + cell];
        const WeightQuads* weights = layer.weights;
        for (int channel = 0; channel < layer.channels; channel += kChannelGroup) {
            Wide sums[kCells][kParts] = {};
            for (int row = 0; row < layer.kernel_rows; ++row) {
                const ptrdiff_t start = row * layer.input_stride;
                for (ptrdiff_t at = start; at < start + layer.row_bytes; at += 4, ++weights) {
                    for (int cell = 0; cell < kCells; ++cell) {
                        const Wide quad = load_splat32(cells[cell] + at);
                        for (int part = 0; part < kParts; ++part) {
                            sums[cell][part] =
                                add_products(sums[cell][part], quad,
                                             load_wide(weights->values + part * sizeof(Wide)));
                        }
                        // Four vectors of weights, kept from cell to cell, would push sums out of
                        // the registers.
                        if constexpr (kParts == 4) asm volatile("" ::: "memory");
                    }
                }
            }
#pragma GCC unroll 12
            for (int cell = 0; cell < kCells; ++cell) {
                const Vector low = add16(eight_sums(sums[cell], 0), load(layer.biases + channel));
                const Vector high =
                    add16(eight_sums(sums[cell], 1), load(layer.biases + channel + 8));
                uint8_t* out = outputs[first + cell];
                if (layer.multipliers) {
                    store(out + channel,
                          narrow_to_u8(scale_q15(low, load(layer.multipliers + channel)),
                                       scale_q15(high, load(layer.multipliers + channel + 8))));
                } else {
                    store(out + 2 * channel, low);
                    store(out + 2 * channel + 16, high);
                }
            }
        }
    }
}

}  // namespace camera::KERNEL_SET
