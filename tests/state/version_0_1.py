# state file generated using paraview version 5.11.0
import paraview
paraview.compatibility.major = 5
paraview.compatibility.minor = 11

#### import the simple module from the paraview
from paraview.simple import *
#### disable automatic camera reset on 'Show'
paraview.simple._DisableFirstRenderCameraReset()

# ----------------------------------------------------------------
# setup the data processing pipelines
# ----------------------------------------------------------------

# create a new 'Wavelet'
wavelet1 = Wavelet(registrationName='Wavelet1')

# create a new 'Gradient'
gradient1 = Gradient(registrationName='Gradient1', Input=wavelet1)
gradient1.ScalarArray = ['POINTS', 'RTData']

# create a new 'SQ Kernel Convolution'
old = SQKernelConvolution(registrationName='old', Input=gradient1)
old.Arrays = ['RTData']
old.KernelType = 'Constant'
old.Width = '5'

# create a new 'Subfilter Stress'
stress = SubfilterStress(registrationName='stress', Input=gradient1)
stress.Velocity = ['POINTS', 'Gradient']
stress.Density = ['POINTS', 'RTData']
stress.GaussianSize = 'Width'
stress.Width = [4.0, 5.0, 6.0]

# create a new 'Convolution'
derivative = Convolution(registrationName='derivative', Input=gradient1)
derivative.PointDataArrays = ['RTData']
derivative.CellDataArrays = []
derivative.Sigma = [1.5, 0.0, 2.0]
derivative.Units = 'World'
derivative.Truncate = 3.0
derivative.DerivativeOrder = [1, 0, 2]
derivative.ScaleNormalize = 1
derivative.BoundaryX = 'Periodic Shared End'
derivative.BoundaryY = 'Crop'
derivative.BoundaryZ = 'Antisymmetric'
derivative.BoundaryValue = 100.0
derivative.ResultSuffix = ' (d³)'
derivative.ComputeResidual = 1
derivative.OutputType = 'Double'
derivative.Device = 'CPU'
derivative.DeviceMemoryLimit = 64
derivative.GPUsPerHost = 1
derivative.GPURanksPerHost = 2

# create a new 'Convolution'
custom = Convolution(registrationName='custom', Input=gradient1)
custom.PointDataArrays = ['Gradient', 'RTData']
custom.CellDataArrays = []
custom.Kernel = 'Custom'
custom.KernelWeights = """[[1, 2, 1],
 [3, 5, 0]]"""
custom.NormalizeKernel = 1
custom.MissingValues = 'Fill'
custom.UseMissingMarker = 1
custom.MissingMarker = 260.0
custom.WeightArray = ['POINTS', 'RTData']

# create a new 'Wavelet'
psf = Wavelet(registrationName='psf')
psf.WholeExtent = [-1, 1, -1, 2, 0, 0]

# create a new 'Convolution With Kernel Image'
measured = ConvolutionWithKernelImage(registrationName='measured', Input=gradient1,
    KernelImage=psf)
measured.PointDataArrays = ['Gradient', 'RTData']
measured.CellDataArrays = []
measured.KernelArray = ['POINTS', 'RTData']
measured.NormalizeKernel = 1
measured.BoundaryX = 'Mirror'

# ----------------------------------------------------------------
# restore active source
SetActiveSource(old)
# ----------------------------------------------------------------