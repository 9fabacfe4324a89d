"""What the demo and the examples wrote shows what they say it does."""

import os
from pathlib import Path

import grids
import numpy as np
import reference
import support
from paraview import simple
from scipy import ndimage

FOLDER = Path(os.environ["PARACONV_PICTURES"])


def panels(name, count):
    """The picture's panels as RGB, without their captions and frames."""
    picture = support.output(simple.PNGSeriesReader(FileNames=[str(FOLDER / name)]))
    pixels = grids.field(picture, "PNGImage")[:, :-30, 0, :3].astype(float)
    return [panel[5:-5] for panel in np.array_split(pixels, count)]


def roughness(panel):
    return (np.abs(np.diff(panel, 2, axis=0)).max(axis=2) > 4).mean()


class Pictures(support.TestCase):
    def check_smoother(self, before, after):
        self.assertGreater((after.min(axis=2) < 250).mean(), 0.1, "the panel is empty")
        self.assertLess(roughness(after), roughness(before) / 2)

    def test_the_demo_saves_the_filtered_field(self):
        reader = simple.XMLImageDataReader(FileName=str(FOLDER / "turbulence_filtered.vti"))
        saved = support.output(reader)
        velocity, result = (grids.field(saved, name) for name in ("velocity", "velocity_filtered"))
        settings = {"Sigma": [2.5] * 3} | reference.boundaries("Periodic")
        self.assertGreater(velocity.std(), 0.5)
        reference.Filter(velocity.shape, settings).assert_gives(result, velocity)

    def test_the_panel_after_the_filter_is_smoother(self):
        self.check_smoother(*panels("before_after.png", 2))
        self.check_smoother(*panels("scale_separation.png", 4)[:2])
        self.check_smoother(*panels("denoise_contour.png", 2))
        self.check_smoother(*panels("vessels.png", 2))
        self.check_smoother(*panels("ocean_eddies.png", 3)[:2])
        self.check_smoother(*panels("unstructured_flow.png", 3)[:2])

    def test_the_restored_beads_stand_apart(self):
        counts = [ndimage.label(p.min(axis=2) < 240)[1] for p in panels("restored_volume.png", 2)]
        self.assertGreater(counts[0], 0, "the panel is empty")
        self.assertGreater(counts[1], 4 * counts[0])

    def test_propagate_widens_the_land_ignore_keeps_it_and_fill_narrows_it(self):
        measured, propagate, ignore, fill = (
            ((np.ptp(panel, axis=2) < 8) & (panel[..., 0] < 240)).mean()
            for panel in panels("masked_field.png", 4)
        )
        self.assertGreater(propagate, 1.5 * measured)
        self.assertAlmostEqual(ignore / measured, 1, delta=0.05)
        self.assertLess(fill, 0.8 * measured)


support.main()
