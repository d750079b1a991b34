// Division by a number that is fixed for a launch, in a few instructions. A GPU has no integer divider.
#pragma once

#include "gpu/runtime/vendor.cuh"

// Multiplying by the reciprocal gives a quotient that is right or one too small. The divisor is below 2^31.
struct Divisor {
    uint32_t value, reciprocal;

    Divisor(uint32_t divisor = 1) : value(divisor), reciprocal(~0U / divisor) {}

    DEVICE uint32_t remainder(uint32_t number) const
    {
        uint32_t rest = number - vendor::multiply_high(number, reciprocal) * value;
        return min(rest, rest - value); // the second wraps round unless `rest` was too large
    }

    DEVICE uint32_t quotient(uint32_t number) const
    {
        uint32_t estimate = vendor::multiply_high(number, reciprocal);
        return estimate + (number - estimate * value >= value);
    }
};
