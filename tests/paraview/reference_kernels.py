"""The weights of each kernel, written from the formulas in docs/filters.md with NumPy alone.

Weights here are in the order of the samples that they meet: reversed from a convolution kernel's.
"""

import json

import numpy as np

REAL = np.longdouble  # so that the reference's own rounding is far below the bound for doubles

PAD_MODES = {
    "Reflect": "symmetric",
    "Mirror": "reflect",
    "Nearest": "edge",
    "Periodic": "wrap",
    "Constant": "edge",
    "Renormalize": "edge",
}


def images(count, below, above, boundary, cells):
    """The index of the sample that each place of a padded axis takes after."""
    if boundary == "Crop":
        return np.arange(count)
    if boundary == "Periodic Shared End":
        places = np.arange(-below, count + above)
        outside = (places < 0) | (places >= count)
        return np.where(outside, places % max(1, count - (not cells)), places)
    boundary = "Mirror" if boundary == "Extrapolate" else boundary
    mode = PAD_MODES.get(boundary, "symmetric" if cells else "reflect")
    return np.pad(np.arange(count), (below, above), mode)


def _snap(width):
    return round(width) if abs(width - round(width)) <= 1e-6 else width


def _derivative(g, d, order):
    """Weights on distances d that differentiate polynomials up to `order` exactly."""
    g = g / g.sum()
    if order == 0:
        return g
    p1 = d - (g * d).sum()
    if order == 1:
        return g * p1 / (g * p1**2).sum()
    p2 = d**2 - (g * d**2).sum() - p1 * (g * d**2 * p1).sum() / (g * p1**2).sum()
    return 2 * g * p2 / (g * p2**2).sum()


def _three_point_slope(d):
    """NumPy's second-order difference at the middle of the distances d, as weights."""
    reach = len(d) // 2
    return np.pad(np.gradient(np.eye(3), d[reach - 1 : reach + 2], axis=0)[1], reach - 1)


def _lanczos(d, width):
    return np.sinc(2 * d / width) * np.sinc(2 * d / (3 * width))


def _offsets(radius):
    return np.arange(-radius, radius + 1).astype(REAL)


class UniformAxis:
    """Makes the taps of an axis whose samples are `step` apart, in the kernel's units."""

    def __init__(self, step):
        self.step = step

    def gaussian(self, sigma, truncate, order):
        sigma = sigma / abs(self.step)
        k = _offsets(max(int(truncate * sigma + 0.5), min(order, 1)))
        g = np.exp(-(k**2) / (2 * sigma**2)) if sigma > 0 else np.ones_like(k)
        return _derivative(g, k * self.step, order)

    def box(self, width):
        width = max(1, _snap(width / abs(self.step)))
        k = _offsets(int(np.ceil((width - 1) / 2)))
        return (np.minimum(k + 0.5, width / 2) - np.maximum(k - 0.5, -width / 2)) / width

    def low_pass(self, width):
        width = _snap(width / abs(self.step))
        if width < 2:
            return np.ones(1, REAL)
        taps = _lanczos(_offsets(int(np.ceil(1.5 * width)) - 1), width)
        return taps / taps.sum()


