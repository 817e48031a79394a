"""Unity's scenes, prefabs and materials, read with the project around them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..model import FAULTS, Model, Request
from .models import Models
from .prefabs import Prefabs
from .preview import preview
from .project import Project
from .scenes import SceneReader


def read(path: Path, request: Request) -> Model:
    path.stat()  # so that a missing file raises the usual error
    model = Model()
    with _refusing_damage():
        project = Project(path, request, model)
        models = Models(project)
        is_asset = path.suffix.lower() in (".mat", ".shader")
        contents = preview(path, project) if is_asset else Prefabs(project, models).read(path)
        reader = SceneReader(project, models, contents)
        reader.fill(model)
    model.finish = _refusing_damage()(reader.finish)
    return model


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except ValueError:
        raise
    except FAULTS as error:
        raise ValueError(f"the file is damaged ({type(error).__name__}: {error})") from error
