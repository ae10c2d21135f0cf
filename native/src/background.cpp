#include "background.h"

#include <utility>

namespace camera {
namespace {

constexpr int kUnitGain = 1 << 14;

void to_model(const uint8_t* pixels, int width, int16_t* model) {
    std::transform(pixels, pixels + width, model,
                   [](uint8_t pixel) { return int16_t(pixel << 7); });
}

}  // namespace

Background::Background(int width, int height)
    : width(width), height(height), difference_(width, height, 1) {
    for (auto& plane : model_) plane.resize(width / 2, height / 2);
    for (Plane* plane : {&mask_, &open_, &samples_}) plane->resize(width / 2, height / 2);
    quarter_mask_.resize(width / 4, height / 4);
}

BackgroundRow Background::row(const Picture& picture, int y) {
    BackgroundRow row;
    for (size_t plane = 0; plane < 3; ++plane) {
        row.pixels[plane] = picture.planes[plane].octave(1).row(y);
        row.model[plane] = model_[plane].row(y);
    }
    return row;
}

// The median ratio of picture to model on a coarse grid, if most of the grid agrees on its sign.
// A crowd moves the median too, but leaves the rest of the scene as it was.
int Background::exposure_gain_q14(const Picture& picture) {
    constexpr int kGrid = 20, kDarkest = 24, kBrightest = 230;
    constexpr float kSmallestChange = 0.01f;
    ratios_.clear();
    for (int grid_y = 0; grid_y < kGrid; ++grid_y) {
        const BackgroundRow at = row(picture, (2 * grid_y + 1) * mask_.height() / (2 * kGrid));
        for (int grid_x = 0; grid_x < kGrid; ++grid_x) {
            const int x = (2 * grid_x + 1) * mask_.width() / (2 * kGrid);
            const float was = float(at.model[0][x]) / 128;
            if (was > kDarkest && was < kBrightest) ratios_.push_back(at.pixels[0][x] / was);
        }
    }
    if (ratios_.size() < kGrid) return kUnitGain;
    const auto middle = ratios_.begin() + std::ssize(ratios_) / 2;
    std::ranges::nth_element(ratios_, middle);
    const float median = *middle;
    const auto agreeing = std::ranges::count_if(ratios_, [&](float ratio) {
        return (ratio - 1) * (median > 1 ? 1 : -1) > kSmallestChange;
    });
    return 4 * agreeing > 3 * std::ssize(ratios_) ? int(std::clamp(median, 0.5f, 1.99f) * kUnitGain)
                                                  : kUnitGain;
}

void Background::compare(const Picture& picture, int threshold) {
    require_size(picture, width, height);
    require(threshold >= 0 && threshold <= 3 * 255, "the foreground threshold is out of range");
    const int gain = started_ ? exposure_gain_q14(picture) : kUnitGain;
    for (int y = 0; y < mask_.height(); ++y) {
        const BackgroundRow at = row(picture, y);
        for (int plane = 0; plane < 3 && !started_; ++plane)
            to_model(at.pixels[plane], mask_.width(), at.model[plane]);
        picture.kernels.compare_row(at, mask_.width(), gain, threshold, difference_.base().row(y),
                                    mask_.row(y));
    }
    difference_.build(picture.kernels);
    halve(picture.kernels, mask_.view(), quarter_mask_);
    started_ = true, summed_ = false;
}

void Background::learn(const Picture& picture, double rate, std::span<const Box> occupied) {
    require_size(picture, width, height);
    require(rate >= 0 && rate <= 1, "the learning rate must be from 0 to 1");
    check_boxes(occupied);
    open_.fill(1);
    for (const Box& box : occupied) open_.fill(scaled_rect(box, 0.5), 0);
    for (int y = 0; y < mask_.height(); ++y) {
        picture.kernels.learn_row(row(picture, y), mask_.width(), int(rate * 32767), open_.row(y),
                                  samples_.row(y));
    }
}

const Foreground& Background::foreground(std::span<const Box> explained) {
    if (explained.empty()) {
        if (!std::exchange(summed_, true)) all_.sum(quarter_mask_);
        return all_;
    }
    check_boxes(explained);
    unexplained_mask_ = quarter_mask_;
    for (const Box& box : explained) unexplained_mask_.fill(Foreground::cells(box), 0);
    unexplained_.sum(unexplained_mask_);
    return unexplained_;
}

Plane Background::learned(size_t plane) const {
    require(plane < model_.size(), "there are three planes");
    Plane out;
    out.resize(samples_.width(), samples_.height());
    for (int y = 0; y < out.height(); ++y) {
        for (int x = 0; x < out.width(); ++x) {
            const bool settled = samples_.row(y)[x] == kSamplesToSettle;
            out.row(y)[x] = uint8_t(settled ? model_[plane].row(y)[x] >> 7 : 128);
        }
    }
    return out;
}

void measure_difference(const Kernels& kernels, const std::array<PlaneView, 3>& image,
                        const std::array<PlaneView, 3>& background, Plane& out) {
    const int width = image[0].width, height = image[0].height;
    Plane pixels;
    Grid<int16_t> model;
    pixels.resize(width, 4);  // the last row takes the mask
    model.resize(width, 3);
    out.resize(width, height);
    for (int y = 0; y < height; ++y) {
        BackgroundRow row;
        for (int plane = 0; plane < 3; ++plane) {
            const PlaneView &now = image[size_t(plane)], &before = background[size_t(plane)];
            require(now.width == width && now.height == height && before.width == width &&
                        before.height == height,
                    "the planes differ in size");
            std::memcpy(pixels.row(plane), now.row(y), size_t(width));
            to_model(before.row(y), width, model.row(plane));
            row.pixels[plane] = pixels.row(plane), row.model[plane] = model.row(plane);
        }
        kernels.compare_row(row, width, kUnitGain, 0, out.row(y), pixels.row(3));
    }
}

}  // namespace camera
