#include "gpu/pow/kawpow_program.h"

struct kiss99 kiss99_seeded(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    struct kiss99 state;
    state.z = fnv1a(FNV_BASIS, a);
    state.w = fnv1a(state.z, b);
    state.jsr = fnv1a(state.w, c);
    state.jcong = fnv1a(state.jsr, d);
    return state;
}

uint32_t kiss99_draw(struct kiss99 *state)
{
    state->z = 36969 * (state->z & 0xffff) + (state->z >> 16);
    state->w = 18000 * (state->w & 0xffff) + (state->w >> 16);
    state->jcong = 69069 * state->jcong + 1234567;
    state->jsr ^= state->jsr << 17;
    state->jsr ^= state->jsr >> 13;
    state->jsr ^= state->jsr << 5;
    return (((state->z << 16) + state->w) ^ state->jcong) + state->jsr;
}

// The registers in a shuffled order, handed out one after the other and then from the start again.
struct register_order {
    uint8_t registers[KAWPOW_REGISTERS_MAX];
    unsigned count, taken;
};

static uint8_t take_register(struct register_order *order)
{
    return order->registers[order->taken++ % order->count];
}

static void swap_with_earlier(struct register_order *order, unsigned place, struct kiss99 *random)
{
    uint8_t *other = &order->registers[kiss99_draw(random) % (place + 1)], kept = *other;
    *other = order->registers[place];
    order->registers[place] = kept;
}

static void add_step(struct kawpow_program *program, struct kawpow_step step, uint8_t target,
                     struct kiss99 *random)
{
    uint32_t drawn = kiss99_draw(random);
    step.target = target;
    step.merge = drawn % 4;
    step.rotation = (uint8_t)((drawn >> 16) % 31 + 1);
    program->steps[program->count++] = step;
}

// Two different registers, and what to compute from them.
static struct kawpow_step draw_math(unsigned registers, struct kiss99 *random)
{
    uint32_t pair = kiss99_draw(random) % (registers * (registers - 1));
    struct kawpow_step step = {.a = (uint8_t)(pair % registers), .b = (uint8_t)(pair / registers)};
    if (step.b >= step.a)
        step.b++;
    step.value = (uint8_t)(kiss99_draw(random) % KAWPOW_TABLE_WORD);
    return step;
}

struct kawpow_program kawpow_program_of(const struct algo *algo, uint64_t period)
{
    const struct kawpow_rules *rules = kawpow_rules_of(algo);
    uint32_t low = (uint32_t)period, high = (uint32_t)(period >> 32);
    struct kiss99 random = kiss99_seeded(low, high, low, high);
    struct register_order targets = {.count = rules->registers};
    for (unsigned i = 0; i < KAWPOW_REGISTERS_MAX; i++)
        targets.registers[i] = (uint8_t)i;
    struct register_order sources = targets;
    for (unsigned place = rules->registers - 1; place > 0; place--) {
        swap_with_earlier(&targets, place, &random);
        swap_with_earlier(&sources, place, &random);
    }

    struct kawpow_program program = {0};
    for (unsigned i = 0; i < rules->math_steps; i++) {
        if (i < rules->table_steps) {
            struct kawpow_step look_up = {.value = KAWPOW_TABLE_WORD, .a = take_register(&sources)};
            add_step(&program, look_up, take_register(&targets), &random);
        }
        struct kawpow_step math = draw_math(rules->registers, &random);
        add_step(&program, math, take_register(&targets), &random);
    }
    // Register 0 chooses the next row, so the first word always goes there.
    for (unsigned word = 0; word < KAWPOW_LANE_WORDS; word++)
        add_step(&program, (struct kawpow_step){.value = KAWPOW_ROW_WORD, .a = (uint8_t)word},
                 word ? take_register(&targets) : 0, &random);
    return program;
}
