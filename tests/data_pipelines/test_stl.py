import codecs

import numpy as np
import pytest
import pyvista as pv

from data_pipelines.errors import InputError
from data_pipelines.meshes import read_mesh

SPHERE = pv.Sphere(radius=100)


def saved(tmp_path, binary, change):
    file = tmp_path / "body.stl"
    SPHERE.save(file, binary=binary)
    file.write_bytes(change(file.read_bytes()))
    return file


@pytest.mark.parametrize(
    ("binary", "change"),
    [
        pytest.param(True, lambda content: content, id="binary"),
        pytest.param(True, lambda content: b"solid part".ljust(80) + content[80:], id="with a text's first word"),
        pytest.param(True, lambda content: content[:80] + bytes(4) + content[84:], id="without a count"),
        pytest.param(False, lambda content: content, id="text"),
        pytest.param(False, bytes.upper, id="capitals"),
        pytest.param(False, lambda content: codecs.BOM_UTF8 + content.replace(b"\n", b"\r\n"), id="from Notepad"),
        pytest.param(False, lambda content: b"\n" + content + b"\n" * 9999, id="empty lines"),
    ],
)
def test_every_way_of_saving_gives_the_same_facets(tmp_path, binary, change):
    mesh = read_mesh(saved(tmp_path, binary, change))
    assert np.allclose(mesh.points[mesh.regular_faces], SPHERE.points[SPHERE.regular_faces])


@pytest.mark.parametrize(
    ("binary", "change"),
    [
        pytest.param(True, lambda content: content[:-50], id="between facets"),
        pytest.param(True, lambda content: content[:999], id="within one"),
        pytest.param(False, lambda content: content[: content.rindex(b"facet normal")], id="text"),
    ],
)
def test_a_file_that_is_cut_short_is_refused(tmp_path, binary, change):
    with pytest.raises(InputError, match=r"body\.stl.*cut short"):
        read_mesh(saved(tmp_path, binary, change))


def test_decimal_commas_are_refused_and_not_rounded_off(tmp_path):
    with pytest.raises(InputError, match=r"body\.stl.*decimal commas"):
        read_mesh(saved(tmp_path, False, lambda content: content.replace(b".", b",")))
