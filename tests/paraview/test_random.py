"""Seeded random grids, types, layouts, kernels, boundaries and masks against the reference."""

import json
import os

import grids
import numpy as np
import reference
import support

CASES = int(os.environ.get("PARACONV_RANDOM_CASES", "150"))  # of each test
TYPES = ["f4", "f4", "f8", "f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
PADDED = ["Reflect", "Mirror", "Nearest", "Periodic", "Periodic Shared End", "Constant"]
HIDDEN_POINT, HIDDEN_CELL = 2, 32


class Case:
    """One random input and the filter's properties, drawn step by step."""

    def __init__(self, seed, types=TYPES):
        self.random = random = np.random.default_rng(seed)
        self.shape = random.integers(2, self.pick([5, 14, 14]), 3)
        self.shape[random.integers(3)] = random.integers(2, 70)
        self.shape[random.permutation(3)[: self.pick([0, 0, 0, 1, 1, 2])]] = 1
        self.shape = tuple(self.shape.tolist())
        self.cells = random.random() < 0.3
        self.field = self._values(np.dtype(self.pick(types)), self.pick([1, 1, 1, 2, 3, 6, 9]))
        self.geometry = random.uniform(0.5, 2, 3).tolist()
        self.weight = self.blank = None
        self.properties = {"Units": self.pick(["Samples", "World"])}
        self.kind = self.pick(["image", "rectilinear", "curvilinear"])
        if self.properties["Units"] == "World":
            self.kind = self.pick(["image", "rectilinear"])

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def _values(self, dtype, components):
        shape = self.shape + (components,) * (components > 1)
        if dtype.kind == "f":
            return self.random.normal(self.pick([0, 3]), 1, shape).astype(dtype)
        return self.random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)

    def _triple(self, low, high):
        return self.random.uniform(low, high, 3).tolist()

    def _gaussian(self, signed):
        sigma = [s * (self.random.random() < 0.85) for s in self._triple(0.7, self.pick([2, 4]))]
        settings = {"Sigma": sigma, "Truncate": self.pick([4, 4, 2.5])}
        if self.random.random() < 0.2:
            settings |= {"GaussianSize": "Width", "Width": self._triple(2.5, 7)}
        if signed:
            orders = [int(self.random.integers(3)) * (n > 1) for n in self.shape]
            settings |= {"DerivativeOrder": orders, "ScaleNormalize": self.pick([0, 1])}
        return settings

    def _custom(self, signed):
        levels = self.pick([3, 3, sum(n > 1 for n in self.shape), 1])
        size = self.random.integers(1, 7, levels)
        weights = self.random.uniform(-1 if signed else 0.1, 1, size)
        if self.random.random() < 0.4:
            factors = [self.random.uniform(-1 if signed else 0.1, 1, n) for n in size]
            weights = np.prod(np.meshgrid(*factors, indexing="ij"), axis=0)
        normalize = int(not signed and self.pick([0, 1]))
        return {"KernelWeights": json.dumps(weights.tolist()), "NormalizeKernel": normalize}

    def draw_kernel(self, kernels, signed=False):
        kernel = self.properties["Kernel"] = self.pick(kernels)
        if kernel == "Gaussian":
            self.properties |= self._gaussian(signed and self.random.random() < 0.5)
        elif kernel == "Laplacian of Gaussian":
            self.properties |= {"Sigma": self._triple(0.7, 2), "ScaleNormalize": self.pick([0, 1])}
        elif kernel == "Custom":
            self.properties |= self._custom(signed)
        else:
            widths = self._triple(2, 7)
            self.properties["Width"] = self.pick([widths, np.round(widths).tolist()])

    def draw_boundaries(self, names):
        taps = self.reference().taps
        for letter, n, size in zip("XYZ", self.shape, taps, strict=True):
            allowed = [b for b in names if b != "Crop" or n > size]
            if n == 1 and size > 1:
                allowed = [b for b in allowed if b != "Antisymmetric"]
            self.properties[f"Boundary{letter}"] = self.pick(allowed)
        self.properties["BoundaryValue"] = self.pick([0, 1.5])

    def draw_masks(self):
        self.properties["MissingValues"] = self.pick(["Ignore", "Fill"])
        holes = self.random.random(self.field.shape) < self.pick([0.02, 0.3])
        if self.field.dtype.kind != "f" or self.random.random() < 0.3:
            self.properties |= {"UseMissingMarker": 1, "MissingMarker": 99}
            self.field[holes] = 99
        else:
            self.field[holes] = np.nan
        if self.random.random() < 0.5:
            self.weight = self.random.uniform(0.2, 3, self.shape).astype(self.pick(["f4", "f8"]))
            self.weight[self.random.random(self.shape) < 0.03] = np.nan
            self.properties["WeightArray"] = ["CELLS" if self.cells else "POINTS", "w"]
        if self.random.random() < 0.4:
            self.blank = self.random.random(self.shape) < 0.2

    def stretch(self):
        self.kind, self.properties["Units"] = "rectilinear", "World"
        for a, count in enumerate(self._point_counts()):
            if self.shape[a] > 2 and self.random.random() < 0.7:
                steps = self.random.uniform(0.5, 2, count) * self.pick([1, 1, -1])
                self.geometry[a] = np.cumsum(steps)

    def _point_counts(self):
        return [n + (self.cells and n > 1) for n in self.shape]

    def grid(self):
        fields = {"f": self.field} | ({} if self.weight is None else {"w": self.weight})
        arrays = {"cells" if self.cells else "points": fields, "soa": self.random.random() < 0.3}
        arrays["start"] = self.random.integers(-9, 9, 3).tolist()
        axes = zip(self.geometry, self._point_counts(), strict=True)
        coordinates = [g if np.ndim(g) else g * np.arange(n) for g, n in axes]
        if self.kind == "image":
            grid = grids.image(spacing=self.geometry, **arrays)
        elif self.kind == "rectilinear":
            grid = grids.rectilinear(coordinates, **arrays)
        else:
            positions = np.stack(np.meshgrid(*coordinates, indexing="ij"), axis=3)
            grid = grids.curvilinear(positions + 0.1 * np.sin(positions[..., ::-1]), **arrays)
        if self.blank is not None:
            flags = self.blank * np.uint8(HIDDEN_CELL if self.cells else HIDDEN_POINT)
            grids.attributes(grid, self.cells).AddArray(grids.to_vtk("vtkGhostType", flags))
        return grid

    def reference(self):
        return reference.Filter(self.shape, self.properties, self.cells, self.geometry)

    def run(self, *names, **properties):
        properties["CellDataArrays" if self.cells else "PointDataArrays"] = ["f"]
        output = support.apply("Convolution", self.grid(), **self.properties, **properties)
        return [grids.field(output, name, self.cells) for name in names]

    def __str__(self):
        return (
            f"{self.kind} {self.field.dtype}{self.field.shape} cells={self.cells} {self.properties}"
        )


