"""One grid, and the check of a solution."""

import pickle
import re

import gridscan
import numpy as np
import pytest
from oracle import ALL, verdict


def test_an_explanation_prints_as_the_command_does(project):
    readme = (project / "README.md").read_text()
    shown = readme.split("$ gridscan explain BWB/BWW/BWB\n")[1].split("\n```")[0]
    why = gridscan.explain([list("BWB"), list("BWW"), list("BWB")])
    assert str(why) == shown
    assert pickle.loads(pickle.dumps(why)) == why == gridscan.explain(333, masks=True)


def test_a_notebook_gets_the_board_its_windows_and_the_change():
    boards = re.findall(r">([BW])</span>", gridscan.explain("BWB/BWW/BWB")._repr_html_())
    assert "".join(boards) == "BWBBWWBWB" * 6 + "BWWBWWBWB"


def test_a_bad_grid_is_refused():
    with pytest.raises(gridscan.Error, match="grids are 3×3"):
        gridscan.can_make_square(np.zeros((4, 4)))


def test_a_right_solution_passes():
    seen = []
    report = gridscan.check(lambda grid: seen.append(grid) or np.bool_(verdict(grid)))
    assert report and report.wrong == [] and report.seconds > 0
    assert sorted(seen) == sorted(ALL)
    assert len(gridscan.check(verdict, max_changes=0).wrong) > 0


def test_wrong_answers_exceptions_and_other_values_are_wrong():
    def solution(grid):
        black = str(grid).count("B")
        if black == 9:
            raise KeyError("<script>")
        return 1 if black == 0 else verdict(grid) or black == 3

    report = pickle.loads(pickle.dumps(gridscan.check(solution)))
    assert [why.grid.count("B") for why in report.wrong] == [0, 3, 3, 9]
    assert not report and "1 raised. 1 returned no bool." in str(report)
    assert "raised KeyError" in str(report) and "<script>" not in report._repr_html_()
