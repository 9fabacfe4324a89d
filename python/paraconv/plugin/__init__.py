"""ParaConv's filters as VTK algorithms in Python, for one data set on one rank.

They take ParaView's properties as keywords, as in `Convolution(Kernel="Box", Width=[5, 5, 5])`.
"""

from ._arrays import Convolution, ConvolutionWithKernelImage, Deconvolution, Derivatives
from ._flows import ScaleSweep, SubfilterStress
from ._sciberquest import vtkSQImageGhosts, vtkSQKernelConvolution

__all__ = [
    "Convolution",
    "ConvolutionWithKernelImage",
    "Deconvolution",
    "Derivatives",
    "ScaleSweep",
    "SubfilterStress",
    "vtkSQImageGhosts",
    "vtkSQKernelConvolution",
]
