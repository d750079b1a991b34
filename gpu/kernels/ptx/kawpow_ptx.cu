// Each step of the program is a few instructions of PTX, on the registers that kawpow_template.cuh declares.
#include "gpu/kernels/ptx/kawpow_ptx.h"

#include <cstdarg>
#include <cstdio>

asm(".pushsection .rodata\n"
    "kawpow_template: .incbin \"" KAWPOW_PTX "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" const char kawpow_template[];

namespace
{

struct Writer {
    std::string text;
    unsigned copy_bits;

    void line(const char *format, ...) PRINTF_LIKE(2)
    {
        char written[128];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(written, sizeof written, format, arguments);
        va_end(arguments);
        (text += written) += '\n';
    }

    void binary(const char *instruction, const kawpow_step &step)
    {
        line("%s value, mix%u, mix%u;", instruction, step.a, step.b);
    }

    void rotation(const char *direction, const kawpow_step &step)
    {
        line("shf.%s.wrap.b32 value, mix%u, mix%u, mix%u;", direction, step.a, step.a, step.b);
    }

    void sum_of_both(const char *instruction, const kawpow_step &step)
    {
        line("%s value, mix%u; %s other, mix%u;", instruction, step.a, instruction, step.b);
        line("add.u32 value, value, other;");
    }

    void table_word(const kawpow_step &step)
    {
        unsigned shift = 2 + copy_bits, mask = (KAWPOW_TABLE_WORDS - 1) << shift;
        line("shl.b32 value, mix%u, %u; and.b32 value, value, %u;", step.a, shift, mask);
        if (copy_bits)
            line("or.b32 value, value, own_copy;");
        line("add.u32 value, value, table; ld.shared.u32 value, [value];");
    }

    void compute_value(const kawpow_step &step)
    {
        switch (kawpow_value(step.value)) {
        case KAWPOW_ADD:
            return binary("add.u32", step);
        case KAWPOW_MULTIPLY:
            return binary("mul.lo.u32", step);
        case KAWPOW_MULTIPLY_HIGH:
            return binary("mul.hi.u32", step);
        case KAWPOW_MIN:
            return binary("min.u32", step);
        case KAWPOW_ROTATE_LEFT:
            return rotation("l", step);
        case KAWPOW_ROTATE_RIGHT:
            return rotation("r", step);
        case KAWPOW_AND:
            return binary("and.b32", step);
        case KAWPOW_OR:
            return binary("or.b32", step);
        case KAWPOW_XOR:
            return binary("xor.b32", step);
        case KAWPOW_LEADING_ZEROS:
            // A word's leading zeros are 31 less the place of its highest bit, which is -1 where it has none.
            sum_of_both("bfind.u32", step);
            return line("sub.u32 value, 62, value;");
        case KAWPOW_SET_BITS:
            return sum_of_both("popc.b32", step);
        case KAWPOW_TABLE_WORD:
            return table_word(step);
        case KAWPOW_ROW_WORD:
            return line("mov.b32 value, row%u;", step.a);
        }
    }

    void merge_value(const kawpow_step &step)
    {
        unsigned target = step.target;
        if (step.merge == KAWPOW_TIMES_33_PLUS)
            return line("mad.lo.u32 mix%u, mix%u, 33, value;", target, target);
        if (step.merge == KAWPOW_XOR_TIMES_33)
            return line("xor.b32 value, value, mix%u; mul.lo.u32 mix%u, value, 33;", target, target);
        line("shf.%s.wrap.b32 other, mix%u, mix%u, %u;", step.merge == KAWPOW_ROTATE_LEFT_XOR ? "l" : "r",
             target, target, step.rotation);
        line("xor.b32 mix%u, other, value;", target);
    }
};

} // namespace

std::string kawpow_ptx(const kawpow_program &program, unsigned copy_bits)
{
    // The steps that need no row should run while the row is on its way. The assembler would move the load
    // down among them, or the row's use up, but it moves nothing across this branch, which is never taken.
    Writer writer = {"@never bra.uni take_the_row;\n", copy_bits};
    for (unsigned i = 0; i < program.count; i++) {
        if (i == program.count - KAWPOW_LANE_WORDS)
            writer.line("take_the_row:");
        writer.compute_value(program.steps[i]);
        writer.merge_value(program.steps[i]);
    }
    std::string whole = kawpow_template;
    return whole.insert(whole.find("// THE PROGRAM"), writer.text);
}
