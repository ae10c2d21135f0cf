#include "channel_detector.h"

namespace camera {
namespace {

constexpr double kOverhangAcross = 0.25, kOverhangDown = 0.06;  // of an object, beyond the frame
constexpr double kTrackedRange = 1.2;
// A picture that is made r times smaller has gradients about r to this power times as strong.
constexpr double kPlainExponent = 0.3, kLocalExponent = 0.1;

}  // namespace

ChannelDetector::ChannelDetector(ChannelSet set, ChannelWindow window,
                                 std::vector<std::vector<Tree>> classifiers, double gain,
                                 double bias)
    : set(set),
      window(window),
      classifiers_(std::move(classifiers)),
      gain_(gain),
      bias_(bias),
      channels_(set) {
    check_window(set, window);
    require(gain > 0 && gain <= 1 && std::abs(bias) <= 100, "the score's scale is out of range");
    for (const auto& trees : classifiers_) {
        for (const Tree& tree : trees) {
            for (const Feature& feature : tree.features) check_feature(set, window, feature);
        }
    }
}

std::vector<Detection>& ChannelDetector::detect(const Picture& picture, Background* background,
                                                std::span<const Box> tracked,
                                                std::span<const ChannelLevel> levels,
                                                const ChannelSearch& search) {
    if (background) require_size(picture, background->width, background->height);
    check_boxes(tracked);
    require(search.levels_a_group >= 1, "a group needs a level");
    require(
        search.rejection >= kRejected && search.rejection <= 0 && search.least_score >= kRejected,
        "a threshold is out of range");
    double lowest = window.object_height / 4;
    for (const ChannelLevel& level : levels) {
        require(level.height >= lowest && level.height <= 2 * kLongestSide,
                "heights must rise, from a quarter of the model's or more");
        require(std::isfinite(level.first_foot + level.last_foot), "a row is not a number");
        lowest = level.height;
    }
    found_.clear();
    while (!levels.empty()) {
        const auto group = levels.first(std::min(levels.size(), size_t(search.levels_a_group)));
        levels = levels.subspan(group.size());
        const double height = group[group.size() / 2].height, cell = cell_size(height);
        const double range = std::max(group.back().height / height, height / group[0].height);
        require(range <= 1.9, "a group's heights are too far apart");
        Box centres = {0, double(picture.height), double(picture.width), 0};
        for (const ChannelLevel& level : group) {
            if (level.first_foot > level.last_foot) continue;
            centres.top = std::min(centres.top, std::max(level.first_foot - level.height / 2, 0.0));
            centres.bottom = std::clamp(level.last_foot - level.height / 2, centres.bottom,
                                        double(picture.height));
        }
        regions_.reset({window.object_width * cell / set.shrink, height},
                       {window.across * cell, window.down * cell});
        if (background) {
            regions_.add_foreground(background->foreground(), centres, search.least_foreground);
            regions_.add_tracked(tracked, range * kTrackedRange);
        } else {
            regions_.add(centres);
        }
        for (const Box& region : regions_.boxes()) scan_region(picture, group, region, search);
    }
    return found_;
}

// The cells under the windows with these centres. All regions of a level share one lattice.
CellGrid ChannelDetector::grid_for(const Picture& picture, double height,
                                   const Box& centres) const {
    const double cell = cell_size(height);
    auto span = [&](double from, double to, double inset, int frame, int cells) {
        const int first = int(std::ceil(std::max(from, inset) / cell - cells / 2.0));
        const int last = int(std::floor(std::min(to, frame - inset) / cell - cells / 2.0));
        return std::pair(first * cell, last < first ? 0 : last - first + cells);
    };
    const double width = window.object_width * cell / set.shrink;
    const auto [left, across] = span(centres.left, centres.right, (0.5 - kOverhangAcross) * width,
                                     picture.width, window.across);
    const auto [top, down] = span(centres.top, centres.bottom, (0.5 - kOverhangDown) * height,
                                  picture.height, window.down);
    return {left, top, cell, across, down};
}

void ChannelDetector::scan_region(const Picture& picture, std::span<const ChannelLevel> group,
                                  const Box& centres, const ChannelSearch& search) {
    const double cell = cell_size(group[group.size() / 2].height);
    Rect needed = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};
    auto for_each_grid = [&](auto visit) {
        for (const ChannelLevel& level : group) {
            const CellGrid grid = grid_for(picture, level.height, centres);
            if (grid.across && grid.down) visit(grid);
        }
    };
    for_each_grid([&](const CellGrid& grid) {
        const Rect r = scaled_rect({grid.left, grid.top, grid.left + grid.across * grid.cell,
                                    grid.top + grid.down * grid.cell},
                                   1 / cell);
        needed = {std::min(needed.left, r.left), std::min(needed.top, r.top),
                  std::max(needed.right, r.right), std::max(needed.bottom, r.bottom)};
    });
    if (needed.empty()) return;
    const CellGrid computed = {needed.left * cell, needed.top * cell, cell,
                               needed.right - needed.left, needed.bottom - needed.top};
    channels_.compute(picture, computed);
    for_each_grid([&](const CellGrid& grid) {
        make_room(grid);
        integrate(picture.kernels, grid, computed);
        classify(picture.kernels, grid, search);
    });
}

