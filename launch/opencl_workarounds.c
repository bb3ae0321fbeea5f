/* Valid OpenCL C that clang or llvm-spirv would not take as it stands. Each remedy costs time, or takes a
 * name from the program, so it is used only for a source that mentions its subject. */
#include <string.h>

#include "launch/opencl_c.h"

static bool mention(const ws_file *sources, size_t count, const char *word)
{
    for (size_t i = 0; i < count; i++)
        if (memmem(sources[i].bytes, sources[i].size, word, strlen(word)))
            return true;
    return false;
}

bool opencl_may_overload(const ws_file *sources, size_t count)
{
    return mention(sources, count, "overloadable");
}

/* llvm-spirv aborts on a compare-exchange of floats. It compares bits, so one of integers does the same. */
static void exchange_floats_as_integers(struct job *job)
{
    static const char *const forms[] = {"strong", "weak", "strong_explicit", "weak_explicit"};

    JOB_ADD(job,
            "-D__exchange_as(type, real, call, object, expected, desired, ...)="
            "call((volatile atomic_##type *)(object), (type *)(expected), as_##type((real)(desired)), "
            "##__VA_ARGS__)",
            "-D__exchange(call, object, expected, ...)=_Generic(+*(expected), "
            "float: __exchange_as(uint, float, call, object, expected, __VA_ARGS__), "
            "double: __exchange_as(ulong, double, call, object, expected, __VA_ARGS__), "
            "default: call(object, expected, __VA_ARGS__))");
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        JOB_ADD(job,
                arena_printf(
                    &job->arena,
                    "-Datomic_compare_exchange_%s(...)=__exchange(atomic_compare_exchange_%s, __VA_ARGS__)",
                    forms[i], forms[i]));
}

/* llvm-spirv 15 knows only the forms that take vectors. */
static void unpack_dot_products(struct job *job)
{
    static const char *const signs[] = {"uu_uint", "ss_int", "us_int", "su_int"};

    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *operands = arena_printf(&job->arena, "as_%schar4((uint)(a)), as_%schar4((uint)(b))",
                                            signs[i][0] == 'u' ? "u" : "", signs[i][1] == 'u' ? "u" : "");
        JOB_ADD(job, arena_printf(&job->arena, "-Ddot_4x8packed_%s(a, b)=dot(%s)", signs[i], operands),
                arena_printf(&job->arena, "-Ddot_acc_sat_4x8packed_%s(a, b, c)=dot_acc_sat(%s, (%s)(c))",
                             signs[i], operands, signs[i] + strlen("uu_")));
    }
}

void opencl_add_workarounds(struct job *job, const ws_file *sources, size_t count)
{
    /* clang declares a built-in function on demand, but not once the program has a function of that name. Its
     * full header declares them all. */
    if (opencl_may_overload(sources, count))
        JOB_ADD(job, "-cl-no-stdinc", "-Xclang", "-finclude-default-header");
    if (mention(sources, count, "atomic_float") || mention(sources, count, "atomic_double"))
        exchange_floats_as_integers(job);
    if (mention(sources, count, "_4x8packed_"))
        unpack_dot_products(job);
}
