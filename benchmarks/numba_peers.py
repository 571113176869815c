"""What a user would write in numba: the textbook loops, and kernels tuned across lanes.

None allocates in its inner loop. None uses fastmath, which would change the orbits.
"""

import numba
import numpy as np

njit = numba.njit(error_model="numpy")
inline = numba.njit(error_model="numpy", inline="always")
LANES = 64


@inline
def where(condition, yes, no):
    return yes if condition else no


def formulas(case):
    return inline(case.formulas(np, where))


def textbook_spectra(case):
    """One orbit after another, with Gram-Schmidt at every step."""
    f, x0, d = formulas(case), case.x0, len(case.x0)

    @njit
    def spectra(a, b, steps):
        out = np.zeros((len(a), d))
        frame, image, jacobian = np.empty((d, d)), np.empty((d, d)), np.empty((d, d))
        for point in range(len(a)):
            u = x0
            frame[:] = np.eye(d)
            for _ in range(steps):
                u, rows = f(u, a[point], b[point])
                for i in range(d):
                    for j in range(d):
                        jacobian[i, j] = rows[i][j]
                for k in range(d):
                    for i in range(d):
                        total = 0.0
                        for j in range(d):
                            total += jacobian[i, j] * frame[k, j]
                        image[k, i] = total
                for k in range(d):
                    for earlier in range(k):
                        share = 0.0
                        for i in range(d):
                            share += image[k, i] * frame[earlier, i]
                        for i in range(d):
                            image[k, i] -= share * frame[earlier, i]
                    norm = 0.0
                    for i in range(d):
                        norm += image[k, i] ** 2
                    norm = np.sqrt(norm)
                    for i in range(d):
                        frame[k, i] = image[k, i] / norm
                    out[point, k] += np.log(norm)
        return out / steps

    return spectra


@inline
def rescale(sizes, shifts, factors):
    """Finds the powers of two that bring `sizes` near 1, from their bits."""
    bits, inverse = sizes.view(np.int64), factors.view(np.int64)
    for lane in range(LANES):
        field = (bits[lane] >> 52) & 0x7FF
        shifts[lane] += field - 1023
        inverse[lane] = (2046 - field) << 52


def tuned_spectra(case):
    """A planar map across lanes: one tangent vector, the determinant, and no logs until the end."""
    f, (x0, y0) = formulas(case), case.x0

    @njit
    def spectra(all_a, all_b, steps):
        out = np.empty((len(all_a), 2))
        for first in range(0, len(all_a), LANES):
            a, b = all_a[first : first + LANES].copy(), all_b[first : first + LANES].copy()
            x, y = np.full(LANES, x0), np.full(LANES, y0)
            v, w, area = np.full(LANES, 0.6), np.full(LANES, 0.8), np.ones(LANES)
            shifts, area_shifts = np.zeros(LANES, np.int64), np.zeros(LANES, np.int64)
            sizes, factors, area_factors = np.empty(LANES), np.empty(LANES), np.empty(LANES)
            for _ in range(steps // 32):
                for _ in range(32):
                    for i in range(LANES):
                        (x[i], y[i]), ((p, q), (r, s)) = f((x[i], y[i]), a[i], b[i])
                        v[i], w[i] = p * v[i] + q * w[i], r * v[i] + s * w[i]
                        area[i] *= p * s - q * r
                for i in range(LANES):
                    sizes[i] = abs(v[i]) + abs(w[i])
                rescale(sizes, shifts, factors)
                rescale(area, area_shifts, area_factors)
                for i in range(LANES):
                    v[i] *= factors[i]
                    w[i] *= factors[i]
                    area[i] *= area_factors[i]
            largest = shifts * np.log(2) + np.log(np.hypot(v, w))
            out[first : first + LANES, 0] = largest
            out[first : first + LANES, 1] = area_shifts * np.log(2) + np.log(np.abs(area)) - largest
        return out / steps

    return spectra


def tuned_diagram(case):
    """A map of one or two variables across lanes, stored step by step as suits that."""
    f, x0, planar = formulas(case), case.x0, len(case.x0) == 2

    @inline
    def advance(x, y, a, b):
        for i in range(LANES):
            u = f((x[i], y[i]), a[i], b[i])[0]
            x[i] = u[0]
            if planar:
                y[i] = u[-1]

    @njit
    def fill(out, all_a, all_b, transient):
        for block in range(len(out)):
            lanes = slice(block * LANES, (block + 1) * LANES)
            a, b = all_a[lanes].copy(), all_b[lanes].copy()
            x, y = np.full(LANES, x0[0]), np.full(LANES, x0[-1])
            for _ in range(transient):
                advance(x, y, a, b)
            for step in range(out.shape[1]):
                advance(x, y, a, b)
                for i in range(LANES):
                    out[block, step, i] = x[i]
        return out

    # NumPy's allocation gets huge pages, and numba's does not.
    return lambda a, b, transient, steps: fill(
        np.empty((len(a) // LANES, steps, LANES)), a, b, transient
    )


def long_orbit(case):
    f, x0, d = formulas(case), case.x0, len(case.x0)

    @njit
    def fill(out, a, b):
        u = x0
        for step in range(len(out)):
            for i in range(d):
                out[step, i] = u[i]
            u = f(u, a, b)[0]
        return out

    return lambda a, b, steps: fill(np.empty((steps + 1, d)), a, b)