// Rows only ever widen, so the trees' offsets are rarely worked out again.
void ChannelDetector::make_room(const CellGrid& grid) {
    const bool wider = grid.across >= integrals_.width();
    integrals_.resize(std::max(integrals_.width(), grid.across + 1), (grid.down + 1) * set.count());
    if (!wider) return;
    integrals_.fill(0);
    resampled_.resize(size_t(integrals_.stride()));
    const int stride = int(integrals_.stride());
    placed_.clear();
    for (const auto& trees : classifiers_) {
        auto& placed = placed_.emplace_back();
        for (const Tree& tree : trees)
            placed.push_back(place(set, tree, {stride, 1, stride * set.count()}));
    }
}

void ChannelDetector::integrate(const Kernels& kernels, const CellGrid& grid,
                                const CellGrid& computed) {
    const double ratio = grid.cell / computed.cell;
    const double left = (grid.left - computed.left) / computed.cell,
                 top = (grid.top - computed.top) / computed.cell;
    const bool exact = ratio == 1, local = set.normalisation == Normalisation::kLocal;
    if (!exact)
        sampler_.plan(computed.across, computed.down, {left, ratio, grid.across},
                      {top, ratio, grid.down});
    const int extra =
        nearest(32768 * (std::pow(ratio, local ? kLocalExponent : kPlainExponent) - 1));
    const int count = set.count(), groups = (grid.across + Sampler::kGroup - 1) / Sampler::kGroup;
    for (int y = 0; y < grid.down; ++y) {
        for (int channel = 0; channel < count; ++channel) {
            const Plane& plane = channels_[channel];
            if (!exact) sampler_.sample_row(kernels, plane, y, 0, groups, resampled_.data());
            kernels.integrate_row(
                exact ? plane.row(nearest(top) + y) + nearest(left) : resampled_.data(),
                grid.across, channel < set.gradient_count() ? extra : 0,
                integrals_.row(y * count + channel) + 1,
                integrals_.row((y + 1) * count + channel) + 1);
        }
    }
}

void ChannelDetector::classify(const Kernels& kernels, const CellGrid& grid,
                               const ChannelSearch& search) {
    const int columns = grid.across - window.across + 1;
    const double half_width = window.object_width * grid.cell / set.shrink / 2,
                 half_height = window.object_height * grid.cell / set.shrink / 2;
    for (int row = 0; row + window.down <= grid.down; ++row) {
        scores_.assign(size_t(columns + kLanes), kRejected);
        for (const auto& trees : placed_) {
            kernels.score_windows(integrals_.row(row * set.count()), columns, trees.data(),
                                  int(trees.size()), set.divisor(), search.rejection,
                                  scores_.data());
        }
        const double y = grid.top + (row + window.down / 2.0) * grid.cell;
        for (int column = 0; column < columns; ++column) {
            const int score = scores_[size_t(column)];
            if (score <= search.least_score) continue;
            const double x = grid.left + (column + window.across / 2.0) * grid.cell;
            found_.push_back({{x - half_width, y - half_height, x + half_width, y + half_height},
                              probability(gain_ * score + bias_)});
        }
    }
}

void ChannelDetector::describe(const Picture& picture, const Box& box, uint8_t* cells) {
    check_box(box);
    const double cell = cell_size(box.height());
    channels_.compute(picture,
                      {box.centre_x() - window.across * cell / 2,
                       box.centre_y() - window.down * cell / 2, cell, window.across, window.down});
    for (int channel = 0; channel < set.count(); ++channel) {
        for (int y = 0; y < window.down; ++y)
            cells = std::copy_n(channels_[channel].row(y), window.across, cells);
    }
}

}  // namespace camera
