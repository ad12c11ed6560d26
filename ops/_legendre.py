"""The quadrature rules and Legendre tables of a spherical harmonic transform."""

from typing import Any

import numpy as np
from numpy.polynomial import legendre


def quadrature(grid: str, nlat: int) -> tuple[Any, Any]:
    """The cosines of the colatitudes, from north to south, and their weights."""
    if grid == "legendre-gauss":
        nodes = legendre.leggauss(nlat)[0][::-1]
    elif grid == "equiangular":
        nodes = np.cos(np.linspace(0, np.pi, nlat))
    elif grid == "lobatto":
        nodes = np.array([1.0, *legendre.Legendre.basis(nlat - 1).deriv().roots()[::-1], -1.0])
    else:
        raise ValueError(f"unknown grid {grid!r}")
    # Each rule integrates the first nlat Legendre polynomials exactly: the first to 2, the rest to 0.
    return nodes, np.linalg.solve(legendre.legvander(nodes, nlat - 1).T, 2 * np.eye(nlat)[0])


def table(nodes: Any, lmax: int, mmax: int, norm: str, csphase: bool, inverse: bool) -> Any:
    """The normalised associated Legendre functions, as [order, degree, node]."""
    p = np.zeros((mmax, lmax, len(nodes)))
    diagonal = np.full(len(nodes), (4 * np.pi) ** -0.5)
    for m in range(min(mmax, lmax)):
        p[m, m] = diagonal
        for n in range(m + 1, lmax):
            before = np.sqrt(((n - 1) ** 2 - m**2) / (4 * (n - 1) ** 2 - 1)) * p[m, n - 2] if n > m + 1 else 0
            p[m, n] = np.sqrt((4 * n**2 - 1) / (n**2 - m**2)) * (nodes * p[m, n - 1] - before)
        diagonal = diagonal * (-1 if csphase else 1) * np.sqrt((2 * m + 3) / (2 * m + 2) * (1 - nodes**2))
    squared: Any = {"ortho": 1.0, "four-pi": 4 * np.pi, "schmidt": 4 * np.pi / (2 * np.arange(lmax)[:, None] + 1)}[norm]
    return p * squared ** (-0.5 if inverse else 0.5)
