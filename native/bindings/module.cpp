// camera_daemon/_core.pyi documents these.
#include "arrays.h"
#include "flow.h"
#include "hog_cascade.h"
#include "network_detector.h"
#include "suppression.h"

namespace camera::bindings {
namespace {

using Unlocked = py::call_guard<py::gil_scoped_release>;

Dense<double> detections_from(const Suppression* rule, auto detect) {
    std::vector<Detection>* found;
    {
        py::gil_scoped_release unlocked;
        found = &detect();
        if (rule) suppress(*found, *rule);
    }
    return to_array(*found);
}

void bind_picture(py::module_& module) {
    module.def("kernel_sets", kernel_sets);
    py::class_<Picture>(module, "Picture")
        .def(py::init<int, int, const std::string&>())
        .def_readonly("width", &Picture::width)
        .def_readonly("height", &Picture::height)
        .def("luma",
             [](const Picture& picture, int octave) {
                 require(octave >= 0 && octave <= picture.planes[0].last_octave(),
                         "no such octave");
                 return to_array(picture.planes[0].octave(octave));
             })
        .def(
            "load",
            [](Picture& picture, const Planes& planes, bool full_range) {
                const auto views = views_of(planes);
                py::gil_scoped_release unlocked;
                picture.load(views, full_range);
            },
            py::arg("planes"), py::arg("full_range") = false);
}

void bind_background(py::module_& module) {
    py::class_<Background>(module, "Background")
        .def(py::init<int, int>())
        .def("learned", [](const Background& background,
                           size_t plane) { return to_array(background.learned(plane)); })
        .def("compare", &Background::compare, Unlocked())
        .def("learn",
             [](Background& background, const Picture& picture, double rate,
                const Dense<double>& occupied) {
                 const auto boxes = rows_of<Box>(occupied);
                 py::gil_scoped_release unlocked;
                 background.learn(picture, rate, boxes);
             })
        .def("foreground_share", [](Background& background, const Dense<double>& boxes) {
            const Foreground& foreground = background.foreground({});
            auto share = [&](size_t, const Box& box, double* out) { *out = foreground.share(box); };
            return for_each_box<double>(boxes, 1, share).reshape({-1});
        });
    module.def("measure_difference", [](const Planes& image, const Planes& background) {
        Plane difference;
        measure_difference(kernels_named(kernel_sets()[0]), views_of(image), views_of(background),
                           difference);
        return to_array(difference);
    });
}

void bind_flow(py::module_& module) {
    module.def("box_flow", [](const Picture& before, const Picture& after,
                              const Dense<double>& boxes, const Dense<double>& shifts) {
        const auto guesses = rows_of<Shift>(shifts);
        require(guesses.size() == rows_of<Box>(boxes).size(), "each box needs one guess");
        return for_each_box<double>(boxes, 3, [&](size_t index, const Box& box, double* out) {
            const BoxFlow flow = box_flow(before, after, box, guesses[index]);
            out[0] = flow.shift.x, out[1] = flow.shift.y, out[2] = flow.agreement;
        });
    });
}

void bind_cascade(py::module_& module) {
    py::class_<HogStage>(module, "HogStage")
        .def(py::init([](const Dense<int>& blocks, const Dense<int8_t>& weights,
                         const Dense<double>& linear, const Dense<double>& quadratic, double carry,
                         double bias, double threshold) {
            return HogStage{to_vector(blocks),
                            to_vector(weights),
                            to_vector(linear),
                            to_vector(quadratic),
                            carry,
                            bias,
                            threshold};
        }));
    py::class_<HogCascade>(module, "HogCascade")
        .def(py::init([](int cells_across, int cells_down, double width, double height,
                         std::vector<HogStage> stages) {
            return HogCascade({cells_across, cells_down, width, height}, std::move(stages));
        }))
        .def("detect",
             [](HogCascade& cascade, const Picture& picture, Background* background,
                const Dense<double>& tracked, double smallest_height, double scale_step,
                double least_foreground, const Suppression* rule) {
                 const auto boxes = rows_of<Box>(tracked);
                 return detections_from(rule, [&]() -> auto& {
                     return cascade.detect(picture, background, boxes,
                                           {smallest_height, scale_step, least_foreground});
                 });
             })
        .def("describe", [](HogCascade& cascade, const Picture& picture,
                            const Dense<double>& boxes) {
            return for_each_box<uint8_t>(
                boxes, size_t(cascade.window.block_count() * kBlockFeatures),
                [&](size_t, const Box& box, uint8_t* out) { cascade.describe(picture, box, out); });
        });
}

void bind_network(py::module_& module) {
    py::class_<LayerWeights>(module, "LayerWeights")
        .def(py::init([](const Dense<int8_t>& weights, const Dense<int16_t>& biases,
                         const Dense<int16_t>& multipliers, int stride_down, int stride_across) {
            require(weights.ndim() == 4 && weights.size() < 1 << 24,
                    "a layer's weights must have four axes, and be few");
            auto size = [&](int axis) { return int(weights.shape(axis)); };
            return LayerWeights{size(0),
                                size(1),
                                size(2),
                                size(3),
                                stride_down,
                                stride_across,
                                to_vector(weights),
                                to_vector(biases),
                                to_vector(multipliers)};
        }));
    py::class_<NetworkDetector>(module, "NetworkDetector")
        .def(py::init<const std::vector<LayerWeights>&,
                      const std::array<double, NetworkDetector::kOutputs>&, double, int, int,
                      const std::vector<double>&>())
        .def_property_readonly("work", &NetworkDetector::work)
        .def("choose", [](NetworkDetector& detector, const Dense<double>& looks,
                          int64_t budget) { return detector.choose(rows_of<Look>(looks), budget); })
        .def("detect", [](NetworkDetector& detector, const Picture& picture,
                          const Background* background, double least_score,
                          const Suppression* rule) {
            return detections_from(
                rule, [&]() -> auto& { return detector.detect(picture, background, least_score); });
        });
}

}  // namespace

void bind_boundaries(py::module_& module);
void bind_descriptors(py::module_& module);
void bind_mean_shift(py::module_& module);
void bind_channels(py::module_& module);
void bind_tracking(py::module_& module);

PYBIND11_MODULE(_core, module) {
    py::class_<Suppression>(module, "Suppression").def(py::init<double, double, double>());
    bind_picture(module);
    bind_background(module);
    bind_flow(module);
    bind_cascade(module);
    bind_network(module);
    bind_boundaries(module);
    bind_descriptors(module);
    bind_mean_shift(module);
    bind_channels(module);
    bind_tracking(module);
}

}  // namespace camera::bindings
