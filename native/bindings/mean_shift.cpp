#include "mean_shift.h"

#include <pybind11/native_enum.h>

#include <bit>

#include "arrays.h"

namespace camera::bindings {

void bind_mean_shift(py::module_& module) {
    using Edges = std::array<double, 4>;
    using Unlocked = py::call_guard<py::gil_scoped_release>;
    py::native_enum<Scale>(module, "Scale", "enum.Enum")
        .value("fixed", Scale::fixed)
        .value("adaptive", Scale::adaptive)
        .value("printed", Scale::printed)
        .finalize();
    py::class_<MeanShift>(module, "MeanShift")
        .def(py::init())
        .def(
            "start",
            [](MeanShift& target, const Picture& picture, Edges box) {
                target.start(picture, std::bit_cast<Box>(box));
            },
            Unlocked())
        .def(
            "find",
            [](MeanShift& target, const Picture& picture, Edges guess, Scale scale) {
                const auto [box, likeness] = target.find(picture, std::bit_cast<Box>(guess), scale);
                return std::pair(std::tuple(box.left, box.top, box.right, box.bottom), likeness);
            },
            Unlocked())
        .def("learn", &MeanShift::learn)
        .def("flow", [](MeanShift& target, const Picture& before, const Picture& after,
                        const Dense<double>& boxes, const Dense<double>& shifts) {
            const auto guesses = rows_of<Shift>(shifts);
            require(guesses.size() == rows_of<Box>(boxes).size(), "each box needs one guess");
            return for_each_box<double>(boxes, 3, [&](size_t index, const Box& box, double* out) {
                const BoxFlow flow = target.flow(before, after, box, guesses[index]);
                out[0] = flow.shift.x, out[1] = flow.shift.y, out[2] = flow.agreement;
            });
        });
}

}  // namespace camera::bindings
