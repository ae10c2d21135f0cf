#include "boundaries.h"

#include "arrays.h"

namespace camera::bindings {
namespace {

struct Step {
    double walker, x, y, margin;
};
struct ChangeRow {
    double step, shape, by;
};

std::vector<Boundaries::Outline> outlines(const std::vector<Dense<double>>& arrays) {
    std::vector<Boundaries::Outline> result;
    for (const auto& array : arrays) {
        const auto spots = rows_of<Spot>(array);
        result.emplace_back(spots.begin(), spots.end());
    }
    return result;
}

Dense<double> advance(const Boundaries& boundaries, const Dense<double>& step_rows,
                      py::array_t<double, py::array::c_style> states) {
    const size_t shapes = boundaries.size();
    require(states.ndim() == 3 && size_t(states.shape(1)) == shapes && states.shape(2) == 2,
            "a state needs one spot for each shape");
    Spot* spots = reinterpret_cast<Spot*>(states.mutable_data());
    std::vector<Boundaries::Change> changes;
    std::vector<ChangeRow> rows;
    double index = 0;
    for (const Step& step : rows_of<Step>(step_rows)) {
        require(step.walker >= 0 && step.walker < double(states.shape(0)), "no such walker");
        changes.clear();
        boundaries.advance({step.x, step.y}, step.margin,
                           {spots + size_t(step.walker) * shapes, shapes}, changes);
        for (const auto& [shape, by] : changes) rows.push_back({index, double(shape), double(by)});
        ++index;
    }
    return to_array(rows);
}

}  // namespace

void bind_boundaries(py::module_& module) {
    using Arrays = std::vector<Dense<double>>;
    py::class_<Boundaries>(module, "Boundaries")
        .def(py::init([](const Arrays& lines, const Arrays& zones, double width) {
            return Boundaries(outlines(lines), outlines(zones), width);
        }))
        .def("advance", advance, py::arg("steps"), py::arg("states").noconvert())
        .def("in_any_zone", [](const Boundaries& boundaries, const Dense<double>& points) {
            const auto spots = rows_of<Spot>(points);
            Dense<bool> inside(std::ssize(spots));
            std::ranges::transform(spots, inside.mutable_data(),
                                   [&](Spot spot) { return boundaries.in_any_zone(spot); });
            return inside;
        });
}

}  // namespace camera::bindings