class StretchedAxis:
    """Makes one row of taps for each sample of an unevenly spaced axis."""

    REACH = 64  # further than any test's kernel goes

    def __init__(self, coordinates, boundary, cells):
        steps = np.abs(np.diff(np.asarray(coordinates, REAL)))
        self.sign = np.sign(coordinates[1] - coordinates[0])
        self.count = len(steps) + (not cells)
        inner = (steps[:-1] + steps[1:]) / 2
        widths = steps if cells else np.r_[steps[0], inner, steps[-1]]
        self.widths = widths[images(self.count, self.REACH, self.REACH, boundary, cells)]
        if cells:
            edges = np.r_[0, np.cumsum(self.widths)]
            self.centres = (edges[:-1] + edges[1:]) / 2
        else:
            self.centres = np.r_[0, np.cumsum(self._padded_steps(steps, boundary))]
            middles = (self.centres[:-1] + self.centres[1:]) / 2
            edges = np.r_[self.centres[0], middles, self.centres[-1]]
        self.lows, self.highs = edges[:-1], edges[1:]

    def _padded_steps(self, steps, boundary):
        periods = {
            "Reflect": np.r_[steps, steps[-1], steps[::-1], steps[0]],
            "Mirror": np.r_[steps, steps[::-1]],
            "Antisymmetric": np.r_[steps, steps[::-1]],
            "Extrapolate": np.r_[steps, steps[::-1]],
            "Periodic": np.r_[steps, (steps[0] + steps[-1]) / 2],
            "Periodic Shared End": steps,
        }
        places = np.arange(-self.REACH, len(steps) + self.REACH)
        if boundary in periods:
            return np.take(periods[boundary], places, mode="wrap")
        return np.take(steps, places, mode="clip")

    def _rows(self, weigh):
        """Calls weigh(distances, low edges, high edges, widths) around each sample."""
        rows = []
        for i in range(self.count):
            near, centre = slice(i, i + 2 * self.REACH + 1), self.centres[i + self.REACH]
            places = (x[near] - centre for x in (self.centres, self.lows, self.highs))
            rows.append(weigh(*places, self.widths[near]))
        rows = np.array(rows)
        radius = np.abs(np.flatnonzero(rows.any(axis=0)) - self.REACH).max()
        assert radius < self.REACH
        return rows[:, self.REACH - radius : self.REACH + radius + 1]

    def gaussian(self, sigma, truncate, order):
        least = np.abs(_offsets(self.REACH)) <= min(order, 1)

        def weigh(d, low, high, width):
            taken = least | ((low <= truncate * sigma) & (high >= -truncate * sigma))
            g = width * np.exp(-(d**2) / (2 * sigma**2)) if sigma > 0 else width
            if sigma == 0 and order == 1:
                return _three_point_slope(d * self.sign)
            return _derivative(g * taken, d * self.sign, order)

        return self._rows(weigh)

    def box(self, length):
        def weigh(_d, low, high, _width):
            overlap = np.maximum(0, np.minimum(high, length / 2) - np.maximum(low, -length / 2))
            return overlap / overlap.sum()

        return self._rows(weigh)

    def low_pass(self, cutoff):
        def weigh(d, _low, _high, width):
            taps = width * _lanczos(d, cutoff) * (np.abs(d) < 1.5 * cutoff)
            taps = taps if cutoff >= 2 * width[self.REACH] else 1.0 * (d == 0)
            return taps / taps.sum()

        return self._rows(weigh)


def _gaussian_terms(settings, axes):
    sigma = settings["Sigma"]
    if settings["GaussianSize"] == "Width":
        sigma = np.array(settings["Width"]) / np.sqrt(12)
    if settings["Kernel"] == "Gaussian":
        orders = [settings["DerivativeOrder"]]
    else:
        orders = [2 * np.eye(3, dtype=int)[a] for a in range(3) if axes[a] and sigma[a] > 0]

    def taps(a, order):
        scale = sigma[a] ** order if settings["ScaleNormalize"] else 1
        return scale * axes[a].gaussian(sigma[a], settings["Truncate"], order)

    return [
        [taps(a, o[a]) if axes[a] else np.ones(1) * (o[a] == 0) for a in range(3)] for o in orders
    ]


def _sphere(widths, axes):
    squares = []
    for width, axis in zip(widths, axes, strict=True):
        samples = _snap(width / abs(axis.step)) if axis else 0
        squares.append((2 * _offsets(int(samples / 2)) / (samples or 1)) ** 2)
    inside = sum(np.ix_(*squares)) <= 1 + 1e-15
    return inside / REAL(inside.sum())


def _custom(settings, axes):
    """Custom weights from text in the form of nested lists."""
    weights = np.array(json.loads(settings["KernelWeights"]), REAL).T
    if weights.ndim < 3:
        size = np.ones(3, int)
        size[[a for a in range(3) if axes[a]][: weights.ndim]] = weights.shape
        weights = weights.reshape(size)
    return np.flip(weights) / (weights.sum() if settings["NormalizeKernel"] else 1)


def make(settings, axes):
    """A dense array of weights, or a list of separable terms. A flat axis is None in `axes`."""
    kernel, widths = settings["Kernel"], settings["Width"]
    if kernel == "Custom":
        return _custom(settings, axes)
    if kernel == "Sphere":
        return _sphere(widths, axes)
    if kernel in ("Box", "Low Pass"):
        method = kernel.lower().replace(" ", "_")
        return [
            [getattr(a, method)(w) if a else np.ones(1) for a, w in zip(axes, widths, strict=True)]
        ]
    return _gaussian_terms(settings, axes)


def sciberquest(kernel_type, width, shape):
    """The dense weights of SQ Kernel Convolution on a grid of that shape."""
    x = [np.linspace(-1, 1, width) if n > 1 else np.zeros(1) for n in shape]
    r2 = sum(np.ix_(*(v**2 for v in x))) / 0.55**2
    e = np.exp(-r2 / 2)
    weights = {"Gaussian": e, "L.O.G.": (r2 - 1) * e, "Constant": np.ones_like(e)}[kernel_type]
    return weights / weights.sum()
