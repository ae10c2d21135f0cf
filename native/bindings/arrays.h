// Views of numpy arrays as the core's types, with their shapes checked.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "plane.h"

namespace camera::bindings {

namespace py = pybind11;

template <typename Value>
using Dense = py::array_t<Value, py::array::c_style | py::array::forcecast>;
using Pixels = py::array_t<uint8_t, 0>;
using Planes = std::array<Pixels, 3>;

// Row is a struct of Values.
template <typename Row, typename Value>
std::span<const Row> rows_of(const Dense<Value>& array) {
    require(array.ndim() == 2 && size_t(array.shape(1)) * sizeof(Value) == sizeof(Row),
            "an array has the wrong number of columns");
    return {reinterpret_cast<const Row*>(array.data()), size_t(array.shape(0))};
}

template <typename Row>
Dense<double> to_array(const std::vector<Row>& rows) {
    return Dense<double>({rows.size(), sizeof(Row) / sizeof(double)},
                         reinterpret_cast<const double*>(rows.data()));
}

template <typename Value>
std::vector<Value> to_vector(const Dense<Value>& array) {
    return {array.data(), array.data() + array.size()};
}

inline std::array<PlaneView, 3> views_of(const Planes& planes) {
    std::array<PlaneView, 3> views;
    std::ranges::transform(planes, views.begin(), [](const Pixels& plane) {
        require(
            plane.ndim() == 2 && plane.size() > 0 && (plane.strides(1) == 1 || plane.shape(1) == 1),
            "a plane must have two axes, with each row's pixels side by side");
        require(std::max(plane.shape(0), plane.shape(1)) <= kLongestSide,
                "a plane is over 8192 pixels a side");
        return PlaneView{plane.data(), int(plane.shape(1)), int(plane.shape(0)), plane.strides(0)};
    });
    return views;
}

inline py::array_t<uint8_t> to_array(const Plane& plane) {
    return py::array_t<uint8_t>({plane.height(), plane.width()}, {plane.stride(), ptrdiff_t{1}},
                                plane.row(0));
}

// Fills `width` values for each box, without the GIL.
template <typename Value>
Dense<Value> for_each_box(const Dense<double>& array, size_t width, auto describe) {
    const auto boxes = rows_of<Box>(array);
    check_boxes(boxes);
    Dense<Value> result({boxes.size(), width});
    Value* out = result.mutable_data();
    {
        py::gil_scoped_release unlocked;
        for (size_t index = 0; index < boxes.size(); ++index)
            describe(index, boxes[index], out + index * width);
    }
    return result;
}

}  // namespace camera::bindings
