#include "gpu/pow/target.h"

#include <math.h>
#include <string.h>

enum { BEAM_MANTISSA_BITS = 24, BEAM_MAX_ORDER = 232 };

bool target_is_met(const struct hash256 *hash, const struct hash256 *target)
{
    return memcmp(hash->bytes, target->bytes, sizeof hash->bytes) <= 0;
}

double target_work(const struct hash256 *target)
{
    double value = 0;
    for (size_t i = 0; i < sizeof target->bytes; i++)
        value = value * 256 + target->bytes[i];
    return 0x1p256 / (value + 1);
}

struct hash256 target_from_work(double work)
{
    struct hash256 target;
    memset(target.bytes, 0xff, sizeof target.bytes);
    if (!(work > 1))
        return target;
    double fraction = 1 / work;
    for (size_t i = 0; i < sizeof target.bytes; i++) {
        double whole;
        fraction = modf(fraction * 256, &whole);
        target.bytes[i] = (uint8_t)whole;
    }
    return target;
}

struct hash256 target_from_bits(uint32_t bits)
{
    struct hash256 target = {0};
    uint32_t mantissa = bits & 0x7fffff;
    for (int at = 34 - (int)(bits >> 24); mantissa; at--, mantissa >>= 8)
        if (at >= 0 && at < 32)
            target.bytes[at] = (uint8_t)mantissa;
    return target;
}

bool target_from_beam(uint32_t packed, struct hash256 *target)
{
    if (packed > (uint32_t)BEAM_MAX_ORDER << BEAM_MANTISSA_BITS)
        return false;
    uint32_t order = packed >> BEAM_MANTISSA_BITS;
    uint32_t mantissa = 1U << BEAM_MANTISSA_BITS | (packed & ((1U << BEAM_MANTISSA_BITS) - 1));

    // Long division of 2^(280 - order) - 1, which is all ones. The quotient has no bit above 255.
    *target = (struct hash256){0};
    uint32_t remainder = 0;
    for (uint32_t bit = 256 + BEAM_MANTISSA_BITS - order; bit-- > 0;) {
        remainder = remainder << 1 | 1;
        if (remainder >= mantissa) {
            remainder -= mantissa;
            target->bytes[31 - bit / 8] |= (uint8_t)(1U << bit % 8);
        }
    }
    return true;
}

uint32_t beam_difficulty_pack(double work)
{
    int exponent;
    double fraction = frexp(fmin(fmax(work, 1), ldexp(1, BEAM_MAX_ORDER)), &exponent);
    uint32_t mantissa = (uint32_t)ldexp(fraction, BEAM_MANTISSA_BITS + 1) - (1U << BEAM_MANTISSA_BITS);
    return (uint32_t)(exponent - 1) << BEAM_MANTISSA_BITS | mantissa;
}
