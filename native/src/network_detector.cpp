#include "network_detector.h"

#include <utility>

namespace camera {
namespace {

constexpr uint8_t kOutside[Network::kInputChannels] = {128, 128, 128, 0};
constexpr double kHeightRange =
    1.45;  // the trainer leaves scores open for heights further from the level's

}  // namespace

// Output cell (0, 0) is centred one cell outside the picture's corner, for people half out of view.
NetworkDetector::NetworkDetector(const std::vector<LayerWeights>& layers,
                                 const std::array<double, kOutputs>& output_units,
                                 double object_height, int width, int height,
                                 const std::vector<double>& heights)
    : network_(layers), units_(output_units), width_(width), height_(height) {
    require(layers.back().outputs == kOutputs, "the last layer must have five channels");
    require(object_height >= 16 && object_height <= 256,
            "the model's height must be from 16 to 256");
    require(!heights.empty() && heights.size() <= 64, "the pyramid must have from 1 to 64 heights");
    for (double unit : units_)
        require(unit > 0 && unit < 1, "an output unit is not between 0 and 1");
    const Rect seen = network_.field({1, 1, 2, 2});
    cell_width_ = seen.left, cell_height_ = seen.top;
    const int margin_x = (seen.left + seen.right) / 2, margin_y = (seen.top + seen.bottom) / 2;
    const Pyramid luma(width, height, 0), colour(width, height, 1);
    for (double level_height : heights) {
        require(level_height >= object_height / 2 && level_height <= 4 * kLongestSide,
                "a height is under half the model's, or far over the frame's");
        Level& level = levels_.emplace_back();
        level.height = level_height, level.step = level_height / object_height;
        level.inside = {margin_x, margin_y, margin_x + nearest(width / level.step),
                        margin_y + nearest(height / level.step)};
        const int columns = int(width / level.step / cell_width_) + 3,
                  rows = int(height / level.step / cell_height_) + 3;
        level.demand = network_.demand_for(columns, rows);
        const Rect all = network_.field({0, 0, columns, rows});
        const Axis across = {-margin_x * level.step, level.step, all.right};
        const Axis down = {-margin_y * level.step, level.step, all.bottom};
        level.luma_octave = luma.plan(level.luma, across, down);
        level.colour_octave = colour.plan(level.colour, across, down);
        rows_.resize(std::max(rows_.width(), all.right), Network::kInputChannels);
    }
}

size_t NetworkDetector::choose(std::span<const Look> looks, int64_t budget) {
    size_t taken = 0;
    for (work_ = 0; taken < looks.size() && work_ < budget; ++taken) {
        const auto& [centres, height] = looks[taken];
        check_box(centres);
        require(height > 0, "a look has no height");
        Level& level = *std::ranges::min_element(levels_, {}, [&](const Level& other) {
            return std::max(other.height / height, height / other.height);
        });
        const double across = level.step * cell_width_, down = level.step * cell_height_;
        const Rect cells = {nearest(centres.left / across) + 1, nearest(centres.top / down) + 1,
                            nearest(centres.right / across) + 2,
                            nearest(centres.bottom / down) + 2};
        work_ += network_.request(level.demand, cells);
        level.wanted = true;
    }
    return taken;
}

void NetworkDetector::fill(const Picture& picture, const Background* background, const Level& level,
                           int y, int first, int end, uint8_t* pixels) {
    const Kernels& kernels = picture.kernels;
    const int start = first * Sampler::kGroup, count = (end - first) * Sampler::kGroup;
    const bool row_inside = y >= level.inside.top && y < level.inside.bottom;
    const int left = std::clamp(level.inside.left - start, 0, count);
    const int right = row_inside ? std::clamp(level.inside.right - start, left, count) : left;
    const Pyramid* sources[] = {&picture.planes[0], &picture.planes[1], &picture.planes[2],
                                background ? &background->difference() : nullptr};
    const uint8_t* rows[Network::kInputChannels];
    for (int channel = 0; channel < Network::kInputChannels; ++channel) {
        uint8_t* row = rows_.row(channel);
        rows[channel] = row;
        if (!sources[channel] || left == right) {
            std::fill(row, row + count, kOutside[channel]);
            continue;
        }
        const Plane& source =
            sources[channel]->octave(channel ? level.colour_octave : level.luma_octave);
        (channel ? level.colour : level.luma)
            .sample_row(kernels, source, y, first, end - first, row);
        std::fill(row, row + left, kOutside[channel]);
        std::fill(row + right, row + count, kOutside[channel]);
    }
    kernels.interleave_row(rows, count, pixels);
}

std::vector<Detection>& NetworkDetector::detect(const Picture& picture,
                                                const Background* background, double least_score) {
    require_size(picture, width_, height_);
    if (background) require_size(picture, background->width, background->height);
    const double least_logit = std::log(least_score / (1 - least_score));
    found_.clear();
    for (Level& level : levels_) {
        if (!std::exchange(level.wanted, false)) continue;
        auto fill_row = [&](int y, int first, int end, uint8_t* pixels) {
            fill(picture, background, level, y, first, end, pixels);
        };
        network_.run(
            picture.kernels, level.demand, fill_row, [&](int column, int row, const int16_t* sums) {
                auto output = [&](size_t index) { return sums[index] * units_[index]; };
                if (output(0) < least_logit || std::abs(output(4)) > std::log(kHeightRange)) return;
                const double x = (column - 1) * cell_width_ * level.step +
                                 std::clamp(output(1), -1.0, 1.0) * level.height;
                const double y = (row - 1) * cell_height_ * level.step +
                                 std::clamp(output(2), -1.0, 1.0) * level.height;
                const double half_width =
                    std::exp(std::clamp(output(3), -3.0, 2.0)) * level.height / 2;
                const double half_height = std::exp(output(4)) * level.height / 2;
                found_.push_back(
                    {{x - half_width, y - half_height, x + half_width, y + half_height},
                     probability(output(0))});
            });
    }
    return found_;
}

}  // namespace camera
