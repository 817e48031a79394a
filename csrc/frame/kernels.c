#include "frame/batch.h"
#include "frame/mesh_import.h"
#include "frame/tier_report.h"

extern const Kernels KERNELS PER_ISA(kernels);

const Kernels KERNELS = {
    .render = render_batch,
    .report_tiers = report_tiers,
    .import_mesh = import_mesh,
};
