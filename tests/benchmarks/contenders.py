"""The renderers under comparison. Each lives in a process of its own, because a kernel set or a
driver is chosen once, from the environment.

`prepare(job)` returns a call that does the job and gives its pixels, and a report on the set-up.
"""

import itertools
import statistics

import numpy as np

import lightpass as lp
from benchmarks import timing
from benchmarks.rows import Deforming, Loop, Still, Strokes


class Lightpass:
    def __init__(self, threads):
        self._threads = threads
        self.description = f"lightpass {lp.__version__}, {lp.info()['isa']}"

    def prepare(self, job):
        for _ in range(timing.WARM_UP_FRAMES):
            job.scene.render(threads=self._threads)
        if isinstance(job, Strokes):
            job = Still(job.scene)
        calls = {Still: self._still, Deforming: self._deforming, Loop: self._loop}
        return calls[type(job)](job), {}

    def _still(self, job):
        scene = job.own_scene or job.scene
        for _ in range(timing.WARM_UP_FRAMES if job.own_scene else 0):
            scene.render(threads=self._threads)
        return lambda: scene.render(threads=self._threads)

    def _deforming(self, job):
        scene, poses = job.scene, itertools.cycle(job.poses)
        names = ("camera", "ambient", "background", "width", "height", "pixel_light_count")
        options = {name: getattr(scene, name) for name in names}
        options |= {"material": scene.objects[0].material, "threads": self._threads}

        def draw():
            pose = next(poses)
            return lp.render(pose.vertices, pose.normals, scene.lights, faces=pose.faces, **options)

        return draw

    def _loop(self, job):
        def build(frame):
            return job.scene.replace(**{job.field: job.values[frame]})

        options = {"threads": self._threads, "progress": False}
        return lambda: np.asarray(lp.sweep(build, frame=range(len(job.values)), **options))


class OpenGL:
    """Finds its quickest way to draw a job. Sorting, culling and packing uniforms are not timed,
    and it reads RGBA back into an array that it already has.
    """

    def __init__(self, use_gpu):
        from reference import gl_resources

        create = gl_resources.create_context if use_gpu else gl_resources.create_llvmpipe_context
        self.context = create()
        if use_gpu and self.context.info["GL_RENDERER"].startswith("llvmpipe"):
            raise RuntimeError("EGL lists no GPU, only llvmpipe")
        self.description = "{GL_RENDERER}, {GL_VERSION}".format_map(self.context.info)

    def prepare(self, job):
        from reference import gl_strokes
        from reference.opengl import Renderer

        self.context.gc()
        if isinstance(job, Strokes):
            return gl_strokes.drawer(self.context, job.scene), {"strategy": "vertex colours"}
        renderer = Renderer(self.context, job.scene, exact=False)
        times = self._try_strategies(renderer, job.scene, getattr(job, "as_written", False))
        best = min(times, key=times.get)
        calls = {Still: self._still, Deforming: self._deforming, Loop: self._loop}
        tried = {str(strategy): 1000 * seconds for strategy, seconds in times.items()}
        return calls[type(job)](job, renderer, best), {"strategy": str(best), "tried_ms": tried}

    def _try_strategies(self, renderer, scene, as_written):
        """Time every strategy briefly, then those near the best again, taking turns."""
        from reference.opengl import Strategy

        draws, times = {}, {}
        for choices in itertools.product((True, False), repeat=3):
            strategy = Strategy(False, *choices)
            if as_written and (strategy.one_shader or strategy.early_out):
                continue
            draws[strategy] = self._still(Still(scene), renderer, strategy)
            draws[strategy]()
            times[strategy] = timing.samples(draws[strategy], 0.01)
        for _ in range(2):
            best = min(map(min, times.values()))
            for strategy, taken in times.items():
                if min(taken) < 1.2 * best:
                    taken += timing.samples(draws[strategy], 0.02)
        return {strategy: statistics.median(taken) for strategy, taken in times.items()}

    def _still(self, job, renderer, strategy):
        calls, image = renderer.record(job.scene, strategy), renderer.new_image()
        return lambda: renderer.play(calls, image)

    def _deforming(self, job, renderer, strategy):
        still, buffers = self._still(job, renderer, strategy), renderer.meshes[0].buffers
        poses = itertools.cycle(job.poses)

        def draw():
            pose = next(poses)
            buffers["in_position"].write(pose.vertices)
            buffers["in_normal"].write(pose.normals)
            return still()

        return draw

    def _loop(self, job, renderer, strategy):
        scenes = (job.scene.replace(**{job.field: value}) for value in job.values)
        frames = [renderer.record(scene, strategy) for scene in scenes]
        images = renderer.new_image(len(frames))

        def draw():
            for calls, image in zip(frames, images, strict=True):
                renderer.play(calls, image)
            return images[:, ::-1] if renderer.is_upright else images

        return draw
