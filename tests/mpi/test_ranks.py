"""The distributed suite, in one script because starting the ranks takes longer than most tests."""

import distributed
from composites import Composites
from deliveries import Readers, Sources
from derivatives import Derivatives
from devices import Devices, Failures
from downstream import CroppedExtents, GhostLayers, Parts
from halos import Halos
from on_meshes import OnMeshes
from real_data import RealData
from restoring import Restoring
from scales import Scales
from science import SciberQuest, Science
from settings import Settings
from spreading import Spreading

__all__ = [
    "Composites",
    "CroppedExtents",
    "Derivatives",
    "Devices",
    "Failures",
    "GhostLayers",
    "Halos",
    "OnMeshes",
    "Parts",
    "Readers",
    "RealData",
    "Restoring",
    "Scales",
    "SciberQuest",
    "Science",
    "Settings",
    "Sources",
    "Spreading",
]

distributed.main()
