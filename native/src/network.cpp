#include "network.h"

namespace camera {
namespace {

void check(const LayerWeights& layer, int inputs, bool last) {
    for (int size : {layer.kernel_rows, layer.kernel_columns})
        require(size >= 1 && size <= 9, "a kernel is not 1 to 9 cells a side");
    require(layer.stride_down >= 1 && layer.stride_down <= layer.kernel_rows &&
                layer.stride_across >= 1 && layer.stride_across <= layer.kernel_columns,
            "a stride is under 1 or longer than its kernel");
    require(layer.inputs == inputs, "a layer's inputs are not the outputs of the one before");
    require(
        layer.outputs >= 1 && (last ? layer.outputs <= kChannelGroup
                                    : layer.outputs <= 256 && layer.outputs % kChannelGroup == 0),
        "a layer's channels are not a multiple of 16 up to 256, or the last has over 16");
    require(std::ssize(layer.weights) ==
                    layer.outputs * layer.kernel_rows * layer.kernel_columns * inputs &&
                std::ssize(layer.biases) == layer.outputs &&
                std::ssize(layer.multipliers) == (last ? 0 : layer.outputs),
            "a layer's arrays do not match in size");
    require(std::ranges::all_of(layer.weights, [](int weight) { return std::abs(weight) <= 64; }),
            "a weight is beyond 64, where products would saturate");
}

std::vector<WeightQuads> in_kernel_order(const LayerWeights& layer, int channels) {
    const int quads = layer.kernel_rows * layer.kernel_columns * layer.inputs / 4;
    std::vector<WeightQuads> ordered(size_t(channels / kChannelGroup * quads));
    for (int channel = 0; channel < layer.outputs; ++channel) {
        for (int quad = 0; quad < quads; ++quad) {
            WeightQuads& target = ordered[size_t(channel / kChannelGroup * quads + quad)];
            std::copy_n(&layer.weights[size_t(channel * quads + quad) * 4], 4,
                        target.values + channel % kChannelGroup * 4);
        }
    }
    return ordered;
}

}  // namespace

Network::Network(const std::vector<LayerWeights>& layers) {
    require(!layers.empty() && layers.size() <= 32, "the network must have from 1 to 32 layers");
    int inputs = kInputChannels, step_across = 1, step_down = 1;
    for (const LayerWeights& shape : layers) {
        const bool last = &shape == &layers.back();
        check(shape, inputs, last);
        step_across *= shape.stride_across, step_down *= shape.stride_down;
        require(std::max(step_across, step_down) <= 32, "the strides multiply to over 32");
        const int channels = last ? kChannelGroup : shape.outputs;
        layers_.push_back(
            {shape, in_kernel_order(shape, channels), channels, last ? 2 * channels : channels});
        layers_.back().shape.biases.resize(size_t(channels));
        inputs = shape.outputs;
    }
}

Rect Network::Layer::field(Rect outputs) const {
    return {outputs.left * shape.stride_across, outputs.top * shape.stride_down,
            (outputs.right - 1) * shape.stride_across + shape.kernel_columns,
            (outputs.bottom - 1) * shape.stride_down + shape.kernel_rows};
}

Rect Network::field(Rect outputs) const {
    for (size_t layer = layers_.size(); layer--;) outputs = layers_[layer].field(outputs);
    return outputs;
}

Network::Demand Network::demand_for(int output_columns, int output_rows) const {
    Demand demand{std::vector<CellSet>(layers_.size() + 1)};
    Rect all = {0, 0, output_columns, output_rows};
    for (size_t layer = layers_.size(); layer--;) {
        demand.cells[layer + 1].reset(all.right, all.bottom);
        all = layers_[layer].field(all);
    }
    demand.cells[0].reset((all.right + kInputGroup - 1) / kInputGroup, all.bottom);
    return demand;
}

int64_t Network::request(Demand& demand, Rect cells) const {
    cells = cells.within(demand.cells.back().width(), demand.cells.back().height());
    int64_t work = 0;
    for (size_t layer = layers_.size(); layer--;) {
        const int added = demand.cells[layer + 1].add(cells);
        if (!added) return work;  // what feeds these cells is already wanted
        work += added * std::ssize(layers_[layer].weights) * int64_t{sizeof(WeightQuads)};
        cells = layers_[layer].field(cells);
    }
    demand.cells[0].add({cells.left / kInputGroup, cells.top,
                         (cells.right + kInputGroup - 1) / kInputGroup, cells.bottom});
    return work;
}

void Network::run_layer(const Kernels& kernels, size_t index, CellSet& wanted) {
    const Layer& layer = layers_[index];
    const LayerWeights& shape = layer.shape;
    const Plane& input = activations_[index % 2];
    Plane& output = activations_[(index + 1) % 2];
    output.resize(wanted.width() * layer.cell_bytes, wanted.height());
    runs_.clear();
    size_t count = 0;
    wanted.drain([&](int y, int first, int end) {
        runs_.push_back({y, first, end});
        count += size_t(end - first);
    });
    if (!count) return;
    inputs_.resize(std::max(inputs_.size(), count + kMostCellsAtOnce));
    outputs_.resize(inputs_.size());
    const uint8_t** from = inputs_.data();
    uint8_t** to = outputs_.data();
    const ptrdiff_t input_step = shape.stride_across * shape.inputs, output_step = layer.cell_bytes;
    for (const auto [y, first, end] : runs_) {
        const uint8_t* input_row = input.row(y * shape.stride_down);
        uint8_t* output_row = output.row(y);
        for (int x = first; x < end; ++x)
            *from++ = input_row + x * input_step, *to++ = output_row + x * output_step;
    }
    std::fill_n(from, kMostCellsAtOnce, from[-1]);
    std::fill_n(to, kMostCellsAtOnce, to[-1]);
    const Convolution convolution = {layer.weights.data(),
                                     shape.biases.data(),
                                     shape.multipliers.empty() ? nullptr : shape.multipliers.data(),
                                     layer.channels,
                                     shape.kernel_rows,
                                     shape.kernel_columns * shape.inputs,
                                     input.stride()};
    kernels.convolve(convolution, inputs_.data(), outputs_.data(), int(count));
}

}  // namespace camera
