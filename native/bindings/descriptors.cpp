#include <bit>

#include "arrays.h"
#include "binary_descriptor.h"
#include "histograms.h"

namespace camera::bindings {
namespace {

template <typename Histogram>
void bind_histogram(py::module_& module, const char* name) {
    py::class_<Histogram>(module, name)
        .def(py::init())
        .def("describe",
             [](Histogram& histogram, const Picture& picture, const Dense<double>& boxes) {
                 return for_each_box<float>(boxes, Histogram::kLength,
                                            [&](size_t, const Box& box, float* out) {
                                                histogram.describe(picture, box, out);
                                            });
             });
}

Dense<double> distances(const BinaryDescriptor& descriptor, const Dense<uint64_t>& first,
                        const Dense<uint64_t>& second, double ratio) {
    for (const auto* rows : {&first, &second}) {
        require(rows->ndim() == 2 && size_t(rows->shape(1)) == descriptor.length(),
                "an array has the wrong number of columns");
    }
    Dense<double> result({first.shape(0), second.shape(0)});
    double* out = result.mutable_data();
    {
        py::gil_scoped_release unlocked;
        for (py::ssize_t row = 0; row < first.shape(0); ++row) {
            for (py::ssize_t column = 0; column < second.shape(0); ++column)
                *out++ = descriptor.distance(first.data(row), second.data(column), ratio);
        }
    }
    return result;
}

}  // namespace

void bind_descriptors(py::module_& module) {
    bind_histogram<ColourHistogram>(module, "ColourHistogram");
    bind_histogram<LbpHistogram>(module, "LbpHistogram");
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
        .def("distances", distances);
}

}  // namespace camera::bindings
