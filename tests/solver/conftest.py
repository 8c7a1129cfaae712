import pytest

from polyformula.design.matrix import rows as design
from polyformula.solver import compress, rows

PATHS = {
    "reflections": {"gram_from": 10**9},
    "reflections in blocks": {"gram_from": 10**9, "block_rows": 7},
    "gram": {"gram_from": 0},
    "gram in blocks": {"gram_from": 0, "block_rows": 11},
    "gram in two threads": {"gram_from": 0, "block_rows": 3, "shared_from": 4},
    "sparse dummies": {"gram_from": 0, "block_rows": 13, "sparse_from": 2},
}


@pytest.fixture(params=PATHS.values(), ids=PATHS)
def solver_path(request, monkeypatch):
    """Sends small data down each path that large data may take."""
    monkeypatch.setattr(compress, "GRAM_FROM_ROWS", request.param["gram_from"])
    monkeypatch.setattr(design, "GRAM_FROM_ROWS", request.param["gram_from"])
    monkeypatch.setattr(design, "BLOCK_ROWS", request.param.get("block_rows", 4096))
    monkeypatch.setattr(rows, "_SHARED_FROM_ROWS", request.param.get("shared_from", 10**9))
    monkeypatch.setattr(design, "_SPARSE_FROM_COLUMNS", request.param.get("sparse_from", 10**9))
