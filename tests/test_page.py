import base64

import numpy as np
from matplotlib.figure import Figure

from abupt.page import Page


def test_text_stays_text_and_numbers_are_short(tmp_path):
    page = Page(tmp_path, "<b>title")
    page.heading("<b>heading")
    page.text("<b>text")
    page.table([{"<b>name": "<b>cell", "drag": np.float32(0.123456)}, {"lift": 101325.3, "cases": 12345}], "<b>")
    html = page.write().read_text()
    assert "<b>" not in html
    assert "<td>&lt;b&gt;cell</td><td>0.1235</td><td>–</td><td>–</td>" in html
    assert "<td>101,325</td><td>12345</td>" in html


def test_a_figure_is_embedded_and_saved(tmp_path):
    page = Page(tmp_path, "title")
    page.figure("drag", Figure(figsize=(1, 1)), "caption")
    png = (tmp_path / "figures/drag.png").read_bytes()
    assert png.startswith(b"\x89PNG")
    assert base64.b64encode(png).decode() in page.write().read_text()
