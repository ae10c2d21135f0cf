#include "picture.h"

namespace camera {
namespace {

void copy(PlaneView source, Plane& out) {
    out.resize(source.width, source.height);
    for (int y = 0; y < source.height; ++y)
        std::memcpy(out.row(y), source.row(y), size_t(source.width));
}

}  // namespace

Picture::Picture(int width, int height, const std::string& kernel_set)
    : kernels(kernels_named(kernel_set)),
      width(width),
      height(height),
      planes{Pyramid(width, height, 0), Pyramid(width, height, 1), Pyramid(width, height, 1)} {}

void Picture::load(const std::array<PlaneView, 3>& source, bool full_range) {
    for (size_t index = 0; index < source.size(); ++index) {
        const PlaneView& plane = source[index];
        require(std::min(plane.width, plane.height) >= 1 &&
                    std::max(plane.width, plane.height) <= kLongestSide,
                "a plane must be from 1 to 8192 pixels a side");
        Plane& base = planes[index].base();
        scale_into(plane, base);
        const int levels = index ? 224 : 219;
        for (int y = 0; full_range && y < base.height(); ++y)
            kernels.rescale_row(base.row(y), base.width(), levels * 32768 / 255, 16);
        planes[index].build(kernels);
    }
}

void Picture::scale_into(PlaneView source, Plane& out) {
    if (source.width == out.width() && source.height == out.height()) return copy(source, out);
    if (source.width == 2 * out.width() && source.height == 2 * out.height())
        return halve(kernels, source, out);
    Plane& spare = scratch_[source.data == scratch_[0].row(0)];
    if (source.width >= 2 * out.width()) {
        if (source.height == 1) source = {source.data, source.width, 2, 0};
        halve(kernels, source, spare);
        return scale_into(spare.view(), out);
    }
    copy(source, spare);  // the sampler needs slack after each row
    // Stretching squeezed video blurs the upright edges by which people are found.
    const double stretch =
        double(out.width()) / source.width * std::min(double(source.height) / out.height(), 1.0);
    if (&out == &planes[0].base() && stretch > 1.1) {
        const int amount_q15 = int(0.4 * 32768 * std::min(stretch - 1, 1.0));
        for (int y = 0; y < source.height; ++y)
            kernels.sharpen_row(source.row(y), source.width, amount_q15, spare.row(y));
    }
    sampler_.plan(source.width, source.height, {0, double(source.width) / out.width(), out.width()},
                  {0, double(source.height) / out.height(), out.height()});
    sampler_.sample(kernels, spare, out.row(0), out.stride());
}

}  // namespace camera
