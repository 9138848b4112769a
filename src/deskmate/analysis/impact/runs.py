"""Which runs reach some units. A run is one test, the loading of one file, or whatever calls a registered unit.

The search goes backwards to every vertex that may lead to a seed. Then each run, as one bit, flows forwards. A run gets
into a method only if it also reaches the method's type, which spares most tests that merely call a namesake.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from deskmate.analysis.impact.edges import VERTICES_AT_ONCE, Edge, NameEdges, When
from deskmate.analysis.impact.vertices import LoadedUnits, Vertex
from deskmate.languages.calling.units import Sort


@dataclass
class Judgement:
    """What the ledger says of the users of one vertex."""

    confirmed: set[Vertex] = field(default_factory=set)
    unconfirmed: set[Vertex] = field(default_factory=set)
    unrelated: set[Vertex] = field(default_factory=set)
    is_overridden: bool = False  # or overrides, so a confirmed use may run another method


@dataclass
class Runs:
    """Those that reach a seed."""

    tests: dict[Vertex, int]  # each with its distance; a type stands for the tests it inherits, a module for its file
    loads: list[Vertex]  # whatever loads the file of one of these may reach a seed
    cut_at: int = 0  # the distance at which the search was given up


class RunSearch:
    """For one question."""

    def __init__(self, units: LoadedUnits, judged: Mapping[Vertex, Judgement], limit: int) -> None:
        self._names, self._judged, self._limit = NameEdges(units), judged, limit
        self._edges: dict[Vertex, list[Edge]] = {}
        self._registered: set[Vertex] = set()
        self._size = 0

    async def find(self, seeds: Collection[Vertex]) -> Runs:
        """`limit` bounds the edges that are looked at."""
        level, seen, distance = list(seeds), set(seeds), 0
        while level:
            following: list[Vertex] = []
            for start in range(0, len(level), VERTICES_AT_ONCE):
                if self._size > self._limit:
                    return await asyncio.to_thread(self._runs, seeds, seen, max(distance, 1))
                batch = level[start : start + VERTICES_AT_ONCE]
                await self._names.prepare(batch)
                following += await asyncio.to_thread(self._expand, batch, seen)
            level, distance = following, distance + 1
        return await asyncio.to_thread(self._runs, seeds, seen, 0)

    def _expand(self, vertices: list[Vertex], seen: set[Vertex]) -> list[Vertex]:
        found: dict[Vertex, None] = {}
        for vertex in vertices:
            if self._size > self._limit:
                return [*found, vertex]
            edges = self._edges[vertex] = self._corrected(vertex, self._names.into(vertex))
            self._size += len(edges)
            if self._names.is_registered(vertex, edges):
                self._registered.add(vertex)
            for other in (*(edge.user for edge in edges), *self._names.types_of(vertex)):
                if other not in seen:
                    seen.add(other)
                    found[other] = None
        return list(found)

    def _corrected(self, vertex: Vertex, edges: list[Edge]) -> list[Edge]:
        if not (judgement := self._judged.get(vertex)):
            return edges
        is_member, implying = vertex.unit.is_member, (vertex.parent, vertex.file.module)
        edges = [edge for edge in edges if edge.user not in judgement.unrelated or edge.user in implying]
        edges += (Edge(user, When.TESTING, is_member) for user in judgement.unconfirmed)
        return edges + [Edge(user, When.TESTING, judgement.is_overridden) for user in judgement.confirmed]

    def _runs(self, seeds: Collection[Vertex], vertices: set[Vertex], cut_at: int) -> Runs:
        tests = [each for each in vertices if self._is_test(each)]
        loads = [each for each in vertices if each.unit.sort is Sort.MODULE]
        starts = [*tests, *self._registered, *loads]
        loading = (1 << len(starts)) - (1 << (len(starts) - len(loads)))
        registered = (1 << (len(starts) - len(loads))) - (1 << len(tests))
        bits: defaultdict[Vertex, int] = defaultdict(int)
        for number, start in enumerate(starts):
            bits[start] |= 1 << number
        self._flow(bits, loading, registered, is_whole=not cut_at)
        reached = 0
        for seed in seeds:
            reached |= bits[seed]
        arrived = [(number, starts[number]) for number, bit in enumerate(reversed(f"{reached:b}")) if bit == "1"]
        to_seed, to_type = self._distances(seeds), self._distances(self._needed_types(seeds))
        arrived_tests = (start for number, start in arrived if number < len(tests))
        found = {test: max(to_seed.get(test, 0), to_type.get(test, 0)) for test in arrived_tests}
        return Runs(found, [start for number, start in arrived if number >= len(tests)], cut_at)

    def _flow(self, bits: defaultdict[Vertex, int], loading: int, registered: int, *, is_whole: bool) -> None:
        """Until nothing changes. The farthest from the seeds go first, since bits flow towards them."""
        followers: defaultdict[Vertex, list[Vertex]] = defaultdict(list)
        for vertex, edges in self._edges.items():
            for source in {*(edge.user for edge in edges), *self._names.types_of(vertex)}:
                followers[source].append(vertex)
        masks = {When.ALWAYS: -1, When.TESTING: ~loading, When.LOADING: loading}
        pending, queued = deque(reversed(self._edges)), set(self._edges)
        while pending:
            vertex = pending.popleft()
            queued.remove(vertex)
            flows = dict.fromkeys(((when, needs) for when in When for needs in (False, True)), 0)
            for user, when, needs_instance in self._edges[vertex]:
                flows[when, needs_instance] |= bits[user]
            instances = self._instances(vertex, bits, loading, registered) if is_whole else -1
            value = bits[vertex]
            for (when, needs_instance), flow in flows.items():
                value |= flow & masks[when] & (instances if needs_instance else -1)
            if value != bits[vertex]:
                bits[vertex] = value
                pending += (each for each in followers[vertex] if each not in queued)
                queued.update(followers[vertex])

    def _instances(self, member: Vertex, bits: Mapping[Vertex, int], loading: int, registered: int) -> int:
        """The runs that may have an object of its type. What a file's top level stores somewhere, any test may get."""
        runs = 0 if (types := self._names.types_of(member)) else -1
        for kind in types:
            users = (edge.user for edge in self._edges.get(kind, ()) if edge.when is not When.LOADING)
            is_stored = any(user.unit.sort is Sort.MODULE and not user.file.has_tests for user in users)
            runs |= bits[kind] | (~loading if is_stored or bits[kind] & registered else 0)
        return runs

    def _is_test(self, vertex: Vertex) -> bool:
        unit, file = vertex.unit, vertex.file
        if unit.sort is Sort.TEST:
            return file.customs.is_collected(file.name, vertex.parent.unit if unit.is_member else None)
        if unit.sort is Sort.MODULE:
            return file.has_tests and all(each.unit.sort is not Sort.TEST for each in file.vertices)
        if unit.sort is not Sort.TYPE or not file.has_tests or not file.customs.is_collected(file.name, unit):
            return False
        if file.customs.has_unnamed_tests(unit):
            return True
        return any(each.unit.sort is Sort.TEST for base in self._names.ancestors(vertex)[1:] for each in base.children)

    def _needed_types(self, seeds: Collection[Vertex]) -> list[Vertex]:
        """The types of the seeds, or of the methods that alone use them, where other types have such methods too.
        A test is no nearer than it is to these."""
        users = [edge.user for seed in seeds for edge in self._edges.get(seed, ())]
        for members in (seeds, users):
            if all(each.unit.is_member and each.unit.sort is not Sort.TEST for each in members):
                return [
                    kind for each in members if self._names.has_namesake(each) for kind in self._names.types_of(each)
                ]
        return []

    def _distances(self, seeds: Collection[Vertex]) -> dict[Vertex, int]:
        distances, order = dict.fromkeys(seeds, 0), list(seeds)
        for vertex in order:
            for edge in self._edges.get(vertex, ()):
                if edge.user not in distances:
                    distances[edge.user] = distances[vertex] + 1
                    order.append(edge.user)
        return distances
