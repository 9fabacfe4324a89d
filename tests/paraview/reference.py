"""What the filters must give: pad once with NumPy, then sum in extended precision."""

import numpy as np
import reference_kernels
from numpy.lib.stride_tricks import sliding_window_view
from reference_kernels import REAL, StretchedAxis, UniformAxis, images

DEFAULTS = {
    "Kernel": "Gaussian",
    "Sigma": [1, 1, 1],
    "Width": [3, 3, 3],
    "GaussianSize": "Sigma",
    "Truncate": 4,
    "DerivativeOrder": [0, 0, 0],
    "ScaleNormalize": 0,
    "Units": "Samples",
    "NormalizeKernel": 0,
    "BoundaryX": "Reflect",
    "BoundaryY": "Reflect",
    "BoundaryZ": "Reflect",
    "BoundaryValue": 0,
    "MissingValues": "Propagate",
    "UseValidRange": 0,
    "ValidRange": [0, 1],
    "UseMissingMarker": 0,
    "MissingMarker": 1e20,
}
BOUNDARIES = [
    "Reflect",
    "Mirror",
    "Nearest",
    "Periodic",
    "Periodic Shared End",
    "Constant",
    "Crop",
    "Renormalize",
    "Antisymmetric",
    "Extrapolate",
]
STRESS_PAIRS = [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2)]


def boundaries(name):
    """The properties that set one boundary on all axes."""
    return {"BoundaryX": name, "BoundaryY": name, "BoundaryZ": name}


def automatic_type(dtype):
    """The type of a result under OutputType=Automatic."""
    dtype = np.dtype(dtype)
    return np.dtype("f4" if dtype == np.float32 or dtype.itemsize <= 2 else "f8")


def relative_bound(dtype):
    """The error allowed in a result of that type, over the sum of |weights| times max |input|."""
    return 1e-5 if dtype == np.float32 else 1e-13


def assert_close(actual, expected, bound):
    """The two are finite in the same places, and there they differ by at most the bound."""
    np.testing.assert_equal(np.shape(actual), np.shape(expected), "shapes differ")
    finite = np.isfinite(expected)
    np.testing.assert_array_equal(np.isfinite(actual), finite, "finite in different places")
    error = np.abs(np.where(finite, actual, 0).astype(REAL) - np.where(finite, expected, 0))
    if error.max() > bound:
        at = np.unravel_index(error.argmax(), error.shape)
        raise AssertionError(f"{actual[at]} at {at} is not within {bound:.3g} of {expected[at]}")


def _with_components(field):
    return field.reshape(*field.shape[:3], -1)


def _along(axis, values):
    return values.reshape([-1 if a == axis else 1 for a in range(4)])


