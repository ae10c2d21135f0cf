#pragma once

#include <array>

#include "cell_set.h"
#include "kernels.h"
#include "plane.h"

namespace camera {

struct LayerWeights {
    int outputs, kernel_rows, kernel_columns, inputs, stride_down, stride_across;
    std::vector<int8_t> weights;  // in the order of the first four
    std::vector<int16_t> biases;
    std::vector<int16_t> multipliers;  // Q15, before clamping to 0..255; none in the last layer
};

// A chain of unpadded int8 convolutions that computes only the cells that are asked for.
class Network {
  public:
    static constexpr int kInputChannels = 4;

    // The cells wanted of one input: of the input itself, then of each layer.
    struct Demand {
        std::vector<CellSet> cells;
    };

    explicit Network(const std::vector<LayerWeights>& layers);

    // The input pixels that these output cells see.
    Rect field(Rect outputs) const;
    Demand demand_for(int output_columns, int output_rows) const;
    // Returns the multiply-adds that this adds to what the demand already holds.
    int64_t request(Demand& demand, Rect outputs) const;

    // fill(y, first, end, pixels) gives eight input pixels for each group from first to end.
    // report(column, row, sums) takes each wanted output. The demand is left empty.
    void run(const Kernels& kernels, Demand& demand, auto fill, auto report) {
        Plane& input = activations_[0];
        input.resize(demand.cells[0].width() * kInputGroup * kInputChannels,
                     demand.cells[0].height());
        demand.cells[0].drain([&](int y, int first, int end) {
            fill(y, first, end, input.row(y) + first * kInputGroup * kInputChannels);
        });
        for (size_t layer = 0; layer < layers_.size(); ++layer)
            run_layer(kernels, layer, demand.cells[layer + 1]);
        for (const auto [y, first, end] : runs_) {
            for (int x = first; x < end; ++x) {
                int16_t sums[kChannelGroup];
                std::memcpy(sums,
                            activations_[layers_.size() % 2].row(y) + x * layers_.back().cell_bytes,
                            sizeof sums);
                report(x, y, sums);
            }
        }
    }

  private:
    static constexpr int kInputGroup = 8;

    struct Layer {
        LayerWeights shape;
        std::vector<WeightQuads> weights;
        int channels, cell_bytes;

        Rect field(Rect outputs) const;
    };

    void run_layer(const Kernels& kernels, size_t index, CellSet& wanted);

    std::vector<Layer> layers_;
    Plane activations_[2];  // each layer reads one and writes the other
    std::vector<std::array<int, 3>> runs_;
    std::vector<const uint8_t*> inputs_;
    std::vector<uint8_t*> outputs_;
};

}  // namespace camera
