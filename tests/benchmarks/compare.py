"""Time lightpass beside Mesa's llvmpipe, from the call to pixels in a NumPy array.

llvmpipe gets its best of multi-pass and one shader, with and without a depth pre-pass and a branch
past distant lights, at each vector width that works. Its lights are culled for each object, it
draws front to back, and its target has 8 bits. The renderers take turns, and the figures are
medians. The exit status is 1 if two pictures differ.
"""

import argparse
import json
import os
import statistics
import sys
import zlib
from concurrent.futures.process import BrokenProcessPool
from fnmatch import fnmatch
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

import lightpass as lp
from benchmarks import contenders, timing
from benchmarks.pyrender_peer import Pyrender
from benchmarks.rows import ROWS
from benchmarks.worker import Worker

AVX2_TARGETS = {"thumbnail": 6, "teaching": 4, "field": 6, "lamps": 8, "dense": 10, "textured": 3.5}
OTHER_AVX2_TARGET = 3
# An 8-bit target rounds after every pass, and shadow edges depend on where a map's texels fall.
SAME_LEVELS, SAME_SHARE = 4, 0.98


def parse_arguments():
    groups = ", ".join(dict.fromkeys(row.group for row in ROWS.values()))
    cores = lp.info()["threads"]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("rows", nargs="*", default=["core"], help=f"names, globs, 'all' or groups ({groups})")
    add("--list", action="store_true", help="name the chosen rows and stop")
    add("--quick", action="store_true", help="fewer rounds, and sweeps of 100 frames")
    add("--alone", action="store_true", help="only lightpass, in this process: for a profiler")
    add("--seconds", type=float, default=1, help="how long --alone runs each row (default: 1)")
    add("--threads", type=counts, default=[cores], metavar="N,N", help="a table for each, as 1,16")
    add("--mesa", type=Path, metavar="PREFIX", help="use the Mesa there, such as a conda env")
    add("--gpu", action="store_true", help="add the first GPU that EGL lists")
    add(
        "--pyrender",
        action="store_true",
        help="add pyrender on llvmpipe, for core rows and variations",
    )
    add("--no-llvmpipe", action="store_true", help="leave llvmpipe out")
    add("--json", type=Path, metavar="FILE", help="write every figure there")
    add("--pictures", type=Path, metavar="FOLDER", help="save what each renderer drew")
    arguments = parser.parse_args()
    for pattern in arguments.rows:
        if not any(matches(row, pattern) for row in ROWS.values()):
            parser.error(f"no row matches {pattern!r}; see: --list all")
    return arguments


def counts(text):
    return [int(count) for count in text.split(",")]


def matches(row, pattern):
    return pattern in ("all", row.group) or fnmatch(row.name, pattern)


def start_workers(arguments, threads):
    mesa = {
        "LP_NUM_THREADS": str(threads),
        "LP_NATIVE_VECTOR_WIDTH": "256",
        "MESA_SHADER_CACHE_DISABLE": "true",  # or one vector width is handed the other's code
    }
    if arguments.mesa:
        mesa["LD_LIBRARY_PATH"] = str(arguments.mesa / "lib")
        vendor = arguments.mesa / "share/glvnd/egl_vendor.d/50_mesa.json"
        mesa["__EGL_VENDOR_LIBRARY_FILENAMES"] = str(vendor.resolve(strict=True))

    workers = {"lightpass": Worker({}, contenders.Lightpass, threads)}
    if "avx2" in lp.info()["available_isas"]:
        workers["avx2"] = Worker({"LIGHTPASS_ISA": "avx2"}, contenders.Lightpass, threads)
    if not arguments.no_llvmpipe:
        workers |= llvmpipe_workers(mesa)
    if arguments.gpu:
        workers["gpu"] = Worker({}, contenders.OpenGL, True)
    if arguments.pyrender:
        workers["pyrender"] = Worker(
            mesa | {"PYOPENGL_PLATFORM": "egl", "EGL_PLATFORM": "surfaceless"}, Pyrender
        )
    return workers


def llvmpipe_workers(mesa):
    workers = {"llvmpipe-256": Worker(mesa, contenders.OpenGL, False)}
    wide = Worker(mesa | {"LP_NATIVE_VECTOR_WIDTH": "512"}, contenders.OpenGL, False)
    try:
        wide.prepare("thumbnail", quick=True)
    except BrokenProcessPool:  # as Mesa 22.3 and 26.2 do, compiling any fragment shader
        print("llvmpipe-512: left out, because this Mesa crashes at that vector width")
        return workers
    return workers | {"llvmpipe-512": wide}


