"""Finding installed fonts for the scripts that matplotlib's own font lacks."""

from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from analysis.reports.characters import code_points, printable

BASE_FAMILY = "DejaVu Sans"


@cache
def _faces() -> list[font_manager.FontEntry]:
    """Upright faces, the plainest first. The last-resort font only draws boxes."""
    faces = [
        face
        for face in font_manager.fontManager.ttflist
        if face.style == "normal"
        and face.weight in (400, "normal")
        and not face.name.startswith(("Last", "."))
    ]
    return sorted(faces, key=lambda face: (face.name != BASE_FAMILY, "Sans" not in face.name, face.name))


@lru_cache(maxsize=64)
def _open(path: str) -> FT2Font:
    return FT2Font(path)


@lru_cache(maxsize=16384)
def family_of(character: str) -> str | None:
    """None where no installed font has the character."""
    if character.isascii():
        return BASE_FAMILY
    for face in _faces():
        try:
            if _open(face.fname).get_char_index(ord(character)):
                return face.name
        except (OSError, RuntimeError):
            # matplotlib's list of fonts outlives those that were removed.
            continue
    return None


def families_for(text: str) -> list[str]:
    return [BASE_FAMILY, *sorted(set(filter(None, map(family_of, set(text)))) - {BASE_FAMILY})]


def drawable(text: str) -> str:
    """A character that no font has becomes its code point, which says more than an empty box."""
    return "".join(
        character if family_of(character) else code_points(character) for character in printable(text)
    )
