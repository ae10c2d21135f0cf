#include "hog_cascade.h"

namespace camera {

// The windows of one scale. The outermost objects stick out of the frame by a cell.
struct HogCascade::Level {
    Level(const HogWindow& window, const Picture& picture, double object_height)
        : step(object_height / window.object_height),
          cell(kCellSize * step),
          width(window.object_width * step),
          height(object_height),
          columns(int((picture.width - width) / cell + 3)),
          rows(int((picture.height - height) / cell + 3)) {}

    Box object(double column, double row) const {
        return {(column - 1) * cell, (row - 1) * cell, (column - 1) * cell + width,
                (row - 1) * cell + height};
    }

    double step, cell, width, height;
    int columns, rows;
};

HogCascade::HogCascade(HogWindow window, std::vector<HogStage> stages)
    : window(window), stages_(std::move(stages)) {
    require(std::min(window.cells_across, window.cells_down) >= 2 &&
                std::max(window.cells_across, window.cells_down) <= 64,
            "the window must be from 2 to 64 cells a side");
    require(window.object_width >= kCellSize &&
                window.object_width <= window.cells_across * kCellSize &&
                window.object_height >= kCellSize &&
                window.object_height <= window.cells_down * kCellSize,
            "the object does not fit the window");
    for (HogStage& stage : stages_) {
        const size_t blocks = stage.linear.size() * stage.blocks.size();
        require(blocks > 0 && stage.weights.size() == blocks * kBlockFeatures &&
                    stage.quadratic.size() == stage.linear.size() &&
                    int(stage.blocks.size()) <= window.block_count(),
                "a stage's arrays do not match in size");
        for (int block : stage.blocks)
            require(block >= 0 && block < window.block_count(), "a block is outside the window");
        std::vector<int8_t> padded(blocks * kBlockBytes);
        for (size_t block = 0; block < blocks; ++block) {
            std::copy_n(&stage.weights[block * kBlockFeatures], kBlockFeatures,
                        &padded[block * kBlockBytes]);
        }
        stage.weights = std::move(padded);
    }
}

int HogCascade::block_offset(int block) const {
    return features_.offset(block % (window.cells_across - 1), block / (window.cells_across - 1));
}

// Windows are chosen two by two, after one look at their whole row.
void HogCascade::choose_foreground(const Level& level, Background& background, double least_share) {
    const Foreground& foreground = background.foreground();
    for (int row = 0; row < level.rows; row += 2) {
        const Box first = level.object(0.5, row + 0.5);
        const double in_row =
            foreground.share({0, first.top, double(background.width), first.bottom});
        if (in_row * background.width < least_share * level.width / 2) continue;
        for (int column = 0; column < level.columns; column += 2) {
            if (foreground.share(level.object(column + 0.5, row + 0.5)) >= least_share) {
                chosen_.add({column, row, column + 2, row + 2});
            }
        }
    }
}

void HogCascade::choose_tracked(const Level& level, std::span<const Box> tracked) {
    constexpr double kHeightRange = 1.25;
    constexpr int kReach = 2;
    const Box first = level.object(0, 0);
    for (const Box& box : tracked) {
        if (box.height() > level.height * kHeightRange ||
            box.height() < level.height / kHeightRange)
            continue;
        const int column = nearest((box.centre_x() - first.centre_x()) / level.cell);
        const int row = nearest((box.centre_y() - first.centre_y()) / level.cell);
        chosen_.add({column - kReach, row - kReach, column + kReach + 1, row + kReach + 1});
    }
}

void HogCascade::run_stage(const Kernels& kernels, const HogStage& stage) {
    offsets_.clear();
    for (int block : stage.blocks) offsets_.push_back(block_offset(block));
    for (double& score : scores_) score = stage.carry * score + stage.bias;
    for (size_t p = 0; p < stage.linear.size(); ++p) {
        kernels.project_windows(features_.blocks(), windows_.data(), int(windows_.size()),
                                offsets_.data(), int(offsets_.size()),
                                &stage.weights[p * offsets_.size() * kBlockBytes], sums_.data());
        const double linear = stage.linear[p], quadratic = stage.quadratic[p];
        for (size_t i = 0; i < scores_.size(); ++i)
            scores_[i] += (linear + quadratic * sums_[i]) * sums_[i];
    }
    size_t kept = 0;
    for (size_t i = 0; i < windows_.size(); ++i) {
        windows_[kept] = windows_[i], scores_[kept] = scores_[i];
        kept += scores_[i] > stage.threshold;
    }
    windows_.resize(kept), scores_.resize(kept);
}

std::vector<Detection>& HogCascade::detect(const Picture& picture, Background* background,
                                           std::span<const Box> tracked, const HogSearch& search) {
    require(search.smallest_height >= window.object_height / 2,
            "the smallest height is under half the model's");
    require(search.scale_step >= 1.01, "the scale step is under 1.01");
    if (background) require_size(picture, background->width, background->height);
    check_boxes(tracked);
    found_.clear();
    const double tallest = picture.height * search.scale_step;
    for (double height = search.smallest_height; height < tallest; height *= search.scale_step) {
        const Level level(window, picture, height);
        if (level.columns < 1 || level.rows < 1) break;
        chosen_.reset(level.columns, level.rows);
        if (background) {
            choose_foreground(level, *background, search.least_foreground);
        } else {
            chosen_.add({0, 0, level.columns, level.rows});
        }
        choose_tracked(level, tracked);

        const Box first = level.object(0, 0);
        windows_.clear();
        chosen_.drain([&](int row, int from, int to) {
            if (windows_.empty()) {
                features_.plan(picture, first.centre_x() - window.cells_across * level.cell / 2,
                               first.centre_y() - window.cells_down * level.cell / 2, level.step,
                               level.columns + window.cells_across - 1,
                               level.rows + window.cells_down - 1);
            }
            features_.request({from, row, to + window.cells_across - 1, row + window.cells_down});
            for (int column = from; column < to; ++column)
                windows_.push_back(features_.offset(column, row));
        });
        if (windows_.empty()) continue;
        features_.compute(picture);

        scores_.assign(windows_.size(), 0);
        sums_.resize(windows_.size());
        for (const HogStage& stage : stages_) run_stage(picture.kernels, stage);
        const int row_bytes = features_.offset(0, 1);
        for (size_t i = 0; i < windows_.size(); ++i) {
            const Box box =
                level.object(windows_[i] % row_bytes / kBlockBytes, windows_[i] / row_bytes);
            found_.push_back({box, probability(scores_[i])});
        }
    }
    return found_;
}

void HogCascade::describe(const Picture& picture, const Box& box, uint8_t* features) {
    check_box(box);
    const double step = box.height() / window.object_height, cell = kCellSize * step;
    features_.plan(picture, box.centre_x() - window.cells_across * cell / 2,
                   box.centre_y() - window.cells_down * cell / 2, step, window.cells_across,
                   window.cells_down);
    features_.request({0, 0, window.cells_across, window.cells_down});
    features_.compute(picture);
    for (int block = 0; block < window.block_count(); ++block) {
        std::copy_n(features_.blocks() + block_offset(block), kBlockFeatures,
                    features + block * kBlockFeatures);
    }
}

}  // namespace camera
