/* Turns a program's results into a colour, and adds it to the fragments'. */
#include "materials/interpreter.h"
#include "platform/lane_functions.h"

typedef struct {
    Operand color[3], weight;
} Lobe;

INLINE Lobe look_up_lobe(const Interpreter *vm, int first) {
    return (Lobe){{interpreter_result(vm, first), interpreter_result(vm, first + 1),
                   interpreter_result(vm, first + 2)},
                  interpreter_result(vm, first + LOBE_WEIGHT)};
}

INLINE bool color_varies(const Interpreter *vm, int first) {
    const Lobe lobe = look_up_lobe(vm, first);
    return may_vary(lobe.color[0]) || may_vary(lobe.color[1]) || may_vary(lobe.color[2]);
}

/* NaN adds nothing: its bits differ between instruction sets, and it would hide other lights. */
INLINE vfloat updated(vfloat old, vfloat sum, vmask counts) {
    return choose(counts & is_number(sum), sum, old);
}

INLINE void take_colors(Lobe *common, Lobe *lobes, int count, float share, vfloat3 *colors) {
    const vfloat3 tint = scale3(take3(common->color), splat(share));
    UNROLLED for (int k = 0; k < count; k++) colors[k] = mul3(take3(lobes[k].color), tint);
}

INLINE void add_lobes(const Interpreter *vm, const Fragments *f, int count, bool colors_vary,
                      float share, Operand reach, vfloat3 *restrict sums) {
    Lobe common = look_up_lobe(vm, RESULT_COMMON), lobes[MAX_LOBES];
    UNROLLED for (int k = 0; k < count; k++) lobes[k] =
        look_up_lobe(vm, RESULT_LOBES + k * LOBE_SIZE);
    vfloat3 colors[MAX_LOBES] = {0};
    if (!colors_vary)
        take_colors(&common, lobes, count, share, colors);
    EACH_VECTOR (v, f) {
        if (colors_vary)
            take_colors(&common, lobes, count, share, colors);
        vfloat3 term = scale3(colors[0], take(&lobes[0].weight));
        if (count == 2)
            term = mad3(colors[1], take(&lobes[1].weight), term);
        const vfloat3 old = sums[v], sum = mad3(term, take(&common.weight), old);
        const vmask counts = less(splat(0), take(&reach));
        sums[v] = (vfloat3){updated(old.x, sum.x, counts), updated(old.y, sum.y, counts),
                            updated(old.z, sum.z, counts)};
    }
}

void interpreter_add_color(const Interpreter *vm, const Fragments *f, float share, Operand reach,
                           vfloat3 *sums) {
    const bool has_one = vm->program->lobe_count == 1;
    const bool colors_vary = color_varies(vm, RESULT_COMMON) || color_varies(vm, RESULT_LOBES) ||
                             (!has_one && color_varies(vm, RESULT_LOBES + LOBE_SIZE));
    if (has_one && colors_vary)
        add_lobes(vm, f, 1, true, share, reach, sums);
    else if (has_one)
        add_lobes(vm, f, 1, false, share, reach, sums);
    else if (colors_vary)
        add_lobes(vm, f, 2, true, share, reach, sums);
    else
        add_lobes(vm, f, 2, false, share, reach, sums);
}
