#include <bit>

#include "arrays.h"
#include "binary_descriptor.h"
#include "dct.h"
#include "histograms.h"

namespace camera::bindings {
namespace {

// A method that fills kLength floats for one box, made into one for many boxes.
template <typename Descriptor>
auto for_boxes(void (Descriptor::*fill)(const Picture&, const Box&, float*)) {
    return [fill](Descriptor& descriptor, const Picture& picture, const Dense<double>& boxes) {
        return for_each_box<float>(
            boxes, Descriptor::kLength,
            [&](size_t, const Box& box, float* out) { (descriptor.*fill)(picture, box, out); });
    };
}

template <typename Descriptor>
py::class_<Descriptor> bind_descriptor(py::module_& module, const char* name) {
    return py::class_<Descriptor>(module, name)
        .def(py::init())
        .def("describe", for_boxes(&Descriptor::describe));
}

// From each of the first rows to each of the second.
template <typename Value>
Dense<double> distances(const Dense<Value>& first, const Dense<Value>& second, size_t length,
                        auto distance) {
    for (const auto* rows : {&first, &second}) {
        require(rows->ndim() == 2 && size_t(rows->shape(1)) == length,
                "an array has the wrong number of columns");
    }
    Dense<double> result({first.shape(0), second.shape(0)});
    const std::span rows(first.data(), size_t(first.size())),
        columns(second.data(), size_t(second.size()));
    double* out = result.mutable_data();
    {
        py::gil_scoped_release unlocked;
        for (size_t row = 0; row < rows.size(); row += length) {
            for (size_t column = 0; column < columns.size(); column += length)
                *out++ = distance(&rows[row], &columns[column]);
        }
    }
    return result;
}

}  // namespace

void bind_descriptors(py::module_& module) {
    bind_descriptor<ColourHistogram>(module, "ColourHistogram");
    bind_descriptor<LbpHistogram>(module, "LbpHistogram");
    bind_descriptor<DctDescriptor>(module, "DctDescriptor")
        .def_readonly_static("LENGTH", &DctDescriptor::kLength)
        .def("transform", for_boxes(&DctDescriptor::transform))
        .def_static("distances", [](const Dense<float>& first, const Dense<float>& second) {
            return distances(first, second, DctDescriptor::kLength, DctDescriptor::distance);
        });
    py::class_<BinaryDescriptor>(module, "BinaryDescriptor")
        .def(py::init(
            [](const Dense<double>& fields, const Dense<int>& pairs, const Dense<double>& compass) {
                return BinaryDescriptor(rows_of<Field>(fields), to_vector(pairs),
                                        rows_of<CompassField>(compass));
            }))
        .def("describe",
             [](BinaryDescriptor& descriptor, const Picture& picture, const Dense<double>& boxes) {
                 return for_each_box<uint64_t>(boxes, descriptor.length(),
                                               [&](size_t, const Box& box, uint64_t* out) {
                                                   descriptor.describe(picture, box, out);
                                               });
             })
        .def("keypoints",
             [](BinaryDescriptor& descriptor, const Picture& picture, std::array<double, 4> box) {
                 std::vector<uint64_t> bits(descriptor.length());
                 std::vector<std::array<int, 3>> rows;
                 for (const auto& [x, y, contrast] :
                      descriptor.describe(picture, std::bit_cast<Box>(box), bits.data()))
                     rows.push_back({x - kBodyMargin, y - kBodyMargin, contrast});
                 return rows;
             })
        .def("distances", [](const BinaryDescriptor& descriptor, const Dense<uint64_t>& first,
                             const Dense<uint64_t>& second, double ratio) {
            return distances(first, second, descriptor.length(), [&](auto* one, auto* other) {
                return descriptor.distance(one, other, ratio);
            });
        });
}

}  // namespace camera::bindings
