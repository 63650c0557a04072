"""Relatedness studies, made through the real services."""

from pathlib import Path

import annotation
from annotation.services.drawing import draw_round
from annotation.services.imports import import_files

DEMO_GLOSSES = Path(annotation.__file__).parent / "demo" / "glosses.tsv"


def make_study(path, name="senses"):
    return import_files(study_name=name, paths=[path], task="relatedness", actor="test").study


def make_round(path=DEMO_GLOSSES, seed=1):
    return draw_round(study=make_study(path), name="main", actor="test", seed=seed)


def write(folder, text, name="file.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name
