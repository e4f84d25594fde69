import json
from fractions import Fraction
from itertools import product

import nashpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_validators.solver.tools import TOOLS

GAME, TREE, SPLIT = TOOLS


def solved(tool, **arguments):
    return json.loads(tool(arguments))


def game(payoffs):
    rows, columns = "abcde"[: len(payoffs)], "abcde"[: len(payoffs[0])]
    return solved(GAME, rows=list(rows), columns=list(columns), payoffs=payoffs)


def mixes(solution, size):
    """All equilibria, as pairs of vectors."""
    pure = [({row: 1}, {column: 1}) for row, column in solution["pure_equilibria"]]
    pairs = pure + [(found["row"], found["column"]) for found in solution["mixed_equilibria"]]
    return [
        [[Fraction(mix.get(name, 0)) for name in "abcde"[:size]] for mix in pair] for pair in pairs
    ]


@pytest.mark.parametrize(
    ("payoffs", "pure", "mixed", "optimal"),
    [
        ([[[3, 3], [0, 5]], [[5, 0], [1, 1]]], "bb", [], "aa ab ba"),
        ([[[4, 4], [0, 3]], [[3, 0], [3, 3]]], "aa bb", [("3/4", "3/4")], "aa"),
        ([[[3, 2], [0, 0]], [[0, 0], [2, 3]]], "aa bb", [("3/5", "2/5")], "aa bb"),
        (
            [[[0.1, -0.1], [-0.1, 0.1]], [[-0.1, 0.1], [0.1, -0.1]]],
            "",
            [("1/2", "1/2")],
            "aa ab ba bb",
        ),
    ],
    ids=["prisoner's dilemma", "stag hunt", "battle of the sexes", "matching pennies"],
)
def test_textbook_games(payoffs, pure, mixed, optimal):
    solution = game(payoffs)
    assert list(map("".join, solution["pure_equilibria"])) == pure.split()
    assert [(m["row"]["a"], m["column"]["a"]) for m in solution["mixed_equilibria"]] == mixed
    assert list(map("".join, solution["pareto_optimal"])) == optimal.split()
    assert [d["strictly"] for d in solution["dominated"]] == [True, True] * (pure == "bb")


def test_entry_deterrence_is_no_credible_threat():
    after = {"player": "incumbent", "moves": {"fight": [-1, -1], "share": [1, 1]}}
    tree = {"player": "entrant", "moves": {"stay out": [0, 2], "enter": after}}
    solution = solved(TREE, players=["entrant", "incumbent"], tree=tree)
    assert (solution["path"], solution["unique"]) == (["enter", "share"], True)


@settings(max_examples=60)
@given(st.lists(st.integers(0, 3), min_size=18, max_size=18))
def test_equilibria_of_degenerate_games_against_brute_force(numbers):
    cells = np.array(numbers).reshape(3, 3, 2)
    a, b, solution = cells[..., 0], cells[..., 1], game(cells.tolist())
    places = list(product(range(3), repeat=2))

    def named(chosen):
        return [["abc"[i], "abc"[j]] for i, j in chosen]

    assert solution["pure_equilibria"] == named(
        (i, j) for i, j in places if a[i, j] == max(a[:, j]) and b[i, j] == max(b[i])
    )
    assert solution["pareto_optimal"] == named(
        p
        for p in places
        if not any(all(cells[q] >= cells[p]) and any(cells[q] > cells[p]) for q in places)
    )
    assert mixes(solution, 3)
    for x, y in map(np.array, mixes(solution, 3)):
        assert (sum(x), sum(y), x @ a @ y, x @ b @ y) == (1, 1, max(a @ y), max(x @ b))


@pytest.mark.parametrize("seed", range(15))
def test_all_equilibria_of_a_generic_game_are_those_that_nashpy_finds(seed):
    cells = np.random.default_rng(seed).integers(-(10**6), 10**6, (4, 4, 2))
    theirs = nashpy.Game(cells[..., 0] / 10**6, cells[..., 1] / 10**6).vertex_enumeration()
    ours = np.array(mixes(game(cells.tolist()), 4), float)
    assert sorted(ours.round(6).tolist()) == sorted(np.abs(list(theirs)).round(6).tolist())


@settings(max_examples=40)
@given(st.lists(st.integers(0, 9), min_size=8, max_size=8))
def test_backward_induction_against_a_zero_sum_games_minimax(leaves):
    def tree(values, player):
        if len(values) == 1:
            return [values[0], -values[0]]
        half = len(values) // 2
        moves = {"l": tree(values[:half], 1 - player), "r": tree(values[half:], 1 - player)}
        return {"player": "ab"[player], "moves": moves}

    value = np.array(leaves).reshape(2, 2, 2).max(2).min(1).max()
    assert solved(TREE, players=["a", "b"], tree=tree(leaves, 0))["payoffs"]["a"] == value


@settings(max_examples=60)
@given(*[st.lists(st.integers(0, n), min_size=3, max_size=3) for n in (1, 5, 5)])
def test_fair_splits_against_brute_force(counts, mine, theirs):
    counts = np.array(counts) + np.array([1, 0, 0])
    gains = {
        b: (np.dot(b, mine), np.dot(counts - b, theirs))
        for b in product(*(range(n + 1) for n in counts))
    }
    fair = [
        bundle
        for bundle, (me, them) in gains.items()
        if me >= np.dot(counts - bundle, mine)
        and them >= np.dot(bundle, theirs)
        and not any(m >= me and t >= them and m + t > me + them for m, t in gains.values())
    ]
    found = solved(
        SPLIT, items=list("xyz"), counts=counts.tolist(), my_values=mine, their_values=[theirs]
    )
    assert sorted(tuple(split["i_get"].values()) for split in found["fair_splits"]) == fair


def test_offers_and_refusals_update_the_belief():
    deal = {"items": ["book", "hat"], "counts": [1, 1], "my_values": [1, 3]}
    found = solved(SPLIT, **deal, offers=[[1, 0]], refusals=[[0, 1]])
    assert found["beliefs"][0] == {"their_values": [3, 1], "probability": "81/82"}
    assert found["fair_splits"] == [
        {"i_get": {"book": 0, "hat": 1}, "my_value": 3, "probability": "81/82"}
    ]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        (GAME, {}),
        (GAME, {"rows": ["a"], "columns": ["a", "b"], "payoffs": [[[1, 1]]]}),
        (GAME, {"rows": ["a"], "columns": ["a"], "payoffs": [[[1e300, 1]]]}),
        (GAME, {"rows": list(map(str, range(21))), "columns": ["a"], "payoffs": []}),
        (TREE, {"players": ["a"], "tree": {"player": "b", "moves": {"x": [1]}}}),
        (TREE, {"players": ["a"], "tree": {"player": "a", "moves": {"x": [True]}}}),
        (SPLIT, {"items": ["a", "b"], "counts": [10**9, 10**9], "my_values": [1, 2]}),
        (SPLIT, {"items": ["a"], "counts": [1], "my_values": [1], "offers": [[2]]}),
    ],
)
def test_what_is_malformed_or_too_large_is_told_to_the_model(tool, arguments):
    assert tool(arguments).startswith("Error: ")
