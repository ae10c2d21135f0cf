#pragma once

#include "background.h"
#include "hog_features.h"

namespace camera {

// A window in cells, and the object centred in it, in pixels.
struct HogWindow {
    int cells_across, cells_down;
    double object_width, object_height;

    int block_count() const { return (cells_across - 1) * (cells_down - 1); }
};

// score = carry * the score so far + bias + the sum, over projections p, of linear * p + quadratic
// * p^2. A linear SVM has one projection; a polynomial one has its leading eigenvectors as well.
struct HogStage {
    std::vector<int> blocks;      // indices in the window, row by row
    std::vector<int8_t> weights;  // by projection, block, feature
    std::vector<double> linear, quadratic;
    double carry, bias, threshold;
};

struct HogSearch {
    double smallest_height, scale_step;
    double least_foreground;  // the share of a window's object that must be foreground
};

class HogCascade {
  public:
    HogCascade(HogWindow window, std::vector<HogStage> stages);

    // Every window that passes all stages, among those on foreground or near a box of `tracked`.
    // Without a background it looks everywhere.
    std::vector<Detection>& detect(const Picture& picture, Background* background,
                                   std::span<const Box> tracked, const HogSearch& search);
    // All the window's features for an object in this box, by block.
    void describe(const Picture& picture, const Box& box, uint8_t* features);

    const HogWindow window;

  private:
    struct Level;
    void choose_foreground(const Level& level, Background& background, double least_share);
    void choose_tracked(const Level& level, std::span<const Box> tracked);
    void run_stage(const Kernels& kernels, const HogStage& stage);
    int block_offset(int block) const;

    std::vector<HogStage> stages_;
    HogFeatures features_;
    CellSet chosen_;
    std::vector<int> windows_, offsets_;
    std::vector<int32_t> sums_;
    std::vector<double> scores_;
    std::vector<Detection> found_;
};

}  // namespace camera
