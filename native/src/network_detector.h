#pragma once

#include "background.h"
#include "network.h"

namespace camera {

// Look for objects of about this height whose centre is in this box.
struct Look {
    Box centres;
    double height;
};

// Runs the network on parts of a pyramid of Y, U, V and the difference from the background.
class NetworkDetector {
  public:
    static constexpr int kOutputs = 5;  // logit; centre offset and log size, in object heights

    // `object_height` is the height the network was trained for; `heights` are the pyramid's, in
    // working pixels.
    NetworkDetector(const std::vector<LayerWeights>& layers,
                    const std::array<double, kOutputs>& output_units, double object_height,
                    int width, int height, const std::vector<double>& heights);

    // Takes looks in order, until they add up to `budget` multiply-adds. Returns how many it took.
    size_t choose(std::span<const Look> looks, int64_t budget);
    // Carries out the chosen looks. Without a background, the difference is zero.
    std::vector<Detection>& detect(const Picture& picture, const Background* background,
                                   double least_score);

    // The multiply-adds of the last choice.
    int64_t work() const { return work_; }

  private:
    struct Level {
        double height, step;
        Network::Demand demand;
        Sampler luma, colour;
        int luma_octave, colour_octave;
        Rect inside;  // the input pixels that show the picture
        bool wanted;
    };

    void fill(const Picture& picture, const Background* background, const Level& level, int y,
              int first, int end, uint8_t* pixels);

    Network network_;
    std::array<double, kOutputs> units_;
    int width_, height_, cell_width_, cell_height_;
    std::vector<Level> levels_;
    Plane rows_;
    std::vector<Detection> found_;
    int64_t work_ = 0;
};

}  // namespace camera