def _is_odd_image(count, below, above, cells):
    """Whether each place of a padded axis lies an odd number of reflections from the inside."""
    places = np.arange(-below, count + above)
    distance = np.maximum(-places, places - (count - 1)).clip(0)
    return -(-distance // max(1, count - (not cells))) % 2 == 1


def _extrapolated(field, axis, halo, values):
    """Flags and weights are mirrored, but an invalid sample takes along all that is made of it."""
    widths = [halo if a == axis else (0, 0) for a in range(4)]
    if values:
        return np.pad(field, widths, "reflect", reflect_type="odd")
    gone = np.where(field if field.dtype == bool else np.isnan(field), np.nan, 0)
    gone, mirrored = _extrapolated(gone, axis, halo, True), np.pad(field, widths, "reflect")
    return np.isnan(gone) if field.dtype == bool else mirrored + gone


def _sum_axis(field, taps, axis):
    windows = sliding_window_view(np.moveaxis(field, axis, 0), taps.shape[-1], 0)
    taps = np.broadcast_to(taps, (len(windows), taps.shape[-1]))
    return np.moveaxis(np.einsum("iabck,ik->iabc", windows, taps), 0, axis)


class Filter:
    """A filter's properties on a grid of some shape.

    `geometry` holds, for each axis, its spacing or its list of uneven point coordinates.
    `weights` replaces the kernel with dense weights, in the order of the samples.
    """

    def __init__(self, shape, properties, cells=False, geometry=(1, 1, 1), weights=None):
        self.settings = DEFAULTS | properties
        self.shape, self.cells, self.geometry = shape[:3], cells, geometry
        self.boundary = [self.settings[f"Boundary{letter}"] for letter in "XYZ"]
        self.kernel = weights
        if weights is None:
            self.kernel = reference_kernels.make(self.settings, [self._axis(a) for a in range(3)])
        self.dense = isinstance(self.kernel, np.ndarray)
        if self.dense:
            self.taps = self.kernel.shape
        else:
            self.taps = [max(term[a].shape[-1] for term in self.kernel) for a in range(3)]
        self.halo = [((n - 1) // 2, n // 2) for n in self.taps]

    def _axis(self, a):
        if self.shape[a] == 1:
            return None
        if self.settings["Units"] == "Samples":
            return UniformAxis(1)
        if np.ndim(self.geometry[a]) == 0:
            return UniformAxis(self.geometry[a])
        return StretchedAxis(self.geometry[a], self.boundary[a], self.cells)

    def _weights(self):
        """The weights over the kernel's box; on a stretched axis, its row of largest magnitude."""
        if self.dense:
            return self.kernel
        total = 0
        for term in self.kernel:
            rows = (np.atleast_2d(taps) for taps in term)
            x, y, z = (r[np.abs(r).sum(axis=1).argmax()] for r in rows)
            total = total + self._centred(np.einsum("i,j,k", x, y, z))
        return total

    def _centred(self, weights):
        return np.pad(
            weights,
            [(n - m) // 2 * np.ones(2, int) for n, m in zip(self.taps, weights.shape, strict=True)],
        )

    def crop(self, field):
        """The part of a field that stays in the output."""
        kept = (
            slice(below, n - above) if name == "Crop" else slice(None)
            for n, name, (below, above) in zip(self.shape, self.boundary, self.halo, strict=True)
        )
        return field[tuple(kept)]

    def _pad(self, field, values=False, fill=None):
        """Pads. `values` follow Constant and Antisymmetric; `fill` maps boundaries to constants."""
        value = self.settings["BoundaryValue"]
        fill = {"Constant": value} if values else fill or {}
        for a, (n, name, halo) in enumerate(zip(self.shape, self.boundary, self.halo, strict=True)):
            if name == "Extrapolate" and n > 1:
                field = _extrapolated(field, a, halo, values)
                continue
            field = np.take(field, images(n, *halo, name, self.cells), a)
            if name in fill:
                field = np.where(_along(a, np.pad(np.ones(n, bool), halo)), field, fill[name])
            if name == "Antisymmetric" and values:
                odd = _along(a, _is_odd_image(n, *halo, self.cells))
                field = np.where(odd, 2 * REAL(value) - field, field)
        return field

    def _sum(self, padded, of=np.asarray):
        if self.dense:
            windows = sliding_window_view(padded, self.taps, (0, 1, 2))
            return np.einsum("xyzcijk,ijk->xyzc", windows, of(self.kernel))
        total = 0
        for term in self.kernel:
            field = padded
            for a, taps in enumerate(term):
                spare = (self.taps[a] - taps.shape[-1]) // 2
                field = _sum_axis(
                    field, np.pad(of(taps), [(0, 0)] * (taps.ndim - 1) + [(spare,) * 2]), a
                )
            total = total + field
        return total

    def _values(self, field):
        """The field in extended precision, with NaN for the marker."""
        field = _with_components(field)
        if not self.settings["UseMissingMarker"]:
            return field.astype(REAL)
        marker = field.dtype.type(self.settings["MissingMarker"])
        return np.where(field == marker, np.nan, field.astype(REAL))

    def _masked(self, values, weight, blank):
        """The padded values and weights: both are 0 where a sample is left out."""
        skips = self.settings["MissingValues"] != "Propagate"
        weight = np.ones(self.shape) if weight is None else weight
        blank = np.zeros(self.shape, bool) if blank is None else blank
        f, w = self._pad(values, values=True), self._pad(weight[..., None].astype(REAL))
        hidden = self._pad(blank[..., None], fill={"Constant": False})
        outside = self._pad(np.zeros((*self.shape, 1), bool), fill={"Renormalize": True})
        left_out = hidden | outside | (skips & np.isnan(f + w))
        return np.where(left_out, 0, f), np.where(left_out, 0, w), left_out

    def _finish(self, result, values, weight, blank, blanked_result):
        if self.settings["MissingValues"] == "Ignore":
            holes = np.isnan(values if weight is None else values + weight[..., None])
            result = np.where(self.crop(holes[..., : result.shape[3]]), np.nan, result)
        if blank is not None:
            result = np.where(self.crop(blank)[..., None], blanked_result, result)
        return result

    def _total(self, weights):
        """The sum of the weights, or NaN where Low Pass has cancelled in it."""
        total, most_gain = self._sum(weights), 2 + sum(n > 1 for n in self.taps)
        return np.where(self._sum(weights, np.abs) <= most_gain * total, total, np.nan)

    def _divide(self, numerator, denominator):
        return numerator / np.where(denominator > 0, denominator, np.nan)

    @np.errstate(invalid="ignore")
    def convolve(self, field, weight=None, blank=None):
        """The unrounded result."""
        values = self._values(field)
        f, w, left_out = self._masked(values, weight, blank)
        weights = self._weights()
        signed = weights.min() < 0 and self.settings["Kernel"] != "Low Pass"
        if signed or (weight is None and not left_out.any()):
            result = self._sum(np.where(left_out, np.nan, f))
        else:
            gain = weights.sum() if weight is None else 1
            result = gain * self._divide(self._sum(w * f), self._total(w))
        own = self.crop(_with_components(field)).astype(float)  # no result type holds more
        result = self._finish(result, values, weight, blank, own)
        return result if field.ndim == 4 else result[..., 0]

    def bound(self, field, dtype, blank=None):
        """The error allowed in a result of that type."""
        values = self._values(field)
        if blank is not None:
            values = np.where(blank[..., None], 0, values)
        size = np.abs(self._pad(values, values=True))
        largest = size[np.isfinite(size)].max(initial=0)
        return relative_bound(dtype) * np.abs(self._weights()).sum() * largest

    def assert_gives(self, actual, field, weight=None, blank=None):
        """A result is within the bound, but for an integer's one rounding."""
        rounded = actual.dtype.kind != "f"
        bound = self.bound(field, automatic_type(actual.dtype), blank) + 0.5 * rounded
        assert_close(actual, self.convolve(field, weight, blank), bound)

    def assert_residual(self, actual, field, weight=None, blank=None):
        """A residual is within the bound, but for the rounding of the difference.

        A missing sample has none, also where only its weight is NaN.
        """
        own = self.crop(self._values(field) + (0 if weight is None else 0 * weight[..., None]))
        expected = own.reshape(actual.shape) - self.convolve(field, weight, blank)
        if blank is not None:
            expected[self.crop(blank)] = 0
        rounding = np.finfo(actual.dtype).eps * np.abs(expected[np.isfinite(expected)]).max(
            initial=0
        )
        assert_close(actual, expected, self.bound(field, actual.dtype, blank) + rounding)

    @np.errstate(invalid="ignore")
    def subfilter(self, velocity, density=None, blank=None):
        """The filtered velocity and the stress."""
        values = self._values(velocity)
        values = np.where(np.isnan(values).any(axis=3, keepdims=True), np.nan, values)
        u, w, _ = self._masked(values, density, blank)
        w = w[..., :1]
        mass, coverage = self._total(w), self._sum((w != 0).astype(REAL))
        mean = self._divide(self._sum(w * u), mass)
        i, j = np.array(STRESS_PAIRS).T
        stress = self._sum(w * u[..., i] * u[..., j]) - mass * mean[..., i] * mean[..., j]
        stress = self._divide(stress, coverage)
        return (
            self._finish(mean, values, density, blank, self.crop(velocity)),
            self._finish(stress, values[..., :1], density, blank, 0),
        )

    def _derivative(self, field, a):
        if field.shape[a] == 1:
            return np.zeros_like(field)
        x = self.geometry[a]
        if np.ndim(x) == 0:
            x = x * np.arange(field.shape[a])
        elif self.cells:
            x = (x[1:] + x[:-1]) / 2
        if self.boundary[a] == "Crop":
            x = x[self.halo[a][0] :][: field.shape[a]] if np.ndim(self.geometry[a]) else x
        if not self.boundary[a].startswith("Periodic"):
            return np.gradient(field, x, axis=a, edge_order=2)
        assert np.ndim(self.geometry[a]) == 0, "periodic differences are for even spacing"
        wrapped = np.take(field, images(field.shape[a], 1, 1, self.boundary[a], self.cells), a)
        slopes = np.gradient(wrapped, self.geometry[a], axis=a)
        return np.take(slopes, np.arange(1, field.shape[a] + 1), a)

    def energy_flux(self, mean, stress):
        """Minus the stress contracted with the strain of the filtered velocity."""
        gradient = [self._derivative(mean, a) for a in range(3)]
        flux = 0
        for k, (i, j) in enumerate(STRESS_PAIRS):
            strain = (gradient[j][..., i] + gradient[i][..., j]) / 2
            flux = flux - (1 if i == j else 2) * stress[..., k] * strain
        return flux
