// The steps that run for each place, detection or track. They see numbers, never pixels.
#include "arrays.h"
#include "association.h"
#include "height_plane.h"
#include "scheduler.h"

namespace camera::bindings {
namespace {

Dense<double> one_for_each(std::span<const Box> boxes, auto compute) {
    Dense<double> result(std::ssize(boxes));
    std::ranges::transform(boxes, result.mutable_data(), compute);
    return result;
}

void bind_scheduler(py::module_& module) {
    py::class_<Scheduler>(module, "Scheduler")
        .def(
            py::init([](const Dense<double>& places) { return Scheduler(rows_of<Place>(places)); }))
        .def("weigh",
             [](Scheduler& scheduler, const Dense<double>& weights) {
                 scheduler.weigh(rows_of<PlaceWeight>(weights));
             })
        .def("plan",
             [](Scheduler& scheduler, double time, const Dense<double>& tracks,
                Background& background, const Dense<double>& explained, size_t sweep) {
                 const Foreground& unexplained = background.foreground(rows_of<Box>(explained));
                 return to_array(
                     scheduler.plan(time, rows_of<TrackLook>(tracks), unexplained, sweep));
             })
        .def("record", [](Scheduler& scheduler, size_t taken) {
            Dense<bool> looked_at(py::ssize_t(scheduler.track_count()));
            scheduler.record(taken, {looked_at.mutable_data(), scheduler.track_count()});
            return looked_at;
        });
}

void bind_association(py::module_& module) {
    module.def("motion_fits", [](const Dense<double>& predictions, const Dense<double>& found) {
        const auto tracks = rows_of<Prediction>(predictions);
        const auto boxes = rows_of<Box>(found);
        Dense<double> fits({tracks.size(), boxes.size()});
        for (size_t track = 0; track < tracks.size(); ++track)
            motion_fits(tracks[track], boxes, fits.mutable_data() + track * boxes.size());
        return fits;
    });
    module.def("hidden_shares", [](const Dense<double>& boxes, const Dense<double>& in_view) {
        const auto others = rows_of<Box>(in_view);
        return one_for_each(rows_of<Box>(boxes),
                            [&](const Box& box) { return hidden_share(box, others); });
    });
}

void bind_heights(py::module_& module) {
    using Terms = HeightPlane::Terms;
    py::class_<HeightPlane>(module, "HeightPlane")
        .def(py::init<Terms, std::array<Terms, 3>, double>())
        .def("__deepcopy__", [](const HeightPlane& plane, const py::dict&) { return plane; })
        .def("surprise",
             [](const HeightPlane& plane, const Dense<double>& boxes) {
                 return one_for_each(rows_of<Box>(boxes), [&](const Box& box) {
                     return plane.surprise(box).deviations;
                 });
             })
        .def("rescore",
             [](const HeightPlane& plane, const Dense<double>& found, const Dense<double>& scores) {
                 const auto boxes = rows_of<Box>(found);
                 require(scores.size() == std::ssize(boxes), "each box needs one score");
                 return one_for_each(boxes, [&](const Box& box) {
                     return plane.rescore(box, scores.data()[&box - boxes.data()]);
                 });
             });
}

}  // namespace

void bind_tracking(py::module_& module) {
    bind_scheduler(module);
    bind_association(module);
    bind_heights(module);
}

}  // namespace camera::bindings
