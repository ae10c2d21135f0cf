// For AArch64. See vector_plain.h for what each operation means.
#pragma once

#include <arm_neon.h>

#include <cstdint>

#define KERNEL_SET neon

namespace camera::neon {

using Vector = int16x8_t;

inline uint8x16_t u8(Vector v) { return vreinterpretq_u8_s16(v); }
inline uint16x8_t u16(Vector v) { return vreinterpretq_u16_s16(v); }
inline uint32x4_t u32(Vector v) { return vreinterpretq_u32_s16(v); }
inline Vector from(uint8x16_t v) { return vreinterpretq_s16_u8(v); }
inline Vector from(uint16x8_t v) { return vreinterpretq_s16_u16(v); }
inline Vector from(uint32x4_t v) { return vreinterpretq_s16_u32(v); }

inline Vector load(const void* source) {
    return from(vld1q_u8(static_cast<const uint8_t*>(source)));
}
inline Vector load_aligned(const void* source) { return load(source); }
inline Vector load_low(const void* source) {
    return from(vcombine_u8(vld1_u8(static_cast<const uint8_t*>(source)), vdup_n_u8(0)));
}
inline void store(void* target, Vector v) { vst1q_u8(static_cast<uint8_t*>(target), u8(v)); }
inline void store_low(void* target, Vector v) {
    vst1_u8(static_cast<uint8_t*>(target), vget_low_u8(u8(v)));
}
inline Vector splat32(uint32_t value) { return from(vdupq_n_u32(value)); }

// Unsigned, since to the compiler a signed lane that wraps is undefined.
inline Vector add16(Vector a, Vector b) { return from(vaddq_u16(u16(a), u16(b))); }
inline Vector add32(Vector a, Vector b) { return from(vaddq_u32(u32(a), u32(b))); }
inline Vector subtract16(Vector a, Vector b) { return from(vsubq_u16(u16(a), u16(b))); }
inline Vector add_saturated16(Vector a, Vector b) { return vqaddq_s16(a, b); }
inline Vector excess_u16(Vector a, Vector b) { return from(vqsubq_u16(u16(a), u16(b))); }
inline Vector abs16(Vector a) { return vabsq_s16(a); }
inline Vector min16(Vector a, Vector b) { return vminq_s16(a, b); }
inline Vector max16(Vector a, Vector b) { return vmaxq_s16(a, b); }
inline Vector greater16(Vector a, Vector b) { return from(vcgtq_s16(a, b)); }
inline Vector both(Vector a, Vector b) { return vandq_s16(a, b); }
inline Vector shift_left16(Vector a, int bits) { return vshlq_s16(a, vdupq_n_s16(int16_t(bits))); }
// This saturates where the others wrap, at -32768 squared; no kernel has a factor of -32768.
inline Vector scale_q15(Vector a, Vector b) { return vqrdmulhq_s16(a, b); }
inline Vector divide16(Vector a, Vector b, float gain) {
    auto divide = [&](int16x4_t x, int16x4_t y) {
        const float32x4_t scaled = vmulq_n_f32(vcvtq_f32_s32(vmovl_s16(x)), gain);
        return vqmovn_s32(vcvtq_s32_f32(vdivq_f32(scaled, vcvtq_f32_s32(vmovl_s16(y)))));
    };
    return vcombine_s16(divide(vget_low_s16(a), vget_low_s16(b)),
                        divide(vget_high_s16(a), vget_high_s16(b)));
}
inline bool any(Vector mask) { return vmaxvq_u32(u32(mask)); }
template <int kCount>
Vector shift_lanes_up16(Vector a) {
    return vextq_s16(vdupq_n_s16(0), a, 8 - kCount);
}

// A pixel times a weight fits 16 bits, so only the sum of the even and the odd one can saturate.
inline Vector dot_pairs8(Vector pixels, Vector weights) {
    const Vector even =
        vmulq_s16(vandq_s16(pixels, vdupq_n_s16(255)), vshrq_n_s16(vshlq_n_s16(weights, 8), 8));
    const Vector odd = vmulq_s16(from(vshrq_n_u16(u16(pixels), 8)), vshrq_n_s16(weights, 8));
    return vqaddq_s16(even, odd);
}
inline Vector dot_pairs16(Vector a, Vector b) {
    return vreinterpretq_s16_s32(
        vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b)));
}
inline Vector add_pairs16(Vector a, Vector b) { return vpaddq_s16(a, b); }

inline Vector pick_bytes(Vector table, Vector indices) {
    return from(vqtbl1q_u8(u8(table), u8(indices)));
}
inline Vector narrow_to_u8(Vector a, Vector b) { return from(vqmovun_high_s16(vqmovun_s16(a), b)); }
inline Vector interleave8_low(Vector a, Vector b) { return from(vzip1q_u8(u8(a), u8(b))); }
inline Vector interleave16_low(Vector a, Vector b) { return vzip1q_s16(a, b); }
inline Vector interleave16_high(Vector a, Vector b) { return vzip2q_s16(a, b); }

}  // namespace camera::neon
