/* The table of frame/kernels.h. It is here because this is the highest layer that it names. */
#include "cuda/driver.h"
#include "frame/batch.h"
#include "frame/develop.h"
#include "frame/mesh_import.h"
#include "frame/shadow_report.h"
#include "frame/tier_report.h"
#include "lights/prefilter.h"

extern const Kernels KERNELS PER_ISA(kernels);

const Kernels KERNELS = {
    .render = render_batch,
    .render_on_gpu = render_on_gpu,
    .report_tiers = report_tiers,
    .report_shadows = report_shadows,
    .encode_values = encode_values,
    .import_mesh = import_mesh,
    .prefilter_environment = prefilter_environment,
    .choose_lights = choose_lights,
};
