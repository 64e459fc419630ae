"""Search with tuples as states: the 8-puzzle breadth first, then a weighted grid by A*.

Usage: puzzle_search.py [SCALE], where 1 visits every position of the puzzle.
"""

import heapq
import math
import random
import sys
from collections import deque
from collections.abc import Iterator

type Board = tuple[int, ...]
type Cell = tuple[int, int]

SOLVED: Board = (1, 2, 3, 4, 5, 6, 7, 8, 0)
POSITIONS = math.factorial(9) // 2
ADJACENT = [
    [b for b in range(9) if abs(a // 3 - b // 3) + abs(a % 3 - b % 3) == 1] for a in range(9)
]


def slides(board: Board) -> Iterator[Board]:
    gap = board.index(0)
    for source in ADJACENT[gap]:
        tiles = list(board)
        tiles[gap], tiles[source] = tiles[source], 0
        yield tuple(tiles)


def explore(limit: int) -> tuple[set[Board], list[Board]]:
    """Return the positions seen in `limit` visits, and the last few visited."""
    seen = {SOLVED}
    pending = deque([(SOLVED, 0)])
    farthest = []
    for visit in range(limit):
        board, moves = pending.popleft()
        if visit >= limit - limit // 180:
            farthest.append(board)
        for after in slides(board):
            if after not in seen:
                seen.add(after)
                pending.append((after, moves + 1))
    return seen, farthest


def cheapest_path(side: int, rng: random.Random) -> tuple[int, list[Cell]]:
    toll = [[rng.randint(1, 9) for _ in range(side)] for _ in range(side)]
    goal = (side - 1, side - 1)
    costs = {(0, 0): 0}
    came_from: dict[Cell, Cell] = {}
    settled: set[Cell] = set()
    frontier = [(0.0, 0, (0, 0))]
    while goal not in settled:
        _, cost, cell = heapq.heappop(frontier)
        if cell in settled:
            continue
        settled.add(cell)
        row, column = cell
        for step in ((row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)):
            y, x = step
            if 0 <= y < side and 0 <= x < side:
                total = cost + toll[y][x]
                if total < costs.get(step, 1 << 29):
                    costs[step], came_from[step] = total, cell
                    estimate = total + ((side - y) ** 2 + (side - x) ** 2) ** 0.5
                    heapq.heappush(frontier, (estimate, total, step))
    path = [goal]
    while path[-1] in came_from:
        path.append(came_from[path[-1]])
    return costs[goal], path


def main(scale: float) -> tuple[list[Board], list[Cell]]:
    seen, farthest = explore(int(POSITIONS * min(scale, 1)))
    cost, path = cheapest_path(int(560 * scale**0.5), random.Random(1))
    print(len(seen), "positions; the cheapest path costs", cost)
    return farthest, path


if __name__ == "__main__":
    survivors = main(float(sys.argv[1]) if len(sys.argv) > 1 else 1)
