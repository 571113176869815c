"""Batched JAX and pynamicalsys."""

import os

import numpy as np
from numba_peers import formulas, njit


def jax_spectra(case):
    """All orbits at once, with Gram-Schmidt written out, which is faster than jnp.linalg.qr."""
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cpus)})  # JAX's threads are made now, and inherit this
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    jnp.zeros(1).block_until_ready()
    os.sched_setaffinity(0, cpus)
    f, d = case.formulas(jnp, jnp.where), len(case.x0)

    def spectra(a, b, steps):
        ones = jnp.ones_like(a)

        def step(_, carried):
            u, frame, sums = carried
            u, rows = f(u, a, b)
            vectors, logs = [], []
            for k in range(d):
                v = jnp.stack([sum(row[j] * frame[k][j] for j in range(d)) for row in rows])
                for earlier in vectors:
                    v = v - (v * earlier).sum(0) * earlier
                norm = jnp.sqrt((v * v).sum(0))
                vectors.append(v / norm)
                logs.append(sums[k] + jnp.log(norm))
            return u, vectors, logs

        start = (
            tuple(x * ones for x in case.x0),
            [jnp.outer(row, ones) for row in jnp.eye(d)],
            [0 * ones] * d,
        )
        return jnp.stack(jax.lax.fori_loop(0, steps, step, start)[2], axis=1) / steps

    compiled = jax.jit(spectra, static_argnums=2)
    return lambda a, b, steps: np.asarray(compiled(a, b, steps))


def pynamicalsys_system(case):
    from pynamicalsys import DiscreteDynamicalSystem

    f = formulas(case)

    @njit
    def mapping(u, p):
        return np.array(f(u, p[0], p[1])[0])

    @njit
    def jacobian(u, p, *args):
        return np.array(f(u, p[0], p[1])[1])

    return DiscreteDynamicalSystem(
        mapping=mapping, jacobian=jacobian, system_dimension=len(case.x0), number_of_parameters=2
    )


def pynamicalsys_spectra(case):
    system = pynamicalsys_system(case)
    method = "ER" if len(case.x0) == 2 else "QR"  # its fastest for each size

    def spectra(a, b, steps):
        return np.array(
            [
                np.ravel(system.lyapunov(case.x0, steps, parameters=[p, q], method=method))
                for p, q in zip(a, b, strict=True)
            ]
        )

    return spectra
