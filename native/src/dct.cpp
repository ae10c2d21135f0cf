#include "dct.h"

#include <numbers>
#include <numeric>

#include "patch.h"

namespace camera {
namespace {

constexpr float kBasisUnit = 1 << 16;
constexpr int kZigzag[DctDescriptor::kCoefficients][2] = {{0, 0}, {0, 1}, {1, 0},
                                                          {2, 0}, {1, 1}, {0, 2}};

constexpr double kPlaneWeights[] = {1, 3.5, 3.5}, kBlockWeights[] = {1, 1.1, 1, 0.5};
// Left against right changes with every step.
constexpr double kFrequencyWeights[] = {1, 0.1, 0.6, 0.6, 0.3, 0.5};
constexpr double kUnit = 600;
// A block's first coefficient is 8 times its mean.
constexpr float kDarkest = 8 * 16, kMidGrey = 8 * 80, kNoColour = 8 * 128;

double wave(int frequency, int position) {
    return std::cos((2 * position + 1) * frequency * std::numbers::pi / (2 * kPatch)) *
           std::sqrt((frequency ? 2.0 : 1.0) / kPatch);
}

}  // namespace

DctDescriptor::DctDescriptor() {
    for (int index = 0; index < kCoefficients; ++index) {
        const auto [down, across] = kZigzag[index];
        for (int y = 0; y < kPatch; ++y) {
            for (int x = 0; x < kPatch; ++x) {
                bases_[index][y][x] =
                    int16_t(nearest(wave(down, y) * wave(across, x) * kBasisUnit));
            }
        }
    }
}

void DctDescriptor::transform(const Picture& picture, const Box& box, float* coefficients) {
    check_box(box);
    for (size_t plane = 0; plane < kPlanes; ++plane) {
        Patch<kPatch, kBlocks * kPatch> blocks;
        blocks.cut(picture, plane, box, sampler_);
        for (int block = 0; block < kBlocks; ++block) {
            int32_t sums[kCoefficients];
            picture.kernels.project_block(blocks.row(block * kPatch), &bases_[0][0][0],
                                          kCoefficients, sums);
            for (int32_t sum : sums) *coefficients++ = float(sum) / kBasisUnit;
        }
    }
}

void DctDescriptor::describe(const Picture& picture, const Box& box, float* look) {
    transform(picture, box, look);
    for (int block = 0; block < kBlocks; ++block) {
        // Contrast counts relative to brightness, so that dark clothes differ as much as light
        // ones.
        const float brightness = (look[block * kCoefficients] + kDarkest) / kMidGrey;
        for (int plane = 0; plane < kPlanes; ++plane) {
            float* values = look + (plane * kBlocks + block) * kCoefficients;
            const float divisor = plane ? std::sqrt(brightness) : brightness;
            values[0] = plane ? (values[0] - kNoColour) / divisor : kMidGrey * std::log(brightness);
            for (int index = 1; index < kCoefficients; ++index) values[index] /= divisor;
            for (int index = 0; index < kCoefficients; ++index)
                values[index] *= float(kPlaneWeights[plane] * kBlockWeights[block] *
                                       kFrequencyWeights[index] / kUnit);
        }
    }
}

float DctDescriptor::distance(const float* look, const float* other) {
    // Separate sums, since a compiler may not reorder one to use vectors.
    constexpr int kSums = 8;
    static_assert(kLength % kSums == 0);
    float sums[kSums] = {};
    for (int start = 0; start < kLength; start += kSums) {
#pragma GCC unroll 1
        for (int lane = 0; lane < kSums; ++lane) {
            const float difference = look[start + lane] - other[start + lane];
            sums[lane] += difference * difference;
        }
    }
    return std::sqrt(std::accumulate(sums, sums + kSums, 0.0f));
}

}  // namespace camera
