#include "sampler.h"

namespace camera {
namespace {

// The position of an output pixel's centre among the source's centres, in 64ths.
int position(const Axis& axis, int index, int source_size) {
    const double centre = axis.origin + (index + 0.5) * axis.step - 0.5;
    return int(std::clamp(centre, 0.0, source_size - 1.0) * 64 + 0.5);
}

}  // namespace

void Sampler::plan(int source_width, int source_height, Axis across, Axis down) {
    require(across.step > 0 && across.step <= 2 && down.step > 0,
            "a resampling step is out of range");
    columns_.resize(size_t((across.count + kGroup - 1) / kGroup));
    int x = 0;
    for (ColumnTaps& taps : columns_) {
        taps.first = position(across, x, source_width) / 64;
        for (int tap = 0; tap < 2 * kGroup; tap += 2, ++x) {
            const int at =
                std::min(position(across, x, source_width) - 64 * taps.first, 15 * 64 - 1);
            taps.pairs[tap] = uint8_t(at / 64);
            taps.pairs[tap + 1] = uint8_t(at / 64 + 1);
            taps.weights[tap] = int8_t(64 - at % 64);
            taps.weights[tap + 1] = int8_t(at % 64);
        }
    }
    rows_.resize(size_t(down.count));
    for (int y = 0; y < down.count; ++y) {
        const int at = position(down, y, source_height);
        rows_[size_t(y)] = {at / 64, std::min(at / 64 + 1, source_height - 1), at % 64 << 9};
    }
}

void Sampler::sample(const Kernels& kernels, const Plane& source, uint8_t* out,
                     ptrdiff_t stride) const {
    for (int y = 0; y < int(rows_.size()); ++y) {
        sample_row(kernels, source, y, 0, int(columns_.size()), out + y * stride);
    }
}

void halve(const Kernels& kernels, PlaneView source, Plane& out) {
    out.resize(source.width / 2, source.height / 2);
    for (int y = 0; y < out.height(); ++y) {
        kernels.halve_row(source.row(2 * y), source.row(2 * y + 1), out.width(), out.row(y));
    }
}

}  // namespace camera