class Random(support.TestCase):
    def check(self, seed, case):
        with self.subTest(seed=seed, case=str(case)):
            result, residual = case.run("f_filtered", "f_residual", ComputeResidual=1)
            self.assertEqual(result.dtype, reference.automatic_type(case.field.dtype))
            self.assertEqual(residual.dtype, result.dtype)
            expected = case.reference()
            expected.assert_gives(result, case.field, case.weight, case.blank)
            expected.assert_residual(residual, case.field, case.weight, case.blank)

    def test_plain_fields_match_the_reference(self):
        self.allow_warnings("effective width")
        kernels = ["Gaussian", "Custom"] * 2 + [
            "Box",
            "Laplacian of Gaussian",
            "Sphere",
            "Low Pass",
        ]
        for seed in range(2 * CASES):
            case = Case([1, seed])
            case.draw_kernel(kernels, signed=True)
            case.draw_boundaries([*PADDED, "Crop", "Antisymmetric"])
            self.check(seed, case)

    def test_masked_and_weighted_fields_match_the_reference(self):
        self.allow_warnings("effective width", "matches no sample")
        for seed in range(CASES):
            case = Case([2, seed])
            case.draw_kernel(["Gaussian", "Box", "Sphere", "Custom"])
            case.draw_boundaries([*PADDED, "Crop", "Antisymmetric", "Renormalize"])
            case.draw_masks()
            self.check(seed, case)

    def test_stretched_grids_match_the_reference(self):
        self.allow_warnings("effective width", "matches no sample")
        for seed in range(CASES):
            case = Case([3, seed])
            masked = case.random.random() < 0.4
            others = [] if masked else ["Laplacian of Gaussian", "Low Pass"]
            case.draw_kernel(["Gaussian", "Gaussian", "Box", *others], signed=not masked)
            case.stretch()
            case.draw_boundaries([*PADDED, "Antisymmetric"] + ["Renormalize"] * masked)
            if masked:
                case.draw_masks()
            self.check(seed, case)

    def test_nan_and_infinity_reach_exactly_the_kernels_box(self):
        kernels = ["Gaussian", "Custom", "Box", "Laplacian of Gaussian", "Sphere", "Low Pass"]
        for seed in range(CASES // 2):
            case = Case([4, seed], ["f4", "f8"])
            case.draw_kernel(kernels, signed=True)
            case.draw_boundaries(PADDED)
            case.field.flat[case.random.integers(case.field.size)] = case.pick([np.nan, np.inf])
            with self.subTest(seed=seed, case=str(case)), support.capture() as messages:
                (result,) = case.run("f_filtered")
                self.assertEqual(messages.errors, [])
                case.reference().assert_gives(result, case.field)

    def test_each_output_type_is_rounded_once(self):
        self.allow_warnings("effective width")
        for seed in range(CASES // 2):
            case = Case([5, seed], ["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"])
            case.draw_kernel(["Gaussian", "Box", "Sphere"])
            case.draw_boundaries(PADDED)
            types = {"Same as Input": case.field.dtype, "Float": "f4", "Double": "f8"}
            choice = case.pick(list(types))
            with self.subTest(seed=seed, case=str(case), output=choice):
                (result,) = case.run("f_filtered", OutputType=choice)
                self.assertEqual(result.dtype, types[choice])
                case.reference().assert_gives(result, case.field)


support.main()
