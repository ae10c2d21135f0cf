// The vector operations in plain C++, lane by lane. This is their definition.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>

#define KERNEL_SET plain

namespace camera::plain {

using Vector = std::array<uint8_t, 16>;

template <typename Lane>
Lane lane(const Vector& v, int index) {
    Lane value;
    std::memcpy(&value, v.data() + size_t(index) * sizeof value, sizeof value);
    return value;
}

template <typename Lane>
Vector build(auto value_of) {
    Lane lanes[16 / sizeof(Lane)];
    for (int index = 0; index < int(std::size(lanes)); ++index)
        lanes[index] = Lane(value_of(index));
    Vector v;
    std::memcpy(v.data(), lanes, sizeof v);
    return v;
}

template <typename Lane>
Vector combine(Vector a, Vector b, auto operation) {
    return build<Lane>([&](int i) { return operation(lane<Lane>(a, i), lane<Lane>(b, i)); });
}

inline int saturate16(int value) { return std::clamp(value, -32768, 32767); }

inline Vector load_bytes(const void* source, size_t count) {
    Vector v{};
    std::memcpy(v.data(), source, count);
    return v;
}
inline Vector load(const void* source) { return load_bytes(source, 16); }
inline Vector load_aligned(const void* source) { return load_bytes(source, 16); }
inline Vector load_low(const void* source) { return load_bytes(source, 8); }
inline void store(void* target, Vector v) { std::memcpy(target, v.data(), 16); }
inline void store_low(void* target, Vector v) { std::memcpy(target, v.data(), 8); }
inline Vector splat32(uint32_t value) {
    return build<uint32_t>([&](int) { return value; });
}

// Sums and differences wrap unless they say otherwise.
inline Vector add16(Vector a, Vector b) { return combine<int16_t>(a, b, std::plus<int>()); }
inline Vector add32(Vector a, Vector b) { return combine<uint32_t>(a, b, std::plus<uint32_t>()); }
inline Vector subtract16(Vector a, Vector b) { return combine<int16_t>(a, b, std::minus<int>()); }
inline Vector add_saturated16(Vector a, Vector b) {
    return combine<int16_t>(a, b, [](int x, int y) { return saturate16(x + y); });
}
inline Vector excess_u16(Vector a, Vector b) {
    return combine<uint16_t>(a, b, [](int x, int y) { return std::max(x - y, 0); });
}
inline Vector abs16(Vector a) {
    return build<int16_t>([&](int i) { return std::abs(lane<int16_t>(a, i)); });
}
inline Vector min16(Vector a, Vector b) { return combine<int16_t>(a, b, std::ranges::min); }
inline Vector max16(Vector a, Vector b) { return combine<int16_t>(a, b, std::ranges::max); }
inline Vector greater16(Vector a, Vector b) {
    return combine<int16_t>(a, b, [](int x, int y) { return x > y ? -1 : 0; });
}
inline Vector both(Vector a, Vector b) { return combine<uint8_t>(a, b, std::bit_and<int>()); }
inline Vector shift_left16(Vector a, int bits) {
    return build<uint16_t>([&](int i) { return lane<uint16_t>(a, i) << bits; });
}
inline Vector scale_q15(Vector a, Vector b) {
    return combine<int16_t>(a, b, [](int x, int y) { return (x * y + 0x4000) >> 15; });
}
// Of values that are not negative, by positive ones; in single precision, rounded down, saturated.
inline Vector divide16(Vector a, Vector b, float gain) {
    return combine<int16_t>(a, b, [&](float x, float y) { return saturate16(int(x * gain / y)); });
}
inline bool any(Vector mask) { return mask != Vector{}; }
template <int kCount>
Vector shift_lanes_up16(Vector a) {
    return build<int16_t>([&](int i) { return i < kCount ? 0 : lane<int16_t>(a, i - kCount); });
}

inline Vector dot_pairs8(Vector pixels, Vector weights) {
    auto product = [&](int i) { return lane<uint8_t>(pixels, i) * lane<int8_t>(weights, i); };
    return build<int16_t>([&](int i) { return saturate16(product(2 * i) + product(2 * i + 1)); });
}
inline Vector dot_pairs16(Vector a, Vector b) {
    auto product = [&](int i) { return uint32_t(lane<int16_t>(a, i) * lane<int16_t>(b, i)); };
    return build<uint32_t>([&](int i) { return product(2 * i) + product(2 * i + 1); });
}
inline Vector add_pairs16(Vector a, Vector b) {
    auto joined = [&](int i) { return lane<int16_t>(i < 8 ? a : b, i % 8); };
    return build<int16_t>([&](int i) { return joined(2 * i) + joined(2 * i + 1); });
}

// Indices run from 0 to 15.
inline Vector pick_bytes(Vector table, Vector indices) {
    return build<uint8_t>([&](int i) { return lane<uint8_t>(table, lane<uint8_t>(indices, i)); });
}
inline Vector narrow_to_u8(Vector a, Vector b) {
    return build<uint8_t>(
        [&](int i) { return std::clamp<int>(lane<int16_t>(i < 8 ? a : b, i % 8), 0, 255); });
}
inline Vector interleave8_low(Vector a, Vector b) {
    return build<uint8_t>([&](int i) { return lane<uint8_t>(i % 2 ? b : a, i / 2); });
}
inline Vector interleave16_low(Vector a, Vector b) {
    return build<int16_t>([&](int i) { return lane<int16_t>(i % 2 ? b : a, i / 2); });
}
inline Vector interleave16_high(Vector a, Vector b) {
    return build<int16_t>([&](int i) { return lane<int16_t>(i % 2 ? b : a, 4 + i / 2); });
}

}  // namespace camera::plain
