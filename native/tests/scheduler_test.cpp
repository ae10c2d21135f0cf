#include "scheduler.h"

#include "check.h"

using namespace camera;

TEST(plans_are_the_same_with_all_kernels) {
    check_twins(20, [](Picture& picture, std::mt19937& random, auto& values) {
        std::vector<Place> places;
        std::vector<PlaceWeight> weights;
        for (const Box& body : random_boxes(random, picture, 200)) {
            places.push_back(
                {body, {-99, -99, 999, 999}, {body, body.height()}, double(random() % 30)});
            weights.push_back({between(random, 0, 10) / 10.0, 1});
        }
        Scheduler scheduler(places);
        scheduler.weigh(weights);
        Background background(picture.width, picture.height);
        for (unsigned frame = 0; frame < 10; ++frame) {
            load_noise(picture, picture.width, picture.height, frame);
            background.compare(picture, 200);
            const TrackLook track = {places[0].look, frame / 4.0};
            const Foreground& foreground = background.foreground(random_boxes(random, picture, 3));
            const auto& looks =
                scheduler.plan(frame / 8.0, {&track, 1}, foreground, frame * frame * 3);
            for (const Look& look : looks) values.push_back(look.height);
            bool looked_at;
            scheduler.record(looks.size() / 2, {&looked_at, 1});
            values.push_back(looked_at);
        }
    });
}

TEST(a_scheduler_refuses_what_does_not_match_its_places_or_its_plan) {
    const Box box = {0, 0, 9, 9};
    for (const Place& bad :
         {Place{box, box, {}, 1}, Place{box, box, {}, NAN}, Place{box, {}, {}, 0}})
        CHECK(refuses([&] { Scheduler({&bad, 1}); }));
    const Place place = {box, box, {box, 9}, 0};
    Scheduler scheduler({&place, 1});
    Background background(64, 48);
    bool looked_at;
    CHECK(refuses([&] { scheduler.weigh({}); }));
    CHECK(refuses([&] { scheduler.plan(NAN, {}, background.foreground({}), 0); }));
    CHECK(refuses([&] { scheduler.record(1, {}); }));
    CHECK(refuses([&] { scheduler.record(0, {&looked_at, 1}); }));
}
