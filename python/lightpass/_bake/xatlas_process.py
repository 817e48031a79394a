"""Unwraps meshes with xatlas: `python xatlas_process.py MESHES CHARTS`, both .npz files.

xatlas holds the GIL for seconds at a time, so it gets a process that Ctrl-C can end.
"""

import importlib
import signal
import sys

import numpy as np

# With the texel that xatlas adds for bilinear filtering, no two charts light the same texel.
PADDING = 2


def main(meshes_path: str, charts_path: str) -> None:
    xatlas = importlib.import_module("xatlas")

    options = xatlas.PackOptions()
    options.texels_per_unit, options.padding, options.bilinear = 1, PADDING, True
    charts = {}
    with np.load(meshes_path) as meshes:
        for k in range(len(meshes) // 2):
            atlas = xatlas.Atlas()
            atlas.add_mesh(meshes[f"vertices{k}"], meshes[f"faces{k}"])
            atlas.generate(pack_options=options)
            _, charts[f"faces{k}"], charts[f"uvs{k}"] = atlas[0]
            charts[f"size{k}"] = (atlas.width, atlas.height)
    np.savez(charts_path, **charts)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    main(*sys.argv[1:])
