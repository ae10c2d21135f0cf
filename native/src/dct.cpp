#include "dct.h"

#include <numbers>

#include "patch.h"

namespace camera {
namespace {

constexpr float kBasisUnit = 1 << 16;
constexpr int kZigzag[DctDescriptor::kCoefficients][2] = {{0, 0}, {0, 1}, {1, 0},
                                                          {2, 0}, {1, 1}, {0, 2}};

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

void DctDescriptor::describe(const Picture& picture, const Box& box, float* coefficients) {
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

}  // namespace camera
