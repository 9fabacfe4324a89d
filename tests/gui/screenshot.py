"""Makes docs/images/gui.png: the GUI after one Apply. It needs xdotool and ImageMagick.

PARACONV_PLUGIN=.../ParaConv.so xvfb-run -s "-noreset -screen 0 1280x960x24" \
    python3 tests/gui/screenshot.py
"""

from pathlib import Path

from session import DOCK, Session

ROOT = Path(__file__).resolve().parents[2]
RESIZE = "xdotool search --onlyvisible --name ParaView windowsize %@ 1280 960"
CAPTURE = "import -window root +dither -colors 255 -strip"
PICTURE = f"PNG8:{ROOT}/docs/images/gui.png"

gui = Session()
gui.python(f"import subprocess; subprocess.run({RESIZE.split()}, check=True)")
gui.apply()
gui.python("start(simple.GetActiveSource(), 'Surface', ('POINTS', 'velocity'), Ambient=0.3)")
gui.python("camera = simple.GetActiveCamera(); camera.Azimuth(30); camera.Elevation(25)")
gui.python("simple.ResetCamera(); simple.Render()")
gui.add("Convolution")
gui.enter("Sigma", 1.5, 1.5, 1.5)
gui.apply()
gui.python("expect('Surface', 'velocity_filtered')")
gui.event(DOCK, "pause", 1000)
gui.python(f"subprocess.run({[*CAPTURE.split(), PICTURE]}, check=True)")
gui.play(f"--data={ROOT / 'data/turbulence.vti'}")
