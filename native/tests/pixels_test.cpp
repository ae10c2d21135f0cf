#include "background.h"
#include "check.h"
#include "dct.h"
#include "flow.h"

using namespace camera;

TEST(scaling_is_the_same_with_all_kernels) {
    check_twins(60, [](Picture& picture, std::mt19937& random, auto& values) {
        const int width = between(random, 1, 500), height = between(random, 1, 300);
        load_noise(picture, width, height, 1);
        for (const Pyramid& plane : picture.planes) {
            for (int octave = 1; octave <= plane.last_octave(); ++octave)
                append(values, plane.octave(octave));
        }
        append(values, picture.planes[0].octave(0));
    });
}

TEST(a_flat_plane_stays_flat_at_any_size) {
    std::mt19937 random(1);
    for (int round = 0; round < 100; ++round) {
        const int width = between(random, 1, 700), height = between(random, 1, 40);
        const std::vector<uint8_t> flat(size_t(width * height), 255);
        const PlaneView view = {flat.data(), width, height, width};
        Picture picture(between(random, 16, 90), 16, kernel_sets()[0]);
        picture.load({view, view, view});
        std::vector<double> values;
        append(values, picture.planes[0].octave(0));
        CHECK(std::ranges::count(values, 255) == std::ssize(values));
    }
}

TEST(the_background_is_the_same_with_all_kernels) {
    check_twins(12, [](Picture& picture, std::mt19937& random, auto& values) {
        Background background(picture.width, picture.height);
        for (unsigned frame = 0; frame < 20; ++frame) {
            load_noise(picture, picture.width, picture.height, frame / 3);
            const auto boxes = random_boxes(random, picture, 3);
            background.compare(picture, between(random, 0, 300));
            append(values, background.difference().octave(1));
            for (const Box& box : boxes)
                values.push_back(background.foreground({boxes.data(), 1}).share(box));
            background.learn(picture, between(random, 0, 100) / 100.0, boxes);
        }
    });
}

TEST(flow_and_descriptors_are_the_same_with_all_kernels) {
    check_twins(20, [](Picture& picture, std::mt19937& random, auto& values) {
        Picture other = picture;
        if (random() % 2) load_noise(other, picture.width, picture.height, 99);
        DctDescriptor descriptor;
        for (const Box& box : random_boxes(random, picture, 30)) {
            const BoxFlow flow = box_flow(picture, other, box, {between(random, -9, 9) / 4.0, 0.3});
            float coefficients[DctDescriptor::kLength];
            descriptor.describe(picture, box, coefficients);
            values.insert(values.end(), {flow.shift.x, flow.shift.y, flow.agreement});
            values.insert(values.end(), std::begin(coefficients), std::end(coefficients));
        }
    });
}

TEST(sizes_and_boxes_are_checked) {
    Picture picture(64, 48, "plain"), other(48, 48, "plain");
    Background background(64, 48);
    CHECK(refuses([] { Picture(8, 100, "plain"); }));
    CHECK(refuses([] { Picture(8193, 100, "plain"); }));
    CHECK(refuses([] { Picture(64, 48, "mmx"); }));
    CHECK(refuses([&] { background.compare(other, 20); }));
    CHECK(refuses([&] { background.learn(picture, NAN, {}); }));
    for (const Box& box : {Box{0, 0, 0, 9}, Box{NAN, 0, 9, 9}, Box{0, 0, 9, 1e30}}) {
        CHECK(refuses([&] { box_flow(picture, picture, box, {}); }));
        CHECK(refuses([&] { background.learn(picture, 0.1, {&box, 1}); }));
    }
    CHECK(box_flow(picture, picture, {10, 10, 30, 40}, {1e300, 0}).agreement == 0);
}
