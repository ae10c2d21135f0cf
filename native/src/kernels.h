// The loops over pixels and windows. They check nothing: the stages that call them do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace camera {

// How eight neighbouring output pixels are blended from 16 source pixels.
struct alignas(16) ColumnTaps {
    uint8_t pairs[16];
    int8_t weights[16];  // each pair sums to 64
    int first;
};

// Y, U and V at one resolution; the model has seven fractional bits.
struct BackgroundRow {
    const uint8_t* pixels[3];
    int16_t* model[3];
};

constexpr int kSamplesToSettle = 15;

constexpr int kBins = 9;
constexpr int kCellSize = 4;
constexpr int kBlockFeatures = 4 * kBins;
constexpr int kBlockBytes = 48;  // padded to whole vectors

constexpr int kPatch = 8;  // the side of a KLT window, and of a DCT block

struct FlowPatch {
    int16_t pixels[kPatch * kPatch], across[kPatch * kPatch], down[kPatch * kPatch];
    int32_t across_squared, across_down, down_squared;
};

// A position between pixels, in 64ths.
struct Subpixel {
    const uint8_t* pixel;
    ptrdiff_t stride;
    int right, down;
};

constexpr int kChannelGroup = 16;
constexpr int kMostCellsAtOnce = 12;

struct alignas(64) WeightQuads {
    int8_t values[4 * kChannelGroup];  // four inputs for each output channel of a group
};

struct Convolution {
    const WeightQuads* weights;  // by channel group, kernel row and four inputs
    const int16_t* biases;
    const int16_t* multipliers;  // null: store the 16-bit sums
    int channels, kernel_rows, row_bytes;
    ptrdiff_t input_stride;
};

constexpr int kLanes = 8;  // cells or windows that the channel kernels take at once
constexpr int kMostOrientations = 12;

struct Orientations {
    int count;
    bool soft;       // share a gradient between its two nearest bins
    bool sensitive;  // also bin over the full circle
    int16_t cosines[kMostOrientations], sines[kMostOrientations];
    int16_t neighbour_cosine;
};

// What a sum of orientation cells is divided by: nothing, the magnitude's sum, or its square.
enum class Divisor { kNone, kMagnitude, kSquared };

// A rectangle's sum, from integrals that wrap at 16 bits.
struct RectangleSum {
    int32_t corners[4];    // top left, top right, bottom left, bottom right
    int32_t to_magnitude;  // from these to the magnitude's corners; 0 if it is not divided
    int32_t area;
};

// Every 16-bit number is stored twice, ready to be spread over a vector.
struct PlacedTree {
    RectangleSum sums[3];  // the root, then the nodes for at most and for above its threshold
    uint32_t thresholds[3], leaves[4];
};

constexpr int16_t kRejected = INT16_MIN;

struct Kernels {
    void (*halve_row)(const uint8_t* top, const uint8_t* bottom, int width, uint8_t* out);
    void (*resample_row)(const uint8_t* top, const uint8_t* bottom, int down_q15,
                         const ColumnTaps* taps, int groups, uint8_t* out);
    void (*rescale_row)(uint8_t* pixels, int width, int gain_q15, int offset);
    void (*sharpen_row)(const uint8_t* pixels, int width, int amount_q15, uint8_t* out);
    void (*interleave_row)(const uint8_t* const planes[4], int width, uint8_t* out);

    void (*compare_row)(const BackgroundRow& row, int width, int gain_q14, int threshold,
                        uint8_t* difference, uint8_t* mask);
    void (*learn_row)(const BackgroundRow& row, int width, int rate_q15, const uint8_t* open,
                      uint8_t* samples);

    // Four cells a group. Reads one pixel beyond them on every side.
    void (*histogram_cells)(const uint8_t* pixels, ptrdiff_t stride, int groups, int16_t* bins,
                            int32_t* energy);
    void (*normalise_blocks)(const int16_t* bins, const int32_t* energy, int cells_a_row, int count,
                             uint8_t* blocks);
    void (*project_windows)(const uint8_t* blocks, const int* windows, int count,
                            const int* offsets, int block_count, const int8_t* weights,
                            int32_t* sums);

    void (*cut_patch)(const Subpixel& corner, FlowPatch& patch);
    void (*match_patch)(const Subpixel& corner, const FlowPatch& patch, int32_t mismatch[2]);

    void (*project_block)(const uint8_t* block, const int16_t* bases, int count, int32_t* sums);

    // Both lists go on past `count`, up to a multiple of kMostCellsAtOnce.
    void (*convolve)(const Convolution& layer, const uint8_t* const* inputs,
                     uint8_t* const* outputs, int count);

    // A binomial filter, in place: the result moves one pixel up and left, and is two smaller.
    void (*smooth)(uint8_t* pixels, ptrdiff_t stride, int width, int height);
    // One row of cells: the magnitude, then the bins, in 32nds of a grey level.
    void (*orient_cells)(const uint8_t* pixels, ptrdiff_t stride, int shrink, int count,
                         const Orientations& orientations, int16_t* cells, ptrdiff_t to_next_bin);
    // Per cell, a gain that falls as the magnitude of the 3x3 cells around it rises.
    void (*local_gains)(const int16_t* magnitudes, ptrdiff_t stride, int count, int16_t* gains_q15);
    void (*narrow_cells)(const int16_t* cells, const int16_t* gains_q15, int count, uint8_t* out);
    void (*integrate_row)(const uint8_t* cells, int count, int extra_gain_q15,
                          const uint16_t* above, uint16_t* out);
    // These two take `count` windows whose integrals lie one value apart.
    void (*sum_rectangle)(const uint16_t* integrals, int count, const RectangleSum& sum,
                          Divisor divisor, int16_t* out);
    // Raises each of `best` to its window's score, unless that ever falls to `rejection`.
    void (*score_windows)(const uint16_t* integrals, int count, const PlacedTree* trees,
                          int tree_count, Divisor divisor, int rejection, int16_t* best);
};

// The kernel sets that this processor can run, fastest first.
std::vector<std::string> kernel_sets();
const Kernels& kernels_named(const std::string& name);

}  // namespace camera
