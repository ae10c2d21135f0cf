#include "binary_descriptor.h"
#include "check.h"
#include "histograms.h"
#include "mean_shift.h"

using namespace camera;

TEST(histograms_and_bits_are_the_same_with_all_kernels) {
    check_twins(6, [](Picture& picture, std::mt19937& random, auto& values) {
        const Field fields[] = {
            {0, 0, 23}, {23, 0, 0}, {-14.5, 14.5, 2.5}};  // as far as is allowed
        const CompassField compass[] = {{fields[1], 1, 0}, {fields[2], -1, 1}};
        std::vector<int> pairs(512);
        for (int& field : pairs) field = between(random, 0, 2);
        BinaryDescriptor binary(fields, pairs, compass);
        std::vector<uint64_t> bits(binary.length()), last(binary.length());
        for (const Box& box : random_boxes(random, picture, 12)) {
            float shares[ColourHistogram::kLength + LbpHistogram::kLength];
            ColourHistogram().describe(picture, box, shares);
            LbpHistogram().describe(picture, box, shares + ColourHistogram::kLength);
            values.insert(values.end(), std::begin(shares), std::end(shares));
            binary.describe(picture, box, bits.data());
            values.insert(values.end(), bits.begin(), bits.end());
            values.push_back(binary.distance(bits.data(), last.data(), 0.9));
            last = bits;
        }
    });
}

TEST(mean_shift_is_the_same_with_all_kernels_and_stays_finite) {
    check_twins(10, [](Picture& picture, std::mt19937& random, auto& values) {
        Picture other = picture;
        load_noise(other, picture.width, picture.height, 99);
        MeanShift target;
        for (const Box& box : random_boxes(random, picture, 20)) {
            const BoxFlow flow = target.flow(picture, other, box, {1.5, -2});
            target.learn();
            const auto [found, likeness] = target.find(other, box, Scale(between(random, 0, 2)));
            check_box(found);
            CHECK(likeness >= 0 && likeness <= 1);
            values.insert(values.end(), {flow.shift.x, flow.shift.y, found.left, found.bottom});
        }
    });
}

TEST(patterns_and_descriptors_are_checked) {
    const Field near[] = {{1, 1, 1}}, far[] = {{20, 20, 1}}, unknown[] = {{NAN, 0, 1}};
    const std::vector<int> pairs(512);
    CHECK(refuses([&] { BinaryDescriptor(far, pairs, {}); }));
    CHECK(refuses([&] { BinaryDescriptor(unknown, pairs, {}); }));
    CHECK(refuses([&] { BinaryDescriptor(near, std::vector(512, -1), {}); }));
    CHECK(refuses([&] { BinaryDescriptor(near, std::vector(100, 0), {}); }));
    const uint64_t too_many = kMostKeypoints + 1;
    CHECK(refuses([&] { BinaryDescriptor(near, pairs, {}).distance(&too_many, &too_many, 1); }));
}
