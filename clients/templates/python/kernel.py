"""A transpose in tiles. The arguments come by position, and the settings by name."""

from typing import Any

from numpy.typing import NDArray


def transpose(out: NDArray[Any], source: NDArray[Any], tile_rows: int, tile_columns: int) -> None:
    for row in range(0, source.shape[0], tile_rows):
        for column in range(0, source.shape[1], tile_columns):
            rows, columns = slice(row, row + tile_rows), slice(column, column + tile_columns)
            out[columns, rows] = source[rows, columns].T


def transpose_reference(out: NDArray[Any], source: NDArray[Any]) -> None:
    out[...] = source.T