def measure(row, workers, arguments):
    """Return, for each renderer, its time, its set-up and how close its picture is to ours."""
    if row.group not in ("core", "variations"):
        workers = {name: worker for name, worker in workers.items() if name != "pyrender"}
    pictures, results = {}, {}
    for name, worker in workers.items():
        pictures[name], results[name] = worker.prepare(row.name, arguments.quick)
        if arguments.pictures:
            save(pictures[name], arguments.pictures / f"{row.name.replace('/', '-')}.{name}.png")
        if "same_pixels" not in results[name]:
            levels = np.abs(pictures[name].astype(np.int16) - pictures["lightpass"]).max(axis=-1)
            results[name]["same_pixels"] = float(np.mean(levels <= SAME_LEVELS))

    rounds, seconds = (3, 0.08) if arguments.quick else (7, 0.25)
    if row.group == "sweeps":
        rounds = 3
    medians = [[worker.median(seconds) for worker in workers.values()] for _ in range(rounds)]
    for result, times in zip(results.values(), zip(*medians, strict=True), strict=True):
        result["ms"] = 1000 * statistics.median(times)
    return results


def save(picture, path):
    from PIL import Image

    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture.reshape(-1, *picture.shape[-2:])).save(path)


def summarise(row, results):
    summary = {"row": row.name, "target": row.target, "renderers": results}
    summary["same_pixels"] = min(result["same_pixels"] for result in results.values())
    if peers := [name for name in results if name.startswith("llvmpipe")]:
        summary["best_peer"] = min(peers, key=lambda name: results[name]["ms"])
        summary["ratio"] = results[summary["best_peer"]]["ms"] / results["lightpass"]["ms"]
        if "avx2" in results:
            summary["avx2_ratio"] = results["llvmpipe-256"]["ms"] / results["avx2"]["ms"]
    return summary


def table_line(summary, names):
    def against(ratio, target):
        return f"{ratio:5.1f}x {'>=' if ratio >= target else '< '}{target:>2}"

    results = summary["renderers"]
    cells = [f"{results[name]['ms']:12.3f}" if name in results else " " * 12 for name in names]
    if "ratio" in summary:
        cells.append(against(summary["ratio"], summary["target"]))
        if "avx2_ratio" in summary:
            target = AVX2_TARGETS.get(summary["row"], OTHER_AVX2_TARGET)
            cells.append("avx2" + against(summary["avx2_ratio"], target))
    verdict = "same" if summary["same_pixels"] >= SAME_SHARE else "PICTURES DIFFER"
    cells.append(f"{summary['same_pixels']:7.2%} {verdict}")
    if "best_peer" in summary:
        cells.append(f"({results[summary['best_peer']]['strategy']})")
    return f"{summary['row']:<19}" + "  ".join(cells)


def table(rows, arguments, threads):
    """Print a line for each row, with every renderer on that many cores. Return the figures."""
    with timing.on_cores(threads):
        workers = start_workers(arguments, threads)
    renderers = {name: worker.description for name, worker in workers.items()}
    print(*(f"{name}: {text}" for name, text in renderers.items()), sep="\n")
    print(f"\n{f'ms, {threads} threads':<19}" + "  ".join(f"{name:>12}" for name in workers))
    summaries = []
    for row in rows:
        summaries.append(summarise(row, measure(row, workers, arguments)))
        print(table_line(summaries[-1], workers), flush=True)
    print()
    for worker in workers.values():
        worker.close()
    return {"threads": threads, "renderers": renderers, "rows": summaries}


def print_scaling(few, many):
    print(f"speed-up from {few['threads']} to {many['threads']} threads")
    for before, after in zip(few["rows"], many["rows"], strict=True):
        gains = (
            f"{name} {result['ms'] / after['renderers'][name]['ms']:.1f}x"
            for name, result in before["renderers"].items()
        )
        print(f"{before['row']:<19}" + ", ".join(gains))


def time_alone(rows, arguments, threads):
    """Print each row's times, and a checksum that shows whether a change altered the picture."""
    lightpass = contenders.Lightpass(threads)
    print(f"{lightpass.description}, {threads} threads")
    for row in rows:
        draw, _ = lightpass.prepare(row.job(arguments.quick))
        checksum = zlib.crc32(draw())
        times = 1000 * np.array(timing.samples(draw, arguments.seconds))
        figures = f"{np.median(times):10.3f} ms, least {times.min():10.3f}"
        print(f"{row.name:<19}{figures}  {checksum:08x}", flush=True)


def main():
    arguments = parse_arguments()
    rows = [row for row in ROWS.values() if any(matches(row, name) for name in arguments.rows)]
    if arguments.list:
        print(*(f"{row.name:<19} {row.group}" for row in rows), sep="\n")
        return 0
    if "LIGHTPASS_ASSETS" not in os.environ and any(row.needs_assets for row in rows):
        print("Leaving out the real meshes: set LIGHTPASS_ASSETS to the folder of sample assets.")
        rows = [row for row in rows if not row.needs_assets]
    if arguments.alone:
        for threads in arguments.threads:
            time_alone(rows, arguments, threads)
        return 0

    tables = [table(rows, arguments, threads) for threads in arguments.threads]
    if len(tables) > 1:
        print_scaling(tables[0], tables[-1])
    if arguments.json:
        arguments.json.write_text(json.dumps(tables, indent=2) + "\n")
    return int(any(row["same_pixels"] < SAME_SHARE for it in tables for row in it["rows"]))


if __name__ == "__main__":
    sys.exit(main())
