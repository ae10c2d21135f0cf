#include "arrays.h"
#include "boosting.h"
#include "channel_detector.h"
#include "suppression.h"

namespace camera::bindings {
namespace {

template <typename Value>
std::span<const Value> flat(const Dense<Value>& array) {
    return {array.data(), size_t(array.size())};
}

size_t cells_a_window(const ChannelDetector& detector) {
    return size_t(detector.set.count() * detector.window.across * detector.window.down);
}

ChannelDetector new_detector(const std::array<int, 7>& set, int across, int down, double width,
                             double height, const std::vector<Dense<int>>& arrays, double gain,
                             double bias) {
    std::vector<std::vector<Tree>> classifiers;
    for (const auto& array : arrays) {
        const auto trees = rows_of<Tree>(array);
        classifiers.emplace_back(trees.begin(), trees.end());
    }
    return {{set[0], set[1], set[2], set[3], set[4] != 0, set[5] != 0, Normalisation(set[6])},
            {across, down, width, height},
            std::move(classifiers),
            gain,
            bias};
}

Dense<double> detect(ChannelDetector& detector, const Picture& picture, Background* background,
                     const Dense<double>& tracked, const Dense<double>& level_rows,
                     int levels_a_group, int rejection, int least_score, double least_foreground,
                     double overlap, double vote) {
    const auto boxes = rows_of<Box>(tracked);
    const auto levels = rows_of<ChannelLevel>(level_rows);
    std::vector<Detection>* found;
    {
        py::gil_scoped_release unlocked;
        found = &detector.detect(picture, background, boxes, levels,
                                 {levels_a_group, rejection, least_score, least_foreground});
        if (overlap < 1) suppress(*found, {1, overlap, vote, true});
    }
    return to_array(*found);
}

// A row for each feature, which `fill` makes from its values.
template <typename Value>
Dense<Value> for_each_feature(WindowStack& stack, const Dense<int>& feature_rows, auto fill) {
    const auto features = rows_of<Feature>(feature_rows);
    Dense<Value> result({features.size(), size_t(stack.count)});
    Value* out = result.mutable_data();
    {
        py::gil_scoped_release unlocked;
        for (const Feature& feature : features)
            fill(stack.measure(feature), out), out += stack.count;
    }
    return result;
}

}  // namespace

void bind_channels(py::module_& module) {
    py::class_<ChannelDetector>(module, "ChannelDetector")
        .def(py::init(&new_detector))
        .def("detect", detect)
        .def("describe",
             [](ChannelDetector& detector, const Picture& picture, const Dense<double>& boxes) {
                 return for_each_box<uint8_t>(boxes, cells_a_window(detector),
                                              [&](size_t, const Box& box, uint8_t* out) {
                                                  detector.describe(picture, box, out);
                                              });
             });
    py::class_<WindowStack>(module, "WindowStack")
        .def(py::init([](const ChannelDetector& detector, const Dense<uint8_t>& cells) {
            require(cells.ndim() == 2 && size_t(cells.shape(1)) == cells_a_window(detector),
                    "the cells are not those of this detector's windows");
            return WindowStack(detector.set, detector.window, flat(cells));
        }))
        .def("values",
             [](WindowStack& stack, const Dense<int>& features) {
                 return for_each_feature<int16_t>(stack, features, std::ranges::copy);
             })
        .def("bins", [](WindowStack& stack, const Dense<int>& features) {
            return for_each_feature<uint8_t>(stack, features, quantise);
        });
    module.def("best_stump", [](const Dense<uint8_t>& bins, const Dense<int>& features,
                                const Dense<int>& samples, const Dense<int>& weights) {
        require(bins.ndim() == 2, "the bins must have two axes");
        py::gil_scoped_release unlocked;
        const auto [feature, bin, sign, error] = best_stump(
            flat(bins), size_t(bins.shape(1)), flat(features), flat(samples), flat(weights));
        return std::tuple(feature, bin, sign, error);
    });
}

}  // namespace camera::bindings
