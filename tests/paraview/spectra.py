"""The sharp cutoff, differences of any order and a sweep's columns, in NumPy."""

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy

COLUMNS = [
    "width",
    "wavenumber",
    "resolved_energy",
    "subfilter_energy",
    "energy_flux",
    "backscatter_fraction",
    "spectrum",
]


def cutoff(field, widths, rules=("Periodic",) * 3):
    """Widths are in samples. The field may have any number of further axes."""
    whole, squares = field.astype(float), 0
    axes = [a for a in range(3) if widths[a] and field.shape[a] > 1]
    for a in axes:
        line = np.arange(field.shape[a])
        extended = {
            "Periodic": line,
            "Periodic Shared End": line[:-1],
            "Reflect": np.r_[line, line[::-1]],
            "Mirror": np.r_[line, line[-2:0:-1]],
        }[rules[a]]
        whole = whole.take(extended, a)
        shape = [-1 if b == a else 1 for b in range(field.ndim)]
        squares = squares + (2 * np.fft.fftfreq(len(extended)) * widths[a]).reshape(shape) ** 2
    if axes:
        spectrum = np.fft.fftn(whole, axes=axes) * (squares <= 1 + 1e-9)
        whole = np.fft.ifftn(spectrum, axes=axes).real
    for a in axes:
        whole = whole.take(np.arange(field.shape[a]), a, mode="wrap")
    return whole


def slopes(field, x, axis, order, period=None):
    """Of the polynomial through the nearest order + 1 samples, which lie at x."""
    count = len(x)
    matrix = np.zeros((count, count))
    for i in range(count if count > 1 else 0):
        size = order + 1 if period else min(order + 1, count)
        first = i - order // 2 if period else np.clip(i - order // 2, 0, count - size)
        near = np.arange(first, first + size)
        offsets = x[near % count] + near // count * (period or 0) - x[i]
        np.add.at(matrix[i], near % count, np.linalg.inv(np.vander(offsets, increasing=True))[1])
    return np.moveaxis(np.tensordot(matrix, field, (1, axis)), 0, axis)


def strain(velocity, spacing=(1, 1, 1), order=2, periodic=(True,) * 3):
    """[x, y, z, i, j]. A spacing may be a list of coordinates."""
    parts = []
    for a, (n, step) in enumerate(zip(velocity.shape, spacing, strict=False)):
        x = step * np.arange(n) if np.ndim(step) == 0 else np.asarray(step)
        gap = (x[1] - x[0] + x[-1] - x[-2]) / 2 if n > 1 else 1
        parts.append(slopes(velocity, x, a, order, x[-1] - x[0] + gap if periodic[a] else None))
    gradient = np.stack(parts, -1)
    return (gradient + gradient.swapaxes(3, 4)) / 2


def covariance(smooth, u, b, density=None):
    """K(rho), the Favre mean of u, and its covariance with b as [x, y, z, i, j]."""
    rho = np.ones(u.shape[:3]) if density is None else density.astype(float)
    rho, u, b = rho[..., None], u.astype(float), b.astype(float).reshape(*u.shape[:3], -1)
    mass = smooth(rho)
    mean, other = smooth(rho * u) / mass, smooth(rho * b) / mass
    products = (rho * u)[..., None] * b[..., None, :]
    raw = smooth(products.reshape(*u.shape[:3], -1)).reshape(products.shape)
    return mass[..., 0], mean, raw - (mass * mean)[..., None] * other[..., None, :]


def terms(smooth, u, density=None, **differences):
    """The resolved energy, the subfilter energy and the flux at each sample."""
    mass, mean, stress = covariance(smooth, u, u, density)
    flux = -(stress * strain(mean, **differences)).sum((3, 4))
    return mass * (mean**2).sum(3) / 2, np.trace(stress, axis1=3, axis2=4) / 2, flux


def table(data):
    """A table's columns by name."""
    columns = map(data.GetColumn, range(data.GetNumberOfColumns()))
    return {column.GetName(): vtk_to_numpy(column).copy() for column in columns}


def tables(data):
    return [table(data)]


def assert_row(found, row, fields, sizes=1, bound=1e-5):
    """A row has the means, by size, of the three terms. NaN does not count."""
    for name, field in zip(COLUMNS[2:5], fields, strict=True):
        weights = sizes * ~np.isnan(field)
        field = np.nan_to_num(field.astype(float))
        slack = bound * np.average(np.abs(field), weights=weights)
        wanted = np.average(field, weights=weights)
        np.testing.assert_allclose(found[name][row], wanted, 0, slack, err_msg=name)
    least, most = (np.average(field < side * 10 * slack, weights=weights) for side in (-1, 1))
    assert least - 1e-7 <= found["backscatter_fraction"][row] <= most + 1e-7
