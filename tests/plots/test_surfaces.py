import numpy as np
import pytest
from numpy.testing import assert_allclose

from polyformula import PolyformulaError, dataset, r

X, Y = np.array([1.0, 2, 3]), np.array([10.0, 20])
Z = np.add.outer(X, Y)


@pytest.mark.parametrize("grid", [(X, Y, Z), ({"x": X, "y": Y, "z": Z},)])
def test_a_matrix_has_a_row_for_each_x(grid):
    (lines,) = r.contour(*grid, levels=[17], drawlabels=False).collections
    assert_allclose(lines.get_paths()[0].vertices.sum(axis=1), 17)
    (cells,) = r.image(*grid).collections
    corners = cells.get_coordinates()
    assert_allclose((corners[1:, 1:] + corners[:-1, :-1]).sum(axis=2) / 2, cells.get_array())


def test_a_grid_must_fit_its_matrix():
    with pytest.raises(PolyformulaError, match="a row for each `x`"):
        r.persp(Y, X, Z)


def test_points_take_the_colours_of_their_heights_and_are_joined_to_the_surface():
    surface = {"x": X, "y": Y, "z": Z, "fit": [11, 22]}
    ax = r.scatter3D([1, 2], Y, [9, 25], col=["red", "blue"], surf=surface, theta=30, zlab="$a$")
    ax.figure.canvas.draw()
    points, _, joins = ax.collections
    assert sorted(points.get_edgecolors().tolist()) == [[0, 0, 1, 1], [1, 0, 0, 1]]
    assert (ax.azim, ax.zaxis.label.get_parse_math()) == (-60, False)
    assert sum(np.ptp(line, axis=0).any() for line in joins.get_segments()) == 2


def test_correlations_stay_with_their_names_when_clustered():
    table = dataset("mtcars").iloc[:, :6].corr()
    ax = r.corrplot(table, "number", "lower", order="hclust", diag=False)
    names = [label.get_text() for label in ax.get_xticklabels()]
    assert len(ax.texts) == 15 and names != list(table)
    for text in ax.texts:
        column, row = map(int, text.get_position())
        assert row > column
        assert text.get_text() == f"{table.loc[names[row - 1], names[column - 1]]:.2f}"


def test_the_largest_sizes_are_labelled_by_their_place():
    ax = r.halfnorm([1, np.nan, -9, 3, 2])
    assert [(text.get_text(), text.xy[1]) for text in ax.texts] == [("3", 9), ("4", 3)]
    assert_allclose(ax.collections[0].get_offsets()[:, 0], r.qnorm(np.arange(5, 9) / 9))


def test_a_window_sets_the_coordinates_of_an_empty_panel():
    r.plot_new()
    r.plot_window((0, 100), (0, 1), yaxs="i")
    assert_allclose(r.par("usr"), [-4, 104, 0, 1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"add": True}, "no argument `add`"),
        ({"zlim": 1}, "two numbers"),
        ({"surf": {"z": Z, "fit": X}}, "one length"),
    ],
)
def test_what_would_change_the_picture_is_never_passed_over(arguments, message):
    with pytest.raises(PolyformulaError, match=message):
        r.scatter3D(Y, Y, Y, **arguments)
