// See vector_plain.h for what each operation means.
#pragma once

#include <nmmintrin.h>

#include <cstdint>

#ifndef KERNEL_SET
#define KERNEL_SET sse42
#endif

namespace camera::KERNEL_SET {

using Vector = __m128i;

inline Vector load(const void* source) {
    return _mm_loadu_si128(static_cast<const Vector*>(source));
}
inline Vector load_aligned(const void* source) {
    return _mm_load_si128(static_cast<const Vector*>(source));
}
inline Vector load_low(const void* source) {
    return _mm_loadl_epi64(static_cast<const Vector*>(source));
}
inline void store(void* target, Vector v) { _mm_storeu_si128(static_cast<Vector*>(target), v); }
inline void store_low(void* target, Vector v) { _mm_storel_epi64(static_cast<Vector*>(target), v); }
inline Vector splat32(uint32_t value) { return _mm_set1_epi32(int(value)); }

inline Vector add16(Vector a, Vector b) { return _mm_add_epi16(a, b); }
inline Vector add32(Vector a, Vector b) { return _mm_add_epi32(a, b); }
inline Vector subtract16(Vector a, Vector b) { return _mm_sub_epi16(a, b); }
inline Vector add_saturated16(Vector a, Vector b) { return _mm_adds_epi16(a, b); }
inline Vector excess_u16(Vector a, Vector b) { return _mm_subs_epu16(a, b); }
inline Vector abs16(Vector a) { return _mm_abs_epi16(a); }
inline Vector min16(Vector a, Vector b) { return _mm_min_epi16(a, b); }
inline Vector max16(Vector a, Vector b) { return _mm_max_epi16(a, b); }
inline Vector greater16(Vector a, Vector b) { return _mm_cmpgt_epi16(a, b); }
inline Vector both(Vector a, Vector b) { return _mm_and_si128(a, b); }
inline Vector shift_left16(Vector a, int bits) { return _mm_slli_epi16(a, bits); }
inline Vector scale_q15(Vector a, Vector b) { return _mm_mulhrs_epi16(a, b); }
inline Vector divide16(Vector a, Vector b, float gain) {
    auto divide = [&](Vector x, Vector y) {
        return _mm_cvttps_epi32(
            _mm_div_ps(_mm_mul_ps(_mm_cvtepi32_ps(x), _mm_set1_ps(gain)), _mm_cvtepi32_ps(y)));
    };
    const Vector none = _mm_setzero_si128();
    return _mm_packs_epi32(divide(_mm_unpacklo_epi16(a, none), _mm_unpacklo_epi16(b, none)),
                           divide(_mm_unpackhi_epi16(a, none), _mm_unpackhi_epi16(b, none)));
}
inline bool any(Vector mask) { return _mm_movemask_epi8(mask); }
template <int kCount>
Vector shift_lanes_up16(Vector a) {
    return _mm_slli_si128(a, 2 * kCount);
}

inline Vector dot_pairs8(Vector pixels, Vector weights) {
    return _mm_maddubs_epi16(pixels, weights);
}
inline Vector dot_pairs16(Vector a, Vector b) { return _mm_madd_epi16(a, b); }
inline Vector add_pairs16(Vector a, Vector b) { return _mm_hadd_epi16(a, b); }

inline Vector pick_bytes(Vector table, Vector indices) { return _mm_shuffle_epi8(table, indices); }
inline Vector narrow_to_u8(Vector a, Vector b) { return _mm_packus_epi16(a, b); }
inline Vector interleave8_low(Vector a, Vector b) { return _mm_unpacklo_epi8(a, b); }
inline Vector interleave16_low(Vector a, Vector b) { return _mm_unpacklo_epi16(a, b); }
inline Vector interleave16_high(Vector a, Vector b) { return _mm_unpackhi_epi16(a, b); }

}  // namespace camera::KERNEL_SET
